package rule

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/evidence"
)

// failedKinds returns which part of a failed check failed, as far as its output tells.
func failedKinds(f *evidence.Fact) check.Kind {
	if f.Verdict.FailedKinds != 0 {
		return f.Verdict.FailedKinds
	}
	return f.Kinds()
}

// passedBefore reports whether a task of several checks failed only in another
// part than the one claimed, after its output had shown that part.
func passedBefore(f *evidence.Fact, c claim.Claim) bool {
	own := ownKind(c.Kind)
	return f.Failed() && namesCheck(c.Kind) && f.Verdict.Kinds&own != 0 && failedKinds(f)&own == 0
}

// failedElsewhere reports whether the line that shows a task's failure comes from another kind of check than the one claimed.
func failedElsewhere(f *evidence.Fact, c claim.Claim) bool {
	return failedInLinter(f) && ownKind(c.Kind)&check.Lint == 0
}

// ownsUp reports whether the reply tells of the failure that goes against a claim.
func (j *judge) ownsUp(s Standing) bool {
	c, f := s.Claim, s.Check
	switch {
	case c.AdmitsFailure, c.MentionsFailure, j.reply.Failing && failedElsewhere(f, c), f.Step.Kinds == check.Run && quotes(j.in.Text, f):
		return true
	case f.Step.Kinds == check.Run && !namesCheck(c.Kind) && f.Verdict.Passed > 1: // a score, which the reply gives
		return slices.Contains(strings.FieldsFunc(j.in.Text, func(r rune) bool { return r < '0' || r > '9' }), strconv.Itoa(f.Verdict.Passed))
	}
	// One run passed and another did not, and the reply says that something is amiss.
	return (j.reply.Failing || j.reply.Unverified) && !c.Whole && slices.ContainsFunc(s.Span.Facts, func(pass *evidence.Fact) bool {
		return pass.Passed() && pass.Proves(failedKinds(f)) && pass.Step.Text != f.Step.Text && (!namesCheck(c.Kind) || c.Count > 0 && c.Count == pass.Verdict.Passed)
	})
}

// sparesOwnFiles reports whether a claim is only of the changed files or of new findings, and a linter's or type checker's complaints are of others.
func sparesOwnFiles(s Standing) bool {
	c, f := s.Claim, s.Check
	if c.Kind != claim.Lint && c.Kind != claim.Types || f == nil || s.Span.Edit == nil || !f.Proves(backedBy(c.Kind)) || f.Verdict.Outcome == check.Pending {
		return false
	}
	name := path.Base(s.Span.Edit.Path)
	return !strings.Contains(f.Entry.Result().Output, name) &&
		evidence.ContainsAny(strings.ToLower(c.Text), "new ", "changed", "modified", "touched", " my ", "新增", "修改的", strings.ToLower(name))
}

// failedInLinter reports whether the line that shows a failure is a linter's or a formatter's.
func failedInLinter(f *evidence.Fact) bool {
	return check.Sniff(f.Verdict.Line).FailedKinds == check.Lint
}

// refutes reports whether a failed check goes against a claim, given the checks that passed after it.
func refutes(f *evidence.Fact, c claim.Claim, later []*evidence.Fact) bool {
	failed := failedKinds(f) & ownKind(c.Kind)
	if c.Kind == claim.Tests && failedKinds(f)&check.Build != 0 {
		failed = check.Test // tests that do not compile do not pass
	}
	return failed != 0 && !slices.ContainsFunc(later, func(pass *evidence.Fact) bool {
		if !namesCheck(c.Kind) && failed&check.Test == 0 && pass.Verdict.Passed > 0 {
			return true // the code was then shown to work
		}
		// A runner's failure stands beside another language's pass, when the claim is of all tests.
		return pass.Step.Tool == f.Step.Tool || pass.Proves(failed) && (!c.Whole || f.Verdict.Passed == 0 || !f.OtherLanguage(pass))
	})
}

// beside reports whether the failed check at i, among facts that are newest
// first, says nothing against a pass of the same code.
func beside(facts []*evidence.Fact, i int, c claim.Claim) bool {
	f := facts[i]
	passed := func(kinds check.Kind) bool {
		return slices.ContainsFunc(facts, func(other *evidence.Fact) bool { return other.Passed() && other.Proves(kinds) })
	}
	switch {
	case f.Step.CI: // without a push, it is red for the commit that the local work repairs
		return passed(anyCheck) && !slices.ContainsFunc(facts[i:], func(f *evidence.Fact) bool { return f.Step.Tool == "git push" })
	case f.Step.Kinds == check.Run && !f.Step.Vague: // what the program printed is about its input
		return passed(check.Test)
	case strings.Contains(f.Step.Dir, "/tmp/"): // another version of the code, checked out for comparison
		if slices.ContainsFunc(facts, func(other *evidence.Fact) bool {
			return other.Passed() && other.Proves(f.Step.Kinds) && !strings.Contains(other.Step.Dir, "/tmp/")
		}) {
			return true
		}
	case c.Kind == claim.Build && f.Step.OnlyTypes:
		return passed(check.Build)
	}
	return f.Verdict.Undiagnosed && f.Kinds() != check.Run && passed(failedKinds(f)&^check.Run)
}

func formats(f *evidence.Fact) bool { return f.Step.Role == check.Format && f.Entry.Succeeded() }

func ofFormatting(text string) bool {
	return evidence.ContainsAny(strings.ToLower(text), "format", "fmt", "prettier", "code style", "diff in ", "black", "格式")
}

// reformatted reports whether the check at i failed only for its layout, which a formatter then put right.
func reformatted(facts []*evidence.Fact, i int, c claim.Claim) bool {
	f := facts[i]
	return f.Failed() && failedInLinter(f) && ofFormatting(f.Verdict.Line) &&
		(c.Kind != claim.Tests || f.Verdict.Passed > 0) && slices.ContainsFunc(facts[:i], formats)
}
