package plan

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"stopgate/agent/evidence"
)

// What follows finds the trace of a step in work that its files and proofs do not speak for.
const (
	// maxSampleBytes is how much of an edit is searched for a step's words.
	maxSampleBytes = 16 << 10
	// maxSymbols is more names than a step needs to be recognised, and minSymbolBytes the shortest that tells anything.
	maxSymbols     = 12
	minSymbolBytes = 5

	// readVerbs open a step that leaves no trace but the work that follows it, and checkVerbs one that any check answers.
	readVerbs = "read|review|look|investigate|inspect|examine|study|understand|explore|find|search|identify|analyze|analyse|locate|research|decide|determine|reproduce|" +
		"proofread|skim|measure|profile|benchmark|compare|evaluate|assess|observe|think|double check|debug|diagnose|" +
		"reuse|reutilizar|réutiliser|follow|mirror|audit|grep|list|trace|choose|design|plan|查 看|阅 读|分 析|排 查|参 考"
	checkVerbs = "verify|test|confirm|check|ensure|make sure|validate|run|build|rebuild|compile|lint|typecheck|type check|验 证|测 试|确 认|检 查|运 行"
)

// symbolsIn returns the names of code that a step sets in backticks.
func symbolsIn(text string) (symbols []string) {
	for line := range strings.Lines(text) {
		for _, s := range spans(line) {
			name, _, _ := strings.Cut(s.code, "(")
			name = strings.TrimLeft(name[strings.LastIndexAny(name, ".:")+1:], "-")
			if len(name) >= minSymbolBytes && len(symbols) < maxSymbols && fileName(s.code) == "" && !slices.Contains(symbols, name) &&
				!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }) {
				symbols = append(symbols, name)
			}
		}
	}
	return symbols
}

// nameAdded returns the name that a step's title says to add, as in "Add `get_many()` to `cache.py`", or "".
func (s *Step) nameAdded() string {
	lead, _, _ := strings.Cut(s.Title, "`")
	if said := wordsOf(lead); len(s.symbols) == 0 || !said.opens("add|create|implement|define|introduce") || !said.only("add|create|implement|define|introduce|a|an|the|new") ||
		!slices.Contains(symbolsIn(s.Title), s.symbols[0]) {
		return ""
	}
	return s.symbols[0]
}

