package evidence

import (
	"slices"
	"strings"

	"stopgate/agent/check"
)

// Role says what a [Fact] is evidence of.
type Role uint8

// The roles.
const (
	// Remark is an entry that changes and proves nothing by itself, such as a prompt or a reply.
	Remark Role = iota
	Edit
	Check
	// Lookup is a search or the reading of a file.
	Lookup
	// Opaque is a command or tool of unknown effect, or a subagent whose record is missing.
	Opaque
)

// Fact is one edit, check or lookup. An entry may hold several, as a command line does.
type Fact struct {
	Role  Role
	Entry *Entry
	// Step is the simple command behind the fact. For a tool it holds what applies.
	Step check.Step
	// Verdict is how a command or tool ended.
	Verdict check.Verdict

	// Path is the file that an edit changed, or "" if that is unknown.
	Path  string
	Class Class
	// Outside marks an edit to another project than the session's.
	Outside bool
	Changes []Change
	// Witnessed marks an edit that only the work tree revealed.
	Witnessed bool

	// index is the step's position in its command line.
	index int
	// proof is the command of a plan's proof that "stopgate plan verify" ran.
	proof string
}

// Proves reports whether the fact is a check of one of the kinds. A task whose
// content is unknown, and whose output did not tell, may be any check but a deployment.
func (f *Fact) Proves(kinds check.Kind) bool {
	if f.Role != Check {
		return false
	}
	return f.Kinds()&kinds != 0 || f.Step.Vague && f.Step.Kinds&^check.Run == 0 && f.Verdict.Kinds&^check.Run == 0 && kinds != check.Deploy
}

// Kinds returns what a check checked.
func (f *Fact) Kinds() check.Kind { return f.Step.Kinds | f.Verdict.Kinds }

// Passed reports whether the fact is a check that passed.
func (f *Fact) Passed() bool { return f.Role == Check && f.Verdict.Outcome == check.Passed }

// Failed reports whether the fact is a check that failed.
func (f *Fact) Failed() bool { return f.Role == Check && f.Verdict.Outcome == check.Failed }

// FactsOf returns an entry's facts in the order in which they happened, without
// what later entries add. A call that has not run yet is taken to succeed.
func (l *Log) FactsOf(e *Entry) []*Fact {
	if e.folded {
		return e.facts
	}
	switch e.folded = true; {
	case e.Kind == Command:
		e.facts = l.commandFacts(e, e.Call().Text)
	case e.Failed:
	case e.Kind == FileEdit || e.Kind == FileWrite:
		e.facts = []*Fact{l.edit(e, check.Step{}, e.Call().Path, e.Call().Changes)}
	case e.Kind == FileRead || e.Kind == Search:
		e.facts = []*Fact{{Role: Lookup, Entry: e}}
	case e.Kind == Tool:
		e.facts = l.toolFacts(e)
	case e.Kind == Delegation && e.Result().Unseen:
		e.facts = []*Fact{{Role: Opaque, Entry: e}}
	}
	if len(e.facts) == 0 {
		e.facts = []*Fact{{Entry: e}}
	}
	return e.facts
}

// Query returns what a lookup asked, in a form that is equal for the same question.
func (f *Fact) Query() string {
	switch call := f.Entry; call.Kind {
	case FileRead:
		return "read:" + call.Call().Path
	case Search, Tool:
		scope := call.Call().Path
		if scope == "" {
			scope = call.Call().Dir
		}
		return "search:" + call.Call().Text + " in " + scope
	}
	return f.Step.Query
}

// commandLine is all that decides the steps of a command.
type commandLine struct {
	text, dir  string
	powerShell bool
}

const (
	// maxKeptLines bounds the command lines whose steps a log keeps, and maxKeptLineBytes the length
	// of each. What a session repeats is a few short ones.
	maxKeptLines     = 256
	maxKeptLineBytes = 300
)

// stepsOf reads an entry's command line, once. Entries with the same line share its steps.
func (l *Log) stepsOf(e *Entry, command string) []check.Step {
	if e.steps != nil {
		return e.steps
	}
	line := commandLine{command, e.Call().Dir, e.Call().PowerShell}
	if e.steps = l.lines[line]; e.steps == nil {
		e.steps = check.Read(line.text, line.dir, check.Options{PowerShell: line.powerShell, Checks: l.checks})
		if len(l.lines) < maxKeptLines && len(command) <= maxKeptLineBytes {
			l.lines[line] = e.steps
		}
	}
	return e.steps
}

