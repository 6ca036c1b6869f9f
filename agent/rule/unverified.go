package rule

import (
	"slices"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
)

func unverifiedChange(in *Input) ([]Finding, error) {
	log, err := in.Log()
	if err != nil {
		return nil, err
	}
	s := uncheckedEdit(log)
	// Only a rule that speaks is worth a look at the work tree, or a search for the command to name.
	speaks := in.Policy.Mode(policy.UnverifiedChange) != event.Audit
	if s.Span.Edit == nil && speaks {
		if since, doubt := suspects(s); doubt && in.Witness(since) {
			s = uncheckedEdit(log)
		}
	}
	if s.Span.Edit == nil {
		return nil, nil
	}
	seen := "nothing has checked the code since " + theEdit(s.Span.Edit, log)
	if !speaks {
		return []Finding{{Text: seen}}, nil
	}
	advice, command := adviceFor(s, log)
	return []Finding{{
		Command: command, Summary: seen,
		Text: "Every change must be checked here, and " + seen + ". " + advice + " and report the result.",
	}}, nil
}

// uncheckedEdit finds the last change to the code in the turn at hand, unless a check has been made of it or is under way.
func uncheckedEdit(log *evidence.Log) Standing {
	s := Standing{Claim: claim.Claim{Kind: claim.Done}}
	changed := log.InTurn(func(f *evidence.Fact) bool {
		if s.Span.Facts = append(s.Span.Facts, f); checks(f) {
			s.Check = f
		}
		return s.Check != nil || f.Role == evidence.Edit && f.Class == evidence.Logic
	})
	if changed && s.Check == nil {
		if span := log.Since(evidence.Logic, (*evidence.Fact).Passed); span.Age == 0 && !slices.ContainsFunc(span.Facts, checks) {
			s.Span = span
		}
	}
	return s
}

// checks reports whether a fact is a check with an outcome, now or to come, or may be one.
func checks(f *evidence.Fact) bool {
	return f.Passed() || f.Failed() || f.Verdict.Outcome == check.Pending || f.Role == evidence.Opaque || f.Watches()
}