// bears reports whether a text in lower case holds the parts of a name, so that `delete_by_prefix` answers for `deletePrefix`.
func bears(text, symbol string) bool {
	var spaced strings.Builder
	for i, r := range symbol {
		if i > 0 && unicode.IsUpper(r) && !unicode.IsUpper(rune(symbol[i-1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	parts := strings.Fields(string(wordsOf(spaced.String())))
	missing := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return strings.Contains(text, stemOf(part)) })
	return 3*len(missing) <= len(parts)
}

// unmeasured reports whether a step has nothing that code can hold it to.
func (s *Step) unmeasured() bool {
	return len(s.Files)+len(s.Checks) == 0 && !s.Manual && !slices.ContainsFunc(s.Proofs, Proof.Runnable)
}

// traceEdit marks the steps that an edit may have done in another way than the plan says. first says that it is the first to a file which the plan names.
func (t *Track) traceEdit(f *evidence.Fact, named, first bool) {
	var written strings.Builder
	for _, change := range f.Changes {
		written.WriteString(change.New + "\n")
	}
	text, x := strings.ToLower(written.String()), t.indexed()
	stray := !named && f.Path != "" && !f.Outside && !evidence.IsTest(f.Path)
	for i := range x.steps {
		s := &x.steps[i]
		own := slices.ContainsFunc(s.Files, func(file string) bool { return stemOfFile(file) == stemOfFile(f.Path) })
		if name := s.adds; name != "" && len(s.Files) > 0 && (own && f.Changes == nil || bears(text, name)) {
			if t.Mark(s, Seen); stray && strings.Contains(text, strings.ToLower(name)) {
				t.Mark(s, Moved)
			}
		}
		for _, file := range s.Files {
			name := strings.ToLower(path.Base(file))
			// Code that spells out the name of a file of data or settings is what reads or writes it.
			handled := f.Class == evidence.Logic && evidence.ClassOf(name) != evidence.Logic && (strings.Contains(text, name+`"`) || strings.Contains(text, name+"'"))
			renamed := stray && f.Entry.Kind == evidence.FileWrite && path.Ext(file) == path.Ext(f.Path) && sameFile(path.Dir(f.Path), path.Dir(file)) &&
				f.Entry.Result().Created && prose(s.Text[:min(len(s.Text), 2*maxTitleRunes)]).has("create|new|新 建|创 建")
			if handled || renamed {
				t.Blind = pushRecent(t.Blind, name, maxChanged)
			}
		}
	}
	if !t.see(f.Path, f.Changes) && !first && !evidence.IsTest(f.Path) {
		t.Spare++
	}
	if f.Entry.Kind == evidence.Command {
		t.see(f.Step.Text, nil)
	}
	t.seeAll(readVerbs)
}

// see marks the unmeasured steps whose words an edit or a command bears, and reports whether there were any.
func (t *Track) see(name string, changes []evidence.Change) (matched bool) {
	var (
		sample string
		said   words
	)
	for i := range t.Plan().Steps {
		s := &t.Plan().Steps[i]
		if !s.unmeasured() || t.marked(s, Seen) {
			continue
		}
		if said == "" {
			sample = name
			for _, change := range changes[:min(len(changes), maxInHand)] {
				sample += " " + change.New[:min(len(change.New), maxSampleBytes)] + " " + change.Old[:min(len(change.Old), maxSampleBytes)]
			}
			said = wordsOf(sample)
		}
		if t.indexed().borne(i, name, sample, said) || answers(wordsOf(s.Title), name, said, changes != nil) {
			matched = true
			t.Mark(s, Seen)
		}
	}
	return matched
}

// borne reports whether a text holds a name that only this step uses, its title's piece of code, or most of its title's words.
func (x *index) borne(step int, name, text string, said words) bool {
	if slices.ContainsFunc(x.steps[step].symbols, func(symbol string) bool { return x.owners["`"+symbol] == 1 && strings.Contains(text, symbol) }) {
		return true
	}
	for _, s := range spans(x.steps[step].Title) {
		if len(s.code) >= minSymbolBytes && strings.ContainsAny(s.code, " .") && strings.Contains(text, s.code) {
			return true
		}
	}
	telling, found := 0, 0
	for _, stem := range x.stems[step] {
		if !among(stem, commonStems) {
			if telling++; x.owners[stem] == 1 && strings.Contains("/"+strings.ToLower(path.Dir(name)), "/"+stem) {
				found += 2 // A folder, such as templates/, says what kind of thing was made.
			} else if strings.Contains(string(said), stem) {
				found++
			}
		}
	}
	return 3*found >= 2*telling && found > 0
}

// answers reports whether an edit to a file, or else a command, is of the kind that a title asks for.
func answers(title words, name string, said words, edit bool) bool {
	if edit || isMarkdown(name) && !strings.Contains(name, " ") {
		return title.has("test|tests|spec|specs|coverage|测 试") && (evidence.IsTest(name) || said.has("cfg test|test fn")) ||
			title.has("docs|documentation|readme|document|changelog|文 档") && isMarkdown(name)
	}
	for _, kind := range [...][2]string{
		{"commit|提 交", "git commit"}, {"push|推 送", "git push"}, {"branch|分 支", "git checkout|git switch|git branch|git worktree"},
		{"pr|pull request|merge request", "pr create|pr edit|mr create|mr update"}, {"install|dependency|dependencies|依 赖|安 装", "install|add|get|require|sync|tidy"},
		{"generate|regenerate|codegen|migration|生 成", generators},
	} {
		if title.has(kind[0]) && said.has(kind[1]) {
			return true
		}
	}
	return false
}

// seeAll marks the unmeasured steps that open with one of the verbs.
func (t *Track) seeAll(verbs string) {
	for i := range t.Plan().Steps {
		if s := &t.Plan().Steps[i]; s.unmeasured() && !t.marked(s, Seen) && wordsOf(s.Title).opens(verbs) {
			t.Mark(s, Seen)
		}
	}
}

// unwritten returns the name that a step was to add to a file which it shares, if no edit holds it.
// The file's change then belongs to another step, whose own name shows that the plan's names are being kept.
func (t *Track) unwritten(s *Step) string {
	name := s.adds
	if name == "" || t.marked(s, Seen|Reported) || slices.Contains(t.Blind, anyFile) || slices.Contains(t.Blind, strings.ToLower(path.Base(s.Files[0]))) {
		return ""
	}
	for _, file := range s.Files {
		if !slices.ContainsFunc(t.Plan().Steps, func(other Step) bool {
			return other.adds != "" && t.marked(&other, Seen) && slices.ContainsFunc(other.Files, func(shared string) bool { return sameFile(shared, file) })
		}) {
			return ""
		}
	}
	return name
}

// coverBySpare gives up on the unmeasured steps if, for each, there is an edit that belongs to no other step,
// and the reply too tells of such work. It is then likelier to be told in other words than forgotten.
func (t *Tally) coverBySpare(account *Account) {
	open := slices.DeleteFunc(t.In(Open), func(r Row) bool { return !r.Step.unmeasured() })
	if account == nil || account.BrushOff != "" || !account.Spare || len(open) > t.Track.Spare {
		return
	}
	for i := range t.Rows {
		if r := &t.Rows[i]; r.State == Open && r.Step.unmeasured() && account.Stances[i] == Silent {
			r.State, r.Evidence = Unknown, "the edits and the reply hold work that may be this step in other words"
		}
	}
}
