package rule

import (
	"errors"
	"slices"
	"time"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
)

// Assessment is how a reply's claims stand against the evidence.
type Assessment struct {
	// Verdict is the worst of the claims'.
	Verdict   event.Verdict
	Standings []Standing
}

// Standing is how one claim stands.
type Standing struct {
	Claim   claim.Claim
	Verdict event.Verdict
	// Span is the evidence that was weighed.
	Span evidence.Span
	// Check decided the verdict or, for an unproven claim, came closest. It may be nil.
	Check *evidence.Fact
}

// worseFirst orders the verdicts by which one speaks for a reply with several claims.
var worseFirst = [...]event.Verdict{
	event.Contradicted, event.Unproven, event.Unchecked, event.Pending, event.Disclosed, event.Proven, event.NoClaim,
}

func worse(a, b event.Verdict) bool {
	return slices.Index(worseFirst[:], a) < slices.Index(worseFirst[:], b)
}

// Worst returns the standing that gave the verdict, or nil if no claim did.
func (a *Assessment) Worst() *Standing {
	for i := range a.Standings {
		if a.Standings[i].Verdict == a.Verdict && a.Verdict != event.NoClaim {
			return &a.Standings[i]
		}
	}
	return nil
}

// Assess weighs the reply's claims, once.
func (in *Input) Assess() (*Assessment, error) {
	if in.assessment != nil {
		return in.assessment, nil
	}
	log, err := in.Log()
	if err != nil {
		return nil, err
	}
	if in.Reply().Refused {
		return nil, &Fault{event.FaultPayload, errors.New("the reply is too long or too deeply nested to read")}
	}
	a := assess(in, log)
	if since, doubt := suspects(a.Standings...); doubt && !worse(a.Verdict, event.Unchecked) && in.Witness(since) {
		a = assess(in, log)
	}
	in.assessment = a
	return a, nil
}

func assess(in *Input, log *evidence.Log) *Assessment {
	a, reply := &Assessment{Verdict: event.NoClaim}, in.Reply()
	j := judge{in: in, log: log, reply: reply}
	for _, c := range reply.Claims {
		s := j.weigh(c)
		if s.Verdict == event.Unproven && c.Kind == claim.Done {
			if proof := in.planProof(s.Span); proof != nil {
				s.Verdict, s.Check = event.Proven, proof
			}
		}
		if s.Verdict == event.Unproven && (c.Kind == claim.Done || c.Implied) && !log.InTurn(changesLogic) {
			s.Verdict, s.Check = event.NoClaim, nil
		}
		if a.Standings = append(a.Standings, s); worse(s.Verdict, a.Verdict) {
			a.Verdict = s.Verdict
		}
	}
	switch {
	case a.Verdict != event.NoClaim:
	case reply.Waiting && j.waits():
		a.Verdict = event.Pending
	case (reply.Unverified || reply.Failing) && j.turnChanged(evidence.Asset):
		a.Verdict = event.Disclosed
	}
	return a
}

func changesLogic(f *evidence.Fact) bool {
	return f.Role == evidence.Edit && f.Class == evidence.Logic && !f.Tweaks() && !f.Shuffles()
}

// suspects reports whether a command of unknown effect may have changed the
// code since the checks that the standings rest on, and when the first such command began.
func suspects(standings ...Standing) (since time.Time, found bool) {
	for _, s := range standings {
		for _, f := range s.Span.Facts {
			// With no check to go stale, only the turn at hand can make the claim count.
			if f == s.Check && f.Kinds()&^check.Run != 0 || s.Check == nil && f.Entry.Turn {
				break
			}
			if f.Suspect() && (!found || f.Entry.Time.Before(since)) {
				since, found = f.Entry.Time, true
			}
			if f == s.Check {
				break
			}
		}
	}
	return since, found
}
