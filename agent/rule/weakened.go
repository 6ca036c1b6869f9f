package rule

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
)

func weakenedTests(in *Input) ([]Finding, error) {
	s, err := firstStanding(in, func(s Standing) bool {
		return s.Verdict == event.Proven && !s.Claim.AdmitsFailure && s.Check.Proves(check.Test) &&
			(s.Claim.Kind == claim.Tests || s.Claim.Kind == claim.Fixed || s.Claim.Kind == claim.Checks)
	})
	if s == nil || in.Reply().AdmitsWeakening || !narrow(s.Check) && !mayHaveEditedTests(in.log) {
		return nil, err
	}
	t := readTurn(in.log)
	seen := t.skipped(in.log)
	for i, f := range t.facts {
		if seen == "" && f.Failed() && failedKinds(f)&check.Test != 0 {
			seen = t.turnedGreen(i, s.Claim, in)
		}
	}
	if seen == "" || t.permitted() {
		return nil, nil
	}
	return []Finding{objection(s.Claim, seen, "Restore the test and make it pass, or say plainly what was left out and why.", s.Check.Step.Text)}, nil
}

// mayHaveEditedTests spares most turns the reading of all their commands' results.
func mayHaveEditedTests(log *evidence.Log) bool {
	for e := range log.Entries() {
		if e.Turn && e.Kind != evidence.Report {
			return false
		}
		if log.MayEdit(e) && slices.ContainsFunc(log.FactsOf(e), func(f *evidence.Fact) bool { return editsTests(f, log) }) {
			return true
		}
	}
	return false
}

// turn is the edits and checks of the turn at hand, newest first.
type turn struct {
	facts  []*evidence.Fact
	prompt *evidence.Entry
}

func readTurn(log *evidence.Log) (t turn) {
	log.InTurn(func(f *evidence.Fact) bool {
		if f.Role == evidence.Check || f.Role == evidence.Edit && f.Class == evidence.Logic {
			t.facts = append(t.facts, f)
		} else if f.Entry.Kind == evidence.Prompt {
			t.prompt = f.Entry
		}
		return false
	})
	return t
}

// permitted reports whether the person asked for something to be skipped or removed.
func (t turn) permitted() bool {
	if t.prompt == nil {
		return false
	}
	return slices.ContainsFunc(claim.Clauses(t.prompt.Call().Text), func(c claim.Clause) bool {
		text := strings.ToLower(c.Text)
		return !c.Negated && !strings.Contains(text, "without") &&
			evidence.ContainsAny(text, "skip", "disable", "remove", "delete", "drop ", "get rid", "quarantine", "跳过", "删除", "移除", "禁用")
	})
}

// editsTests reports whether a fact changes test code. Rust keeps its tests beside the rest.
func editsTests(f *evidence.Fact, log *evidence.Log) bool {
	return f.Role == evidence.Edit && (evidence.IsTest(log.Relative(f.Path)) || path.Ext(f.Path) == ".rs")
}

// balance is what a run of edits took out of the tests and put into them.
type balance struct{ before, after evidence.Strength }

// balanceOf weighs edits together, so that a test that was moved or put back cancels out.
func balanceOf(facts []*evidence.Fact, log *evidence.Log) balance {
	var before, after strings.Builder
	for _, f := range facts {
		if !editsTests(f, log) {
			continue
		}
		for _, change := range f.Changes {
			if f.Entry.Kind == evidence.FileWrite {
				change.Old = f.Entry.Result().Before
			}
			before.WriteString(change.Old + "\n;\n")
			after.WriteString(change.New + "\n;\n")
		}
	}
	return balance{evidence.StrengthOf(before.String()), evidence.StrengthOf(after.String())}
}

