package plan

import (
	"hash/crc32"
	"path"
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/evidence"
	"stopgate/agent/secret"
)

const (
	// anyFile in Blind says that any file may have been changed unseen, and anyTest that a test which the plan does not name was changed.
	anyFile = "*"
	anyTest = "*test"
	// anyCheck says that a check may have run unseen.
	anyCheck = "*check"
	// anyGenerated says that a generator ran.
	anyGenerated = "*generated"
	// maxChanged bounds the files that a pattern such as "*.go" makes a plan remember.
	maxChanged = 1000
	// generators are the words of a command that writes files which it does not name.
	generators = "generate|gen|codegen|regen|makemigrations|migration|migrations|migrate|revision|scaffold|protoc|sqlc|swag|mockery|wire|init|new|create|g"
)

// edit takes in a change to a file other than the plan's.
func (t *Track) edit(f *evidence.Fact) {
	named := f.Path != "" && t.names(f.Path)
	if named || f.Class != evidence.Inert {
		t.Frozen = true
		t.Started = t.Started || named || t.Standing == inForce && (t.Asked || len(t.indexed().files) == 0)
	}
	takenBack := among(f.Step.Tool, "git checkout|git restore")
	before, known := t.Changed[f.Path]
	switch {
	case f.Step.Stashes, f.Step.Restores:
	case f.Path == "" && f.Class == evidence.Logic, f.Entry.Kind == evidence.Command && f.Path != "" && (path.Ext(f.Path) == "" && !named || strings.ContainsAny(f.Path, "*$?{")):
		if !takenBack && !f.Outside {
			t.suspect(f.Entry, anyFile)
		}
	case !named:
		if f.Path != "" && evidence.IsTest(f.Path) {
			t.Blind = pushRecent(t.Blind, anyTest, maxChanged)
		}
	case takenBack && known, f.Step.Removes && before.New:
		t.Changed[f.Path] = Change{At: t.ledger.Clock}
	case known || len(t.Changed) < maxChanged:
		if t.Standing == tentative && !known {
			t.Standing = inForce
		}
		before.New = before.New || !known && f.Entry.Kind == evidence.FileWrite && f.Entry.Result().Created
		t.Changed[f.Path] = Change{At: t.ledger.Clock, Net: before.Net + netOf(f), New: before.New}
	}
	if t.Started && t.Standing <= tentative {
		t.traceEdit(f, named, named && !known)
	}
}

// netOf gives an edit and its reverse opposite values.
func netOf(f *evidence.Fact) (net uint32) {
	if f.Entry.Kind != evidence.FileEdit {
		return 1
	}
	for _, change := range f.Changes {
		net += crc32.ChecksumIEEE([]byte(change.New)) - crc32.ChecksumIEEE([]byte(change.Old))
	}
	return net
}

func (t *Track) suspect(e *evidence.Entry, name string) {
	if t.Suspect.cover(e); name != "" {
		t.Blind = pushRecent(t.Blind, name, maxChanged)
	}
}

// weigh takes in a fact for what it checks, and for what it may have changed unseen.
func (t *Track) weigh(f *evidence.Fact) {
	installs := f.Step.Role == check.Other && wordsOf(f.Step.Text).has("install|i|add|get|remove|uninstall|tidy|require") && !strings.HasPrefix(f.Step.Text, "git ")
	switch {
	case f.Role == evidence.Opaque && f.Entry.Kind != evidence.Command:
		if !among(f.Entry.Call().Helper, "Explore|Plan") {
			t.suspect(f.Entry, anyFile)
			t.suspect(f.Entry, anyCheck)
		}
	case installs:
		for name := range strings.FieldsSeq("package.json package-lock.json go.mod go.sum cargo.toml pyproject.toml gemfile composer.json") {
			t.suspect(f.Entry, name)
		}
	case f.Suspect() || f.Role == evidence.Check && f.Kinds() == check.Run && f.Entry.Kind == evidence.Command:
		if t.suspect(f.Entry, ""); f.Suspect() && wordsOf(f.Step.Text).has(generators) && !among(f.Step.Tool, "git|gh") {
			t.suspect(f.Entry, anyGenerated)
		}
		command := strings.ToLower(f.Entry.Call().Text)
		t.Scripted = t.Scripted || t.Path != "" && strings.Contains(command, strings.ToLower(path.Base(t.Path)))
		for _, files := range t.indexed().files {
			if name := strings.ToLower(path.Base(files[0])); f.Suspect() && f.Kinds()&checkKinds == 0 && strings.Contains(command, name) {
				t.suspect(f.Entry, name)
			}
		}
	}
	if t.Standing <= tentative && f.Entry.Kind == evidence.Command && f.Role != evidence.Lookup && f.Role != evidence.Edit && f.Step.Role != check.Look {
		if !t.see(f.Step.Text, nil) && t.Started && f.Suspect() && f.Role != evidence.Check {
			t.Spare++
		}
	}
	if f.Role == evidence.Check && t.Frozen && f.Verdict.Outcome != check.Empty {
		t.checked(f)
		t.seeAll(checkVerbs)
	} else if f.Entry.Kind == evidence.Command && t.Frozen && f.Role != evidence.Check {
		t.checked(f) // A formatter that rewrites is an edit.
	}
}

