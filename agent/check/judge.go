package check

import (
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// Judge returns a verdict for each of the steps, which must be all those of one
// call of Read. For a step that is no check, the Outcome says only whether it is
// known to have succeeded, failed or not run.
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
			seen.add(sig, line, false)
		}
	}
	return seen.verdict()
}

// verdict is what the signals say by themselves.
func (s *sightings) verdict() Verdict {
	v := Verdict{Kinds: s.kinds, Passed: s.passed}
	switch {
	case s.failure.sense == fails || s.failure.sense == faults || s.failure.sense == crashes && s.success != "":
		v.Outcome, v.Line, v.FailedKinds = Failed, s.failureLine, s.failedKinds
		if v.Kinds |= s.failedKinds; v.FailedKinds == 0 {
			v.FailedKinds = v.Kinds
		}
	case s.empty != "" && !s.tested:
		v.Outcome, v.Line = Empty, s.empty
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
			case other.from == r.from && (other.step.Role == Lookup || other.step.Role == Look && shell.OneOf(c.Name(), "git gh diff docker")):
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
	case step.Role == Check && (t.result.Background || c.Background && r.seen.success == "" && !r.seen.failed()):
		return Verdict{Outcome: Pending, Kinds: step.Kinds}
	case step.CI:
		return t.watched(r)
	case step.Role == Check:
		return t.checked(r, succeeded)
	case !step.twin && (step.Role == Commit || step.Role == Opaque):
		return r.overheard(succeeded)
	case r.blamed && !step.twin:
		return Verdict{Outcome: Failed}
	case succeeded && !c.Conditional:
		return Verdict{Outcome: Passed}
	}
	return Verdict{}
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
	return v
}

// checked judges a check.
func (t *trial) checked(r *run, succeeded bool) Verdict {
	step, seen := r.step, &r.seen
	v := Verdict{Kinds: r.kinds(), Passed: seen.passed, Line: seen.success}
	stopped := r.blamed && (r.exit == 124 || r.exit == 130 || r.exit == 137 || r.exit == 143)
	switch {
	case !succeeded && seen.success == "" && !seen.tested && (seen.missing != "" || r.blamed && r.exit == 127):
		v.Outcome, v.Line = NotRun, seen.missing
	case seen.empty != "" && !seen.tested && step.Kinds&Test != 0 && (!seen.failed() || seen.failure.kinds == 0 && seen.failure.sense == fails):
		v.Outcome, v.Line = Empty, seen.empty
	case r.fails(succeeded), r.blamed && !stopped:
		v.Outcome, v.Line = Failed, seen.failureLine
		if v.Line == "" {
			v.Line = t.lastLine(r)
		}
		if v.FailedKinds = seen.failedKinds & v.Kinds; v.FailedKinds == 0 || step.task == "" && step.Kinds&Test == 0 {
			v.FailedKinds = v.Kinds
		}
		v.FailedKinds |= seen.failedKinds & Build
		v.Kinds |= v.FailedKinds
	case stopped && step.Kinds != Run:
	case succeeded && (!step.command().Conditional || t.hasOutput(r)), seen.success != "" && (seen.tested || step.Kinds != Test), !r.doubted && t.quiet(r):
		v.Outcome = Passed
		if v.Kinds&Test != 0 && (step.family.compiles() || seen.family.compiles()) {
			v.Kinds |= Build | Types
		}
	}
	return v
}

// fails weighs the signs of failure against an exit status of 0, if that is known.
func (r *run) fails(succeeded bool) bool {
	switch seen := &r.seen; seen.failure.sense {
	case fails:
		// A script may swallow its tool's status, but a suite that ends well and
		// exits with 0 only printed the failure, or passed on a retry.
		return !succeeded || !seen.endsWell
	case faults:
		return !succeeded || seen.success == "" && !r.crowded && r.step.Kinds&Run == 0
	case crashes:
		return !succeeded || seen.failure.kinds == Run
	case errs:
		return !succeeded && seen.success == "" && r.step.Kinds&Run == 0 && !seen.tested
	}
	return false
}

// kinds refines a step's kinds by its output.
func (r *run) kinds() Kind {
	kinds, shown := r.step.Kinds, r.seen.kinds|r.announced
	if r.step.task == "" && kinds&Run == 0 {
		return kinds
	}
	// Tests always speak, so where all output is there, their silence means none ran.
	if r.step.Vague && kinds&suite == suite && shown != 0 && shown&Test == 0 && r.flow.Whole() {
		kinds &^= Test
	}
	return kinds | shown
}

// quiet reports whether a check whose status is hidden passed, as far as its
// output tells: it would have shown a failure, and shows none.
func (t *trial) quiet(r *run) bool {
	c, flow := r.step.command(), &r.flow
	errorsShown := c.Stderr.To == shell.Shown || flow.To == shell.Shown && c.Stderr == c.Stdout
	output := t.hasOutput(r)
	switch kinds := r.step.Kinds; {
	case flow.To != shell.Shown:
		return kinds&Test == 0 && c.Stderr.To == shell.Shown && (kinds == Run || r.step.family.compiles()) && !t.troubled(r)
	case flow.Counted:
		return seeksFailure(flow.Keep) && slices.Contains(t.lines[r.from:r.to], "0") || len(flow.Keep) == 0 && kinds&static != 0 && t.lastLine(r) == "0"
	case kinds == Run:
		return output || errorsShown && len(flow.Keep) == 0
	case r.seen.tested:
		return true
	case t.troubled(r):
		return false
	case len(flow.Keep) > 0:
		// A search for successes that finds none is not good news.
		return kinds&Test == 0 || seeksFailure(flow.Keep) && (output || !seeksSuccess(flow.Keep))
	case kinds&Test != 0 && !r.step.Vague:
		return output && !flow.Head
	}
	return output || errorsShown || !r.step.family.compiles()
}

func seeksFailure(patterns []string) bool {
	return mentions(patterns, "fail", "err", "panic", "✗", "✖", "not ok")
}

func seeksSuccess(patterns []string) bool { return mentions(patterns, "pass", "^ok", "ok|", "tests") }

func mentions(patterns []string, words ...string) bool {
	text := strings.ToLower(strings.Join(patterns, " "))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func (t *trial) hasOutput(r *run) bool { return t.lastLine(r) != "" }

func (t *trial) lastLine(r *run) string {
	for i := r.to - 1; i >= r.from; i-- {
		if t.lines[i] != "" {
			return t.lines[i]
		}
	}
	return ""
}

// troubled reports whether a command's lines speak of a failure that no other
// command accounts for.
func (t *trial) troubled(r *run) bool {
	for i := range t.runs {
		if other := &t.runs[i]; other != r && other.from == r.from && (other.seen.failed() || other.seen.success != "") {
			return false
		}
	}
	return !r.crowded && slices.ContainsFunc(t.lines[r.from:r.to], troubled)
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
