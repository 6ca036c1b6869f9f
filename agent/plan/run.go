package plan

import (
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/evidence"
	"stopgate/agent/shell"
)

// prove looks for the plan's proofs in a command line.
func (t *Track) prove(e *evidence.Entry, clocks map[string]int) {
	if len(t.Plan().Proofs) == 0 {
		return
	}
	call := e.Call()
	parse := shell.Parse
	if call.PowerShell {
		parse = shell.ParsePowerShell
	}
	ran, _ := parse(call.Text, call.Dir) // What cannot be parsed holds no proof.
	if !e.Answered {
		t.proveUnderWay(ran, call.Dir)
		return
	}
	verified := t.ledger.log.Verified(e)
	for _, proof := range t.Plan().Proofs {
		run := Run{Command: proof.Command, At: t.ledger.Clock}
		if passed, ok := verified[proof.Command]; ok {
			run.Outcome = outcomeOf(passed)
		} else if found := findProof(proof, ran, call.Dir, t.Dir, t.Root()); found != nil {
			run.Outcome = t.endOf(e, found, strings.TrimSpace(call.Text) == proof.Command)
			if at, ok := clocks[found[0].Text]; ok {
				run.At = at
			}
		} else {
			continue
		}
		if run.Outcome == check.Pending {
			run.Task = e.Result().Task
		}
		// A second run whose end is hidden takes nothing from a first that still stands.
		if earlier := t.Runs[proof.Command]; run.Outcome != check.Unknown || earlier.Outcome != check.Passed || earlier.At < t.ledger.CodeEdit {
			t.Runs[proof.Command] = run
		}
	}
}

// proveUnderWay serves a tally at the end of a line: in `proof && stopgate plan tally`, the tally runs only if the proof passed.
func (t *Track) proveUnderWay(ran []shell.Command, dir string) {
	is := func(c shell.Command, verb string) bool {
		return c.Name() == "stopgate" && slices.Contains(c.Args(), "plan") && slices.Contains(c.Args(), verb)
	}
	tally := slices.IndexFunc(ran, func(c shell.Command) bool { return is(c, "tally") })
	var passed []shell.Command
	for i := range ran[:max(0, tally)] {
		if ran[tally].Needs.Has(i) {
			passed = append(passed, ran[i])
		}
	}
	verified := slices.ContainsFunc(passed, func(c shell.Command) bool { return is(c, "verify") && len(c.Args()) == 2 })
	for _, proof := range t.Plan().Proofs {
		if verified || findProof(proof, passed, dir, t.Dir, t.Root()) != nil {
			t.Runs[proof.Command] = Run{Command: proof.Command, Outcome: check.Passed, At: t.ledger.Clock}
		}
	}
}

func outcomeOf(passed bool) check.Outcome {
	if passed {
		return check.Passed
	}
	return check.Failed
}

// findProof returns the commands of a line that are a proof's, run from one of the folders.
func findProof(proof Proof, ran []shell.Command, dirs ...string) (found []*shell.Command) {
	for _, dir := range dirs {
		wanted, _ := shell.Parse(proof.Command, dir)
		wanted = slices.DeleteFunc(wanted, func(c shell.Command) bool { return c.Name() == "cd" })
		for i := range ran {
			if next := len(found); next < len(wanted) && ran[i].Same(&wanted[next]) && ran[i].Dir == wanted[next].Dir {
				found = append(found, &ran[i])
			}
		}
		if len(found) == len(wanted) && found != nil {
			return found
		}
		found = nil
	}
	return nil
}

// endOf says how a proof ended. Where the line hides its exit status, only a runner's own summary can tell.
func (t *Track) endOf(e *evidence.Entry, found []*shell.Command, alone bool) check.Outcome {
	result := e.Result()
	clean := !e.Failed && !result.Negative
	told := check.Unknown
	for _, f := range t.ledger.log.FactsOf(e) {
		if f.Role == evidence.Check && told != check.Failed && slices.ContainsFunc(found, func(c *shell.Command) bool { return c.Text == f.Step.Text }) {
			// A pass that is only inferred, as from silence, is no clean exit.
			if told = f.Verdict.Outcome; told == check.Passed && f.Verdict.Line == "" {
				told = check.Unknown
			}
		}
	}
	last := found[len(found)-1]
	switch decides := alone || last.Decides && !last.Conditional; {
	case result.Running:
		return check.Pending
	case told == check.Failed || told == check.Empty:
		return told
	case decides && clean, told == check.Passed && !alone:
		return check.Passed
	case decides:
		return check.Failed
	}
	return echoedStatus(e)
}

// echoedStatus reads the end of a line such as `proof; echo $?` or `proof && echo ok || echo failed`.
func echoedStatus(e *evidence.Entry) check.Outcome {
	line, output := strings.TrimSpace(e.Call().Text), wordsOf(e.Result().Output)
	if strings.Count(line, shell.StatusWord) == 1 && !strings.Contains(line, "|") && strings.HasSuffix(strings.TrimRight(line, `"`), shell.StatusWord) {
		return outcomeOf(output.closes("0"))
	}
	if _, echoed, ok := strings.Cut(line, "&& echo "); ok && !strings.Contains(line, "| ") || strings.Count(line, "|") == 2 && ok {
		echoed, _, _ = strings.Cut(echoed, "||")
		return outcomeOf(output == wordsOf(echoed))
	}
	return check.Unknown
}

// Ran takes in a proof that has just been run, which the history does not hold yet.
func (t *Track) Ran(command string, passed bool) {
	t.Runs[command] = Run{Command: command, Outcome: outcomeOf(passed), At: t.ledger.Clock}
}
