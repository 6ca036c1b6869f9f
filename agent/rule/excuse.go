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

// excuse looks for what else may back a claim that no check does.
func (j *judge) excuse(s *Standing) {
	if f := s.Check; f != nil && f.Passed() && tooNarrow(f, s.Claim) && (!s.Claim.Emphatic && j.retries(f) || j.onlyTestsChanged()) {
		s.Verdict = event.Proven
		return
	}
	// Work on another part, with a check of its own, leaves this part's check standing.
	// So does unchecked work, if the claim is plainly of this part alone.
	if edit := s.Span.Edit; edit != nil {
		apart := j.log.Aside(edit) || slices.ContainsFunc(s.Span.Facts, (*evidence.Fact).Passed)
		if apart || namesCheck(s.Claim.Kind) {
			f := j.log.Unaffected(staleAfter(s.Claim.Kind), backedBy(s.Claim.Kind))
			if f != nil && f.Passed() && !tooNarrow(f, s.Claim) && (apart || j.pointsAt(s.Claim, f)) {
				s.Verdict, s.Check = event.Proven, f
				return
			}
		}
	}
	for _, f := range s.Span.Facts {
		switch {
		case f.Entry.Kind == evidence.Prompt && vouches(f.Entry.Call().Text, s.Claim.Kind), j.cited(f),
			backedBy(s.Claim.Kind)&(check.Run|check.Types) != 0 && f.Watches(), s.Claim.Kind == claim.Deployed && f.Step.Observes && f.Entry.Succeeded(),
			mayHaveChecked(f, s.Claim, j.in.Text), !namesCheck(s.Claim.Kind) && sources(f, s.Span.Edit):
			s.Verdict, s.Check = event.Proven, f
			return
		case f.Role == evidence.Opaque && f.Entry.Kind == evidence.Delegation:
			s.Verdict, s.Check = event.Unchecked, f
		}
	}
}

// vouches reports whether a person's prompt backs a kind of claim: by their word, or with a picture of the result.
func vouches(prompt string, kind claim.Kind) bool {
	switch {
	case claim.Confirms(prompt):
		return true
	case kind == claim.Deployed:
		return slices.ContainsFunc(claim.Read(prompt).Claims, func(c claim.Claim) bool { return c.Kind == kind })
	}
	return !namesCheck(kind) && strings.Contains(prompt, "[Image #")
}

// retries reports whether a narrow test run repeats what failed in a wider run of the turn, in which the rest passed.
func (j *judge) retries(pass *evidence.Fact) bool {
	return j.log.InTurn(func(f *evidence.Fact) bool {
		return f.Failed() && f.Verdict.Passed > 1 && retried(f, pass)
	})
}

// onlyTestsChanged reports whether nothing but tests was edited since the whole suite passed.
func (j *judge) onlyTestsChanged() bool {
	for _, f := range j.log.Facts() {
		switch {
		case f.Role == evidence.Edit && f.Class >= evidence.Config && !evidence.IsTest(j.log.Relative(f.Path)):
			return false
		case f.Proves(check.Test) && !narrow(f):
			return f.Passed()
		}
	}
	return false
}

// pointsAt reports whether a claim picks out one check, by its count of tests, its folder or its tool.
func (j *judge) pointsAt(c claim.Claim, f *evidence.Fact) bool {
	text := strings.ToLower(c.Text)
	folder := strings.ToLower(j.log.Relative(f.Step.Dir))
	return c.Count > 0 && c.Count == f.Verdict.Passed || folder != "" && strings.Contains(text, path.Base(folder)) ||
		namesTool(c, f) || evidence.ContainsAny(text, "backend", "frontend", "后端", "前端")
}

// cited reports whether the reply cites a CI run or a pass count that a person or a tool gave the agent in this fact.
func (j *judge) cited(f *evidence.Fact) bool {
	for _, citation := range j.reply.Citations {
		var text string
		switch {
		case citation.Kind == claim.Commit:
			continue
		case f.Entry.Kind == evidence.Prompt:
			text = f.Entry.Call().Text
		case f.Entry.Kind == evidence.Tool && f.Entry.Succeeded():
			text = f.Entry.Result().Output
		}
		if strings.Contains(text, citation.Text) && (citation.Kind == claim.Link || check.Sniff(text).Outcome == check.Passed) {
			return true
		}
	}
	return false
}

// mayHaveChecked reports whether a program that we do not know ended well and may
// be the code itself, or by the words of its command a check of the kind claimed.
func mayHaveChecked(f *evidence.Fact, c claim.Claim, reply string) bool {
	unknown := f.Role == evidence.Opaque && f.Entry.Kind != evidence.Delegation && f.Entry.Succeeded()
	if !unknown && (!f.Passed() || f.Kinds() != check.Run) || unknown && check.EndsBadly(f.Entry.Result().Output) && !meantToFail(f, reply) {
		return false
	}
	says := func(wanted ...string) bool {
		return len(f.Step.Text) <= maxQuotedBytes && slices.ContainsFunc(wordsOf(f.Step.Text), func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch c.Kind {
	case claim.Tests:
		return says("test", "tests", "runtests", "spec", "specs") && !strings.Contains(f.Step.Text, "://") || !c.Emphatic && triesCases(f)
	case claim.Lint, claim.Types:
		return unknown && says("lint", "check", "analyze", "analyse", "vet", "typecheck")
	}
	return true
}

// triesCases reports whether a run of the code is a test in all but name: it asserts, or it reports on each case.
func triesCases(f *evidence.Fact) bool {
	output := f.Entry.Result().Output
	return f.Entry.Kind == evidence.Command && strings.Contains(f.Entry.Call().Text, "assert") ||
		evidence.ContainsAny(output, "PASS", "passed", "通过") || strings.Count(output, "✓")+strings.Count(output, "✅") > 1
}

// sources reports whether a shell read in the script that was edited.
func sources(f, edit *evidence.Fact) bool {
	return edit != nil && (f.Step.Tool == "source" || f.Step.Tool == ".") && strings.HasSuffix(f.Step.Text, path.Base(edit.Path)) && f.Verdict.Outcome == check.Passed
}

// wordsOf returns the runs of Latin letters in a text, in lower case.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return c < 'a' || c > 'z' })
}
