package plan

import (
	"fmt"
	"slices"
	"strings"

	"stopgate/agent/check"
)

// State is how a step stands.
type State string

// The states. Only an open step can send the agent back.
const (
	Done      State = "done"
	Open      State = "open"
	ForPerson State = "manual"
	Waived    State = "dropped"  // by the user
	Elective  State = "optional" // and not done
	Unknown   State = "unknown"  // it may have been done out of sight
)

// Disk is the work tree as it is now. It is nil in a replay.
type Disk interface {
	// ChangedDuring reports whether a file, as a plan names it, last changed in a span of time, and whether that could be told.
	ChangedDuring(file string, span Span) (changed, known bool)
}

// Row is one step's line in a tally.
type Row struct {
	Step  *Step
	State State
	// Evidence says what was seen, and Remedy what would close an open step.
	Evidence, Remedy string
	// Unchanged lists the files that the step says to change and that were not.
	Unchanged []string
	// Proofs lists its proofs that do not stand.
	Proofs []string
	// Box is the step's box in the plan's file now. It is Struck if the step is gone.
	Box Box

	// unwritten says that all it lacks is the name that it was to add.
	unwritten bool
}

// Tally is how all of a plan's steps stand.
type Tally struct {
	Track *Track
	Rows  []Row
}

// Tally counts the baseline's steps. The account, which may be nil, settles the steps that code cannot measure,
// and is itself settled for the steps whose unchanged files it explains.
func (t *Track) Tally(disk Disk, account *Account) *Tally {
	text := t.Text()
	if t.Path != "" {
		if now := t.ledger.source.ReadPlan(t.Path); now != "" {
			t.dropMissing(now)
			text = now
		}
	}
	tally := &Tally{Track: t}
	for i, box := range t.versions(text) {
		r := Row{Step: &t.Plan().Steps[i], Box: box}
		t.measure(&r, disk)
		if r.State == Open && (r.Step.unmeasured() || r.unwritten) && account != nil && (account.Stances[i] == Mentioned || account.Stances[i] == Claimed) {
			r.State, r.Evidence = Done, "accounted for in the reply"
		} else if r.State == Open && r.Unchanged != nil && account != nil && account.Stances[i] <= Mentioned && account.explains(i, r.Unchanged) {
			account.Stances[i] = Skipped
		}
		tally.Rows = append(tally.Rows, r)
	}
	tally.coverByFileList()
	tally.coverBySpare(account)
	return tally
}

func (t *Track) measure(r *Row, disk Disk) {
	s := r.Step
	var changed []string
	unsure := false
	for _, file := range s.Files {
		switch t.fileState(s, file, disk) {
		case Done:
			changed = append(changed, file)
		case Open:
			r.Unchanged = append(r.Unchanged, file)
		default:
			unsure = true
		}
	}
	switch {
	case slices.ContainsFunc(s.Proofs, Proof.Runnable):
		t.measureProofs(r)
	case s.Manual:
		r.State, r.Evidence = ForPerson, "only a person can do this"
	case len(r.Unchanged) > 0 && t.marked(s, Moved):
		r.State, r.Evidence, r.Unchanged = Unknown, quoted(s.adds)+" was written to another file", nil
	case len(r.Unchanged) > 0:
		r.State, r.Evidence, r.Remedy = Open, "no change to "+list(r.Unchanged), "change "+list(r.Unchanged)
	case unsure:
		r.State, r.Evidence = Unknown, "a command or a subagent may have changed its files unseen"
	case len(changed) > 0 && t.unwritten(s) != "":
		r.State, r.unwritten = Open, true
		r.Evidence, r.Remedy = "no edit to "+list(changed)+" holds "+quoted(s.adds), "add it, or say in your reply what stands for it"
	case len(changed) > 0:
		r.State, r.Evidence = Done, "changed "+list(changed)
	case len(s.Checks) > 0:
		t.measureChecks(r)
	default:
		t.measureWords(r)
	}
	switch {
	case r.State == Done:
	case t.marked(s, Dropped) || s.Box == Struck:
		r.State, r.Evidence = Waived, "dropped by the user"
	case s.Box == Ticked && !t.Written, t.marked(s, Earlier):
		r.State, r.Evidence = Done, "done before this session"
	case s.Optional && r.State == Open:
		r.State = Elective
	}
}

