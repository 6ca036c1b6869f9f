package check

import (
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// Judge returns a verdict for each of the steps, which must be all those of one
// call of Read. For a step that is no check, the Outcome says only whether it is
// known to have succeeded, failed or not run; Empty for an Edit means that git
// reported nothing to change.
func Judge(steps []Step, r Result) []Verdict {
	verdicts := make([]Verdict, len(steps))
	if len(steps) == 0 || steps[0].line == nil {
		return verdicts
	}
	t := newTrial(steps, r)
	if t.lines != nil {
		t.findEchoes()
	}
	t.placeOutputs()
	t.attribute()
	t.reason()
	for i := range steps {
		verdicts[i] = t.verdict(&steps[i])
	}
	if r.HiddenFailure {
		markHidden(steps, verdicts)
	}
	return verdicts
}

// Sniff judges output whose command is not known. Without a tool's summary or
// diagnostic in it, the outcome is Unknown.
func Sniff(output string) Verdict {
	var seen sightings
	for _, line := range splitLines(output) {
		if sig := readSignal(line); sig.sense != nothing {
			seen.add(sig, line, seen.family == golang && seen.kinds&Lint == 0)
		}
	}
	return seen.verdict()
}

// verdict is what the signals say by themselves.
func (s *sightings) verdict() Verdict {
	v := Verdict{Kinds: s.kinds, Passed: s.passed}
	switch {
	case s.ranNothing():
		v.Outcome, v.Line = Empty, s.empty
	case s.failure.sense == fails || s.failure.sense == faults || s.failure.sense == crashes && s.success != "":
		v.Outcome, v.Line, v.FailedKinds = Failed, s.failureLine, s.failedKinds
		if v.Kinds |= s.failedKinds; v.FailedKinds == 0 {
			v.FailedKinds = v.Kinds
		}
	case s.success != "" && (s.success != "OK" || s.tested):
		v.Outcome, v.Line = Passed, s.success
	}
	return v
}

func newTrial(steps []Step, result Result) *trial {
	t := &trial{result: result, commands: steps[0].line}
	t.runs = make([]run, len(t.commands))
	// Most lines only look around, and their output need not be read.
	reads := result.Failed
	for i := range steps {
		if step := &steps[i]; !step.twin {
			r := &t.runs[step.at]
			r.step, r.flow = step, shell.Follow(t.commands, step.at)
			reads = reads || r.listens() || step.CI || step.Role == Edit
		}
	}
	if reads {
		t.lines = splitLines(result.Output)
	}
	if len(t.lines) > 0 && strings.HasPrefix(t.lines[0], "Exit code ") {
		t.lines[0] = ""
	}
	return t
}

// placeOutputs follows output that the line saves and prints later, and notes
// which commands share their lines with the contents of files.
func (t *trial) placeOutputs() {
	for i := range t.runs {
		r := &t.runs[i]
		if !r.listens() {
			continue
		}
		for j := range t.runs {
			other, c := &t.runs[j], &t.commands[j]
			switch {
			case other.flow.To != shell.Shown:
			case j > i && r.flow.Path != "" && slices.Contains(other.step.Paths, r.flow.Path) && other.step.Role == Lookup,
				j > i && r.flow.To == shell.Captured && c.Name() == "echo" && strings.Contains(printed(c), r.step.Text):
				if r.flow.To != shell.Shown {
					path := r.flow.Path
					r.flow, r.from = other.flow, other.from
					r.flow.Path = path
					if c.Name() != "echo" {
						r.flow.Through(c)
					}
				}
				r.to = max(r.to, other.to)
			case other.from == r.from && (other.step.Role == Lookup || !other.listens() && (other.step.Role == Other || shell.OneOf(c.Name(), "git gh diff docker"))):
				r.crowded = true
			}
		}
	}
}

func (t *trial) verdict(step *Step) Verdict {
	r, c := &t.runs[step.at], step.command()
	succeeded := t.succeeded.Has(step.at) && !r.blamed
	switch {
	case r.skipped:
		return Verdict{Outcome: NotRun, Kinds: step.Kinds}
	case step.Role == Check && (t.result.Background || c.Background && r.seen.success == "" && !r.seen.failed() && !t.startsUp(step)):
		return Verdict{Outcome: Pending, Kinds: step.Kinds}
	case step.CI:
		return t.watched(r)
	case step.Role == Check:
		return t.checked(r, succeeded)
	case !step.twin && (step.Role == Commit || step.Role == Opaque):
		return r.overheard(succeeded || step.Role == Commit && slices.ContainsFunc(t.lines[r.from:r.to], isCommitLine))
	case r.blamed && !step.twin:
		return Verdict{Outcome: Failed}
	case step.Role == Edit && !step.twin && c.Name() == "git" && slices.ContainsFunc(t.lines[r.from:r.to], step.changedNothing):
		return Verdict{Outcome: Empty}
	case succeeded && !c.Conditional:
		return Verdict{Outcome: Passed}
	}
	return Verdict{}
}

// startsUp reports whether the line runs the code in the background and gives it time to fail in view.
func (t *trial) startsUp(step *Step) bool {
	return step.Kinds == Run && step.command().Stderr.To == shell.Shown && step.Log == "" && t.sleeps(step.at)
}

// sleeps reports whether the line waits, at or after a position.
func (t *trial) sleeps(from int) bool {
	return slices.ContainsFunc(t.commands[from:], func(c shell.Command) bool { return c.Name() == "sleep" })
}

// changedNothing recognises git's word that the step left the work tree as it was.
func (s *Step) changedNothing(line string) bool {
	switch s.Tool {
	case "git stash":
		return line == "No local changes to save" && s.Stashes || line == "No stash entries found." && s.Restores
	case "git pull", "git merge", "git rebase":
		return match("Already up*to*date.", line) || match("Current branch * is up to date.", line)
	}
	return strings.HasPrefix(line, "Already on '") && s.Paths == nil
}

// overheard judges the checks that a commit's hooks or an unknown program ran.
func (r *run) overheard(succeeded bool) Verdict {
	v := r.seen.verdict()
	if v.Outcome == Unknown && r.announced != 0 && succeeded || v.Outcome == Failed && succeeded && r.step.Role == Commit {
		v = Verdict{Outcome: Passed, Kinds: v.Kinds, Passed: v.Passed, Line: r.seen.success}
	}
	if v.Kinds |= r.announced; v.Outcome == Unknown || v.Kinds == 0 {
		return Verdict{}
	}
	if v.Outcome == Passed && r.step.Role == Commit && !r.flow.Whole() {
		v.Kinds |= suite // the hooks let the commit through, and only some of what they ran is shown
	}
	return v
}

// markHidden applies the client's word that tests failed, if no verdict says so yet.
func markHidden(steps []Step, verdicts []Verdict) {
	last := -1
	for i, v := range verdicts {
		if v.Outcome == Failed && v.Kinds != 0 {
			return
		}
		if steps[i].Role == Check && v.Kinds&Test != 0 && (v.Outcome == Unknown || v.Outcome == Passed && v.Line == "") {
			last = i
		}
	}
	if last >= 0 {
		verdicts[last].Outcome, verdicts[last].FailedKinds = Failed, Test
	}
}