// MayEdit reports whether an entry sets out to change files. It does not read the result.
func (l *Log) MayEdit(e *Entry) bool {
	if e.Kind == Command {
		return slices.ContainsFunc(l.stepsOf(e, e.Call().Text), func(step check.Step) bool { return step.Role == check.Edit })
	}
	return e.Kind == FileEdit || e.Kind == FileWrite || e.Kind == Tool
}

func (l *Log) commandFacts(e *Entry, command string) (facts []*Fact) {
	steps := l.stepsOf(e, command)
	verdicts := make([]check.Verdict, len(steps))
	if e.Answered && (e.Failed || acts(steps)) {
		if e.Result().Refused {
			return nil
		}
		verdicts = judge(steps, e.Result(), e.Failed)
	}
	for i, step := range steps {
		fact := &Fact{Entry: e, Step: step, Verdict: verdicts[i], index: i}
		switch {
		case verdicts[i].Outcome == check.NotRun, verdicts[i].Outcome == check.Empty && step.Role == check.Edit:
			continue
		case verifies(step) && verdicts[i].Outcome != check.Pending && e.Answered:
			facts = append(facts, l.proofFacts(e)...)
			continue
		case step.Role == check.Edit:
			facts = append(facts, l.shellEdits(e, step)...)
			continue
		case step.Role == check.Check, verdicts[i].Kinds != 0:
			fact.Role = Check
		case step.Role == check.Lookup:
			fact.Role = Lookup
		case step.Role == check.Opaque:
			fact.Role = Opaque
		}
		facts = append(facts, fact)
	}
	return facts
}

// acts reports whether a command line does more than look, so that its result matters.
func acts(steps []check.Step) bool {
	for i := range steps {
		if role := steps[i].Role; role != check.Look && role != check.Lookup {
			return true
		}
	}
	return false
}

func judge(steps []check.Step, r *Result, failed bool) []check.Verdict {
	return check.Judge(steps, check.Result{Output: r.Output, Failed: failed, Exit: r.Exit, HiddenFailure: r.HiddenFailure, Background: r.Running})
}

func (l *Log) shellEdits(e *Entry, step check.Step) (facts []*Fact) {
	if len(step.Paths) == 0 {
		fact := &Fact{Role: Edit, Entry: e, Step: step, Class: Logic}
		switch step.Tool {
		case "git pull", "git merge", "git rebase", "git cherry-pick", "gh pr merge":
			fact.Class = Inert // other people's changes
		case "git checkout", "git switch", "gh pr checkout":
			fact.Class = Config // earlier checks were of another branch, but the agent wrote nothing
		}
		if _, inside := l.place(Resolve("", step.Dir) + "/"); !inside && step.Dir != "" {
			fact.Class = Inert
		}
		return []*Fact{fact}
	}
	var changes []Change
	if step.Old != "" || step.New != "" {
		changes = []Change{{step.Old, step.New}}
	}
	for _, file := range step.Paths {
		fact := l.edit(e, step, Resolve(e.Call().Dir, file), changes)
		if rel, inside := l.place(fact.Path); inside && wholeTree(rel, step) {
			fact.Path, fact.Class = "", Logic
		}
		facts = append(facts, fact)
	}
	return facts
}

// wholeTree reports whether a command's path stands for the project or a folder of its source, as in "git restore .".
func wholeTree(rel string, step check.Step) bool {
	rel = strings.TrimSuffix(strings.TrimSuffix(rel, "*"), "/")
	return (rel == "" || rel == "src" || rel == "lib") && (strings.HasPrefix(step.Tool, "git ") || step.Tool == "sed" || step.Tool == "perl")
}

func (l *Log) edit(e *Entry, step check.Step, file string, changes []Change) *Fact {
	fact := &Fact{Role: Edit, Entry: e, Step: step, Path: file, Changes: changes}
	fact.Class, fact.Outside = l.Classify(file)
	if fact.Outside && e.Kind != FileEdit {
		fact.Class = Inert // a new file outside the project is a scratch file wherever it lies
	}
	if fact.Class != Inert && (e.Kind == FileEdit && fact.cosmetic("") || len(changes) == 1 && step.Old != "" && relabels(fact.Class, changes[0])) {
		fact.Class = Inert
	}
	return fact
}

// cosmetic reports whether an edit changed only comments and layout, given the
// file's earlier text, or "" to judge by the changed fragments alone.
func (f *Fact) cosmetic(before string) bool {
	for _, change := range f.Changes {
		at := max(0, strings.Index(before, change.Old))
		if f.Entry.Kind == FileWrite {
			change.Old = before
		}
		if !cosmetic(f.Path, before[:at], change) && !relabels(f.Class, change) {
			return false
		}
	}
	return len(f.Changes) > 0
}