func (t *Track) measureProofs(r *Row) {
	stale := t.ledger.CodeEdit
	for _, file := range r.Step.Files {
		change, _ := t.changeTo(file)
		stale = max(stale, change.At)
	}
	var seen []string
	for _, proof := range r.Step.Proofs {
		if !proof.Runnable() {
			continue
		}
		run, ran := t.Runs[proof.Command]
		said := ending(run, ran, stale)
		if seen = append(seen, quoted(proof.Command)+" "+said); said != passed {
			r.Proofs = append(r.Proofs, proof.Command)
		}
	}
	if r.State, r.Evidence = Done, strings.Join(seen, ", "); len(r.Proofs) > 0 {
		r.State, r.Remedy = Open, "run "+list(r.Proofs)+" as written and have it pass"
		if len(r.Unchanged) > 0 {
			r.Remedy = "change " + list(r.Unchanged) + ", then " + r.Remedy
		}
	}
}

const passed = "passed"

// ending words how a run stands, given the clock before which it is stale.
func ending(run Run, ran bool, stale int) string {
	switch {
	case !ran:
		return "has not run"
	case run.Outcome == check.Pending:
		return "is still running"
	case run.Outcome == check.Failed:
		return "failed"
	case run.Outcome == check.Empty:
		return "ran no test"
	case run.Outcome != check.Passed:
		return "ran with its result hidden"
	case run.At < stale:
		return "passed before the last edit"
	}
	return passed
}

// measureChecks asks only that each check was made. Whether it backs the reply is for the claim rules.
func (t *Track) measureChecks(r *Row) {
	var seen, missing []string
	for _, command := range r.Step.Checks {
		if run, ran := t.Runs[checkKey+command]; ran {
			seen = append(seen, quoted(run.Command)+" "+ending(run, ran, 0))
		} else {
			missing = append(missing, command)
		}
	}
	if r.State, r.Evidence = Done, strings.Join(slices.Compact(seen), ", "); len(missing) > 0 && (seen == nil || !prose(r.Step.Title).has("or")) {
		r.State, r.Evidence, r.Remedy = Open, list(missing)+" has not run", "run "+list(missing)
		if slices.Contains(t.Blind, anyCheck) {
			r.State, r.Evidence = Unknown, "a subagent or a tool may have run "+list(missing)+" unseen"
		}
	}
}

func (t *Track) measureWords(r *Row) {
	r.State = Done
	for _, file := range r.Step.Mentions {
		if change, found := t.changeTo(file); change.Net != 0 || found && t.passing(file) || keptByTools(file) && t.Started {
			r.Evidence = "changed " + quoted(file)
			return
		}
	}
	switch {
	case t.marked(r.Step, Seen):
		r.Evidence = "an edit or a command matches it"
	case t.marked(r.Step, Reported), r.Box == Ticked:
		r.Evidence = "accounted for by the agent"
	default:
		r.State, r.Evidence, r.Remedy = Open, "it has no proof and no file, and no reply accounts for it", "do it, and say in your reply what you did"
	}
}

// coverByFileList closes the unmeasured steps of a plan that lists its files apart from them, once all those have changed.
func (t *Tally) coverByFileList() {
	listed := slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Step.Origin == FileList })
	if !listed || slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Step.Origin == FileList && r.State == Open }) {
		return
	}
	for i := range t.Rows {
		if r := &t.Rows[i]; r.State == Open && r.Step.unmeasured() {
			r.State, r.Evidence = Done, "changed the files that the plan lists"
		}
	}
}

// In returns the rows in a state.
func (t *Tally) In(state State) []Row {
	return slices.DeleteFunc(slices.Clone(t.Rows), func(r Row) bool { return r.State != state })
}

// Verdict returns the line that ends a printed tally.
func (t *Tally) Verdict() string {
	if open := len(t.In(Open)); open > 0 {
		return fmt.Sprintf("VERDICT: %d OPEN", open)
	}
	return "VERDICT: ALL DONE"
}

// Deferred reports whether the user has asked for other steps only.
func (t *Tally) Deferred(r Row) bool { return t.Track.marked(r.Step, Later) }

// Declared reports whether the agent has said that it is skipping an open step.
func (t *Tally) Declared(r Row) bool { return r.State == Open && t.Track.marked(r.Step, Declared) }

// Strays returns the agent's to-dos that belong to no step.
func (t *Tally) Strays() (todos []string) {
	for _, todo := range t.Track.Todos {
		said, x := wordsOf(todo), t.Track.indexed()
		stems := said.stems()
		if x.named(todo) == nil && !said.has(lookVerbs+"|tests|lint|build|plan|push|format") && 2*wordsOf(t.Track.Baseline).shares(stems) <= len(stems) {
			todos = append(todos, todo)
		}
	}
	return todos
}

// quoted sets a file or a command as code, but not a check that the plan names in words.
func quoted(text string) string {
	if checkInWords(text) != 0 {
		return text
	}
	return "`" + text + "`"
}

func list(texts []string) string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = quoted(text)
	}
	return strings.Join(all, ", ")
}