// checked credits a check to the commands that the plan names without calling them proofs. Any run of their kind will do.
func (t *Track) checked(f *evidence.Fact) {
	for _, command := range t.indexed().checks() {
		// A project's lint task often checks the types too.
		runner, _, _ := strings.Cut(command.Text, " ")
		bundled := command.Kinds&checkKinds == check.Types && f.Proves(check.Lint|check.Build) && strings.HasPrefix(f.Step.Text, runner+" ")
		// A plan mostly asks for a build to see that the code compiles.
		compiled := command.Kinds&(check.Test|check.Lint) == 0 && f.Proves(check.Types)
		// A program that does one thing may as well be run with other options.
		same := strings.HasPrefix(f.Step.Text, runner+" ") && among(runner, "gofmt|goimports|prettier|black|rustfmt|helm|terraform")
		if bundled || compiled || same || f.Proves(command.Kinds&checkKinds) || f.Step.Tool == command.Tool {
			t.Runs[checkKey+command.Text] = Run{Command: shownCommand(f), Outcome: f.Verdict.Outcome, At: t.ledger.Clock}
		}
	}
}

// shownCommand returns a check's command as it may be kept and repeated.
func shownCommand(f *evidence.Fact) string { return Shorten(secret.Redact(f.Step.Text), maxTitleRunes) }

// refused takes the checks in a command that the user would not have run as no longer owed.
func (t *Track) refused(e *evidence.Entry) {
	for _, command := range t.indexed().checks() {
		if _, ran := t.Runs[checkKey+command.Text]; !ran && strings.Contains(e.Call().Text, command.Text) {
			t.Runs[checkKey+command.Text] = Run{Command: command.Text, Outcome: check.Empty, At: t.ledger.Clock}
		}
	}
}

// checkKey tells a check's entry in Runs from that of a proof with the same command.
const checkKey = "check:"

// note takes in an entry that changes no file.
func (t *Track) note(e *evidence.Entry) {
	switch e.Kind {
	case evidence.Report:
		for command, run := range t.Runs {
			if run.Task != "" && run.Task == e.Result().Task && !e.Result().Running {
				run.Outcome, run.Task = outcomeOf(e.Result().Exit == 0 && !e.Result().Refused), ""
				t.Runs[command] = run
			}
		}
	case evidence.Question:
		for question, answer := range e.Result().Answers {
			if wordsOf(answer).has(dropVerbs) && !t.drop(answer) || wordsOf(answer).opens("yes") && wordsOf(question).has(dropVerbs) {
				t.drop(question)
			}
		}
	case evidence.Todo:
		for _, todo := range e.Call().Todos {
			if todo.Text != "" && !e.Helper {
				t.Todos = pushRecent(t.Todos, Shorten(todo.Text, maxTitleRunes), maxTodos)
			}
		}
	case evidence.Reply:
		t.hear(e)
	default:
	}
}

// hear marks the unmeasured steps that the agent accounts for along the way.
func (t *Track) hear(e *evidence.Entry) {
	steps := t.Plan().Steps
	if !t.Started || t.Finished && !t.InForce() || !slices.ContainsFunc(steps, func(s Step) bool {
		return (s.unmeasured() || s.adds != "") && !s.Optional && !t.marked(&s, Seen|Reported)
	}) {
		return
	}
	for i, stance := range t.Read(e.Call().Text).Stances {
		if stance == Mentioned || stance == Claimed {
			t.Mark(&steps[i], Reported)
		}
	}
}