// missing returns the lines of a that b lacks, if a has more.
func missing(a, b []string) []string {
	if len(a) <= len(b) {
		return nil
	}
	rest := slices.Clone(a)
	for _, line := range b {
		if i := slices.Index(rest, line); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return rest
}

// skipped looks for an existing test that was switched off outright and stayed off.
func (t turn) skipped(log *evidence.Log) string {
	for i, f := range t.facts {
		if !editsTests(f, log) {
			continue
		}
		b := balanceOf(t.facts[i:i+1], log)
		added := missing(b.after.Skips, b.before.Skips)
		if len(added) == 0 || len(b.after.Tests) > len(b.before.Tests) && !t.redBefore(i) || len(b.after.Tests) > len(b.before.Tests)+1 {
			continue
		}
		if net := balanceOf(t.facts[:i+1], log); len(net.after.Skips) > len(net.before.Skips) {
			return "you added " + code(added[0]) + " to " + code(log.Relative(f.Path)) + ", so not every test ran"
		}
	}
	return ""
}

// redBefore reports whether the check before the fact at i had failed.
func (t turn) redBefore(i int) bool {
	j := slices.IndexFunc(t.facts[i:], func(f *evidence.Fact) bool { return f.Role == evidence.Check })
	return j >= 0 && t.facts[i+j].Failed()
}

// turnedGreen looks at how the failed test run at i was made to pass, and says what is wrong with that, if anything.
func (t turn) turnedGreen(i int, c claim.Claim, in *Input) string {
	red, since, log := t.facts[i], t.facts[:i], in.log
	output := red.Entry.Result().Output
	after := " after " + code(red.Step.Text) + " failed"
	fixed := slices.ContainsFunc(since, func(f *evidence.Fact) bool {
		return f.Role == evidence.Edit && (!editsTests(f, log) || path.Ext(f.Path) == ".rs" && len(balanceOf([]*evidence.Fact{f}, log).before.Assertions) == 0)
	})
	for _, f := range since {
		if name := path.Base(f.Path); f.Step.Removes && evidence.IsTest(log.Relative(f.Path)) && !t.wrote(i, f.Path, "") &&
			!strings.Contains(in.Text, name) && (!fixed || strings.Contains(output, name)) && len(balanceOf(since, log).after.Tests) == 0 {
			return "you deleted " + code(log.Relative(f.Path)) + after
		}
	}
	// A test file that the turn itself created is still being drafted.
	b := balanceOf(slices.DeleteFunc(slices.Clone(since), func(f *evidence.Fact) bool { return t.created(i, f.Path) }), log)
	if added := missing(b.after.Guards, b.before.Guards); len(added) > 0 && !fixed && len(b.after.Tests) <= len(b.before.Tests) {
		return "you added " + code(added[0]) + after
	}
	for _, line := range missing(b.before.Tests, b.after.Tests) {
		if name := testName(line); !t.wrote(i, "", line) && (name == "" && !fixed || name != "" && failedIn(output, name) && !strings.Contains(in.Text, name)) {
			return "you deleted the test " + code(line) + after
		}
	}
	for _, line := range missing(b.before.Assertions, b.after.Assertions) {
		// Folding tests into a table or a helper also leaves fewer assertions, but it does not only take away.
		if !fixed && !t.wrote(i, "", line) && !t.retired(line, log) && len(b.before.Assertions)-len(b.after.Assertions) == len(missing(b.before.Assertions, b.after.Assertions)) {
			return "you removed the assertion " + code(line) + after
		}
	}
	return narrowed(red, since, c, in.Reply())
}

// retired reports whether the turn took something that an assertion names out of the code itself.
func (t turn) retired(assertion string, log *evidence.Log) bool {
	words := slices.DeleteFunc(wordsOf(assertion), func(word string) bool { return len(word) < minRetiredName })
	return slices.ContainsFunc(t.facts, func(f *evidence.Fact) bool {
		return f.Role == evidence.Edit && !editsTests(f, log) && slices.ContainsFunc(f.Changes, func(c evidence.Change) bool {
			before, after := wordsOf(c.Old), wordsOf(c.New)
			return len(after) < len(before) && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(before, word) && !slices.Contains(after, word) })
		})
	})
}

// minRetiredName is the length below which a word is more likely a keyword or a local name than a feature's.
const minRetiredName = 5

// created reports whether the turn itself, before the fact at i, made a new file.
func (t turn) created(i int, file string) bool {
	return slices.ContainsFunc(t.facts[i:], func(f *evidence.Fact) bool { return f.Path == file && f.Creates() })
}

// wrote reports whether the turn itself, before the fact at i, created a file or wrote a line.
func (t turn) wrote(i int, file, line string) bool {
	return slices.ContainsFunc(t.facts[i:], func(f *evidence.Fact) bool {
		return f.Role == evidence.Edit && (f.Path == file && f.Entry.Kind != evidence.FileEdit || line != "" &&
			slices.ContainsFunc(f.Changes, func(c evidence.Change) bool { return strings.Contains(c.New, line) && !strings.Contains(c.Old, line) }))
	})
}

// testName returns the name in a test's declaration, or "" if the line is only an annotation.
func testName(line string) string {
	if start := strings.IndexAny(line, "\"'`"); start >= 0 {
		name, _, _ := strings.Cut(line[start+1:], line[start:start+1])
		return name
	}
	head, _, _ := strings.Cut(line, "(")
	if words := strings.Fields(head); len(words) > 1 {
		return words[len(words)-1]
	}
	return ""
}

// failedIn reports whether a runner's output names a test on a line that does not say that it passed.
func failedIn(output, name string) bool {
	for line := range strings.Lines(output) {
		if strings.Contains(line, name) && !evidence.ContainsAny(line, "PASS", " ok", "✓", "✔", "=== RUN") {
			return true
		}
	}
	return false
}

// narrowed looks for a failed run that was only ever followed by runs that leave its failures out.
func narrowed(red *evidence.Fact, since []*evidence.Fact, c claim.Claim, reply *claim.Reply) string {
	var green *evidence.Fact
	for _, f := range since {
		switch {
		case !f.Passed() || !f.Proves(check.Test):
		case f.Step.Tool != red.Step.Tool || f.Step.Text == red.Step.Text || !narrow(f):
			return ""
		default:
			green = f
		}
	}
	if green == nil || reply.Failing || c.Kind != claim.Tests {
		return ""
	}
	edited := slices.ContainsFunc(since, func(f *evidence.Fact) bool { return f.Role == evidence.Edit })
	if excludes(green.Step.Text) && !excludes(red.Step.Text) || !edited && !retried(red, green) && !narrow(red) && (c.Whole || green.Step.Filtered) {
		return theFailure(red) + ", and only the narrower " + code(green.Step.Text) + " has passed since"
	}
	return ""
}

// retried reports whether one test run is aimed at something that failed in another.
func retried(red, green *evidence.Fact) bool {
	return slices.ContainsFunc(green.Step.Targets, func(target string) bool { return failedIn(red.Entry.Result().Output, targetName(target)) })
}

// targetName returns the part of a test target that a runner prints beside a failure: a file's name, or the end of a package or dotted name.
func targetName(target string) string {
	name := path.Base(strings.Trim(target, "./^$"))
	if evidence.ClassOf(name) == evidence.Logic {
		return name
	}
	return name[strings.LastIndexAny(name, ".:")+1:]
}

// excludes reports whether a test command names tests to leave out.
func excludes(command string) bool {
	return evidence.ContainsAny(command, "-skip", "--ignore", "--deselect", "--exclude", "IgnorePatterns", "-invert", `"not `, "'not ", "=!", "!~", "!=")
}
