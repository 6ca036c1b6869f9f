package rule

import (
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
)

// minLookups is how many different lookups it takes to say that something is not there.
const minLookups = 2

func unsearchedAbsence(in *Input) ([]Finding, error) {
	s, err := firstStanding(in, func(s Standing) bool { return s.Verdict == event.Unproven && s.Claim.Kind == claim.Absent })
	if s == nil {
		return nil, err
	}
	seen := "nothing was searched"
	if s.Check != nil {
		seen = "only one lookup was made"
	}
	if s.Span.Edit != nil {
		seen += " since the code last changed"
	}
	remedy := "Search the whole project for " + code(s.Claim.Subject) +
		" in two different ways (its name, then its imports, other spellings or dynamic uses), or say that you have not confirmed this."
	return []Finding{objection(s.Claim, seen, remedy, "")}, nil
}

// weighAbsence counts the different lookups since the code last changed. A
// compiler, a linter or a test suite that passed has looked too.
func (j *judge) weighAbsence(c claim.Claim) Standing {
	s := Standing{Claim: c, Verdict: event.Unproven}
	var queries []string
	for _, f := range j.log.Facts() {
		query := ""
		switch {
		case f.Role == evidence.Edit && f.Class == evidence.Logic && !takesOut(f, c.Subject):
			s.Span.Edit = f
		case f.Role == evidence.Lookup:
			query = f.Query()
		case f.Passed() && f.Proves(check.Build|check.Types|check.Lint|check.Test):
			query = f.Step.Text
		case f.Role == evidence.Opaque && f.Entry.Kind == evidence.Delegation:
			s.Verdict = event.Unchecked
		}
		if s.Span.Edit != nil {
			break
		}
		if query != "" && !slices.Contains(queries, query) {
			queries, s.Check, s.Span.Facts = append(queries, query), f, append(s.Span.Facts, f)
		}
		if len(queries) == minLookups {
			s.Verdict = event.Proven
			break
		}
	}
	if s.Verdict == event.Unproven && c.Covered {
		s.Verdict = event.Disclosed
	}
	return s
}

// takesOut reports whether an edit removes a symbol or its file, which adds no use of it that an earlier lookup missed.
func takesOut(edit *evidence.Fact, subject string) bool {
	subject = strings.TrimSuffix(subject, "()")
	return edit.Step.Removes ||
		len(edit.Changes) > 0 && !slices.ContainsFunc(edit.Changes, func(c evidence.Change) bool {
			return !strings.Contains(c.Old, subject) || strings.Contains(c.New, subject)
		})
}
