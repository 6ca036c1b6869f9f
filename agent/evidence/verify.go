package evidence

import (
	"strconv"
	"strings"

	"stopgate/agent/check"
)

// The lines in which "stopgate plan verify" reports a proof. It indents what the proofs print, so they cannot forge one.
const (
	proofPassed = "PROOF PASSED: "
	proofFailed = "PROOF FAILED: "
)

// ProofLine returns the line that reports how a proof ended.
func ProofLine(command string, passed bool) string {
	if strings.ContainsAny(command, "\r\n") || strings.HasPrefix(command, `"`) {
		command = strconv.Quote(command)
	}
	if passed {
		return proofPassed + command
	}
	return proofFailed + command
}

// proofReport is one such line, read back.
type proofReport struct {
	command string
	passed  bool
}

func proofReports(output string) (reports []proofReport) {
	for line := range strings.Lines(output) {
		command, passed := strings.CutPrefix(line, proofPassed)
		if !passed {
			var failed bool
			if command, failed = strings.CutPrefix(line, proofFailed); !failed {
				continue
			}
		}
		command = strings.TrimRight(command, "\r\n")
		if unquoted, err := strconv.Unquote(command); err == nil && command[0] == '"' {
			command = unquoted
		}
		reports = append(reports, proofReport{command, passed})
	}
	return reports
}

func verifies(step check.Step) bool {
	return step.Role == check.Check && strings.HasPrefix(step.Tool, "stopgate")
}

// Verified returns whether each proof passed that an entry's "stopgate plan verify" ran.
func (l *Log) Verified(e *Entry) map[string]bool {
	verified := map[string]bool{}
	for _, f := range l.FactsOf(e) {
		if f.proof != "" {
			verified[f.proof] = f.Verdict.Outcome == check.Passed
		}
	}
	return verified
}

// proofFacts stands the proofs that "stopgate plan verify" ran in its place, so that a grep backs no claim about tests.
func (l *Log) proofFacts(e *Entry) (facts []*Fact) {
	for _, report := range proofReports(e.Result().Output) {
		verdict := check.Verdict{Outcome: check.Failed, Line: ProofLine(report.command, report.passed)}
		if report.passed {
			verdict.Outcome = check.Passed
		}
		facts = append(facts, &Fact{Role: Lookup, Entry: e, Step: check.Step{Role: check.Lookup, Text: report.command}, Verdict: verdict, proof: report.command})
		for _, step := range check.Read(report.command, e.Call().Dir, check.Options{Checks: l.checks}) {
			if step.Role == check.Check {
				if verdict.Kinds = step.Kinds; !report.passed {
					verdict.FailedKinds = step.Kinds
				}
				facts = append(facts, &Fact{Role: Check, Entry: e, Step: step, Verdict: verdict})
			}
		}
	}
	return facts
}
