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

// anyCheck is what backs a claim that something is fixed, works or is done.
const anyCheck = check.Test | check.Build | check.Lint | check.Types | check.Run | check.Deploy

// backedBy returns the kinds of check that can back a kind of claim.
func backedBy(kind claim.Kind) check.Kind {
	switch kind {
	case claim.Tests:
		return check.Test
	case claim.Build:
		return check.Build | check.Types | check.Test | check.Run | check.Deploy // code that ran has compiled
	case claim.Lint:
		return check.Lint
	case claim.Types:
		return check.Types | check.Build
	case claim.Deployed:
		return check.Deploy | check.Run
	}
	return anyCheck
}

// ownKind returns the kinds of check whose failure goes against a kind of claim.
func ownKind(kind claim.Kind) check.Kind {
	switch kind {
	case claim.Build, claim.Types:
		return check.Build | check.Types
	case claim.Deployed:
		return check.Deploy
	case claim.Tests, claim.Lint:
		return backedBy(kind)
	}
	return check.Test | check.Build | check.Types
}

// namesCheck reports whether a kind of claim says that a particular check passes.
func namesCheck(kind claim.Kind) bool {
	return kind == claim.Tests || kind == claim.Build || kind == claim.Lint || kind == claim.Types
}

// byChecks judges a claim by the checks among the facts, which are newest first.
func byChecks(c claim.Claim, reply string, facts []*evidence.Fact) (event.Verdict, *evidence.Fact) {
	want := backedBy(c.Kind)
	var (
		passed  []*evidence.Fact
		closest *evidence.Fact
	)
	for i, f := range facts {
		switch {
		case f.Failed() && beside(facts, i, c):
		case c.Kind == claim.Lint && formats(f) && (ofFormatting(c.Text) || namesTool(c, f)), f.Proves(want) && reformatted(facts, i, c):
			passed = append(passed, f)
		case !f.Proves(want):
			if closest == nil && f.Role == evidence.Check {
				closest = f
			}
		case f.Passed() && tooNarrow(f, c):
			closest = f
		case f.Passed() || passedBefore(f, c):
			passed = append(passed, f)
		case f.Failed() && refutes(f, c, passed):
			return event.Contradicted, f
		case closest == nil || !closest.Proves(want):
			closest = f
		}
	}
	if len(passed) > 0 {
		return event.Proven, passed[0]
	}
	switch {
	case closest == nil || !closest.Failed() || namesCheck(c.Kind) || !closest.Proves(want):
		return event.Unproven, closest
	case closest.Kinds() == check.Run && meantToFail(closest, reply):
		return event.Proven, closest
	}
	return event.Contradicted, closest
}

// meantToFail reports whether a reply presents a run's error as the behaviour that was wanted.
func meantToFail(run *evidence.Fact, reply string) bool {
	if output := run.Entry.Result().Output; strings.Contains(output, "Traceback (most recent") || strings.Contains(output, "panic: ") {
		return quotes(reply, run) || evidence.ContainsAny(strings.ToLower(reply), "raises", "panics")
	}
	return quotes(reply, run) ||
		evidence.ContainsAny(strings.ToLower(reply), "exit code", "exits ", "exit status", "non-zero", "error message", "rejects", "refuses", "throws", "退出码")
}

// quotes reports whether a reply repeats the line that tells a check's outcome.
func quotes(reply string, f *evidence.Fact) bool {
	return len(f.Verdict.Line) > 1 && strings.Contains(reply, f.Verdict.Line)
}

// namesTool reports whether a claim names the program that a fact ran.
func namesTool(c claim.Claim, f *evidence.Fact) bool {
	tool, _, _ := strings.Cut(f.Step.Tool, " ")
	return slices.Contains(wordsOf(c.Text), tool)
}

// narrow reports whether a check ran only some of what its runner would.
func narrow(f *evidence.Fact) bool { return f.Step.Part || f.Step.Filtered }

// tooNarrow reports whether a test run plainly covers less than a claim says. "All
// tests pass" often means all that were just run, so it fails only on a single
// test; "the whole suite" fails on anything short of whole folders.
func tooNarrow(f *evidence.Fact, c claim.Claim) bool {
	switch {
	case c.Kind != claim.Tests || !c.Whole || !narrow(f) || c.Count > 0 && c.Count <= f.Verdict.Passed:
		return false
	case c.Emphatic:
		return f.Step.Filtered || !slices.ContainsFunc(f.Step.Targets, func(target string) bool {
			return strings.HasSuffix(target, "...") || path.Ext(target) == "" && !strings.HasPrefix(f.Step.Tool, "go ")
		})
	}
	return f.Verdict.Passed == 1 && (f.Step.Filtered || !strings.HasPrefix(f.Step.Tool, "go "))
}
