package rule

import (
	"slices"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
)

var atStop = When{Events: []evidence.Event{evidence.Stop}}

var claimRules = [...]Rule{
	{Name: policy.ContradictedClaim, Version: 1, On: atStop, Run: contradictedClaim},
	{Name: policy.UnprovenClaim, Version: 1, On: atStop, Run: unprovenClaim},
	{Name: policy.UnsearchedAbsence, Version: 1, On: atStop, Run: unsearchedAbsence},
	{Name: policy.WeakenedTests, Version: 1, On: atStop, Run: weakenedTests},
	{Name: policy.UnverifiedChange, Version: 1, On: atStop, Run: unverifiedChange},
}

// firstStanding returns the first claim that a rule objects to, or nil.
func firstStanding(in *Input, objects func(Standing) bool) (*Standing, error) {
	a, err := in.Assess()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(a.Standings, objects); i >= 0 {
		return &a.Standings[i], nil
	}
	return nil, nil
}

// objection quotes a claim, says what was seen instead, and names the remedy.
func objection(c claim.Claim, seen, remedy, command string) Finding {
	said := " wrote " + quote(c.Text) + ", but " + seen
	return Finding{Claim: c.Text, Command: command, Text: "You" + said + ". " + remedy, Summary: "the agent" + said}
}

func contradictedClaim(in *Input) ([]Finding, error) {
	s, err := firstStanding(in, func(s Standing) bool { return s.Verdict == event.Contradicted })
	if s == nil {
		return nil, err
	}
	return []Finding{objection(s.Claim, theFailure(s.Check), "Fix the cause and run it again, or say plainly what still fails.", s.Check.Step.Text)}, nil
}

// unprovenClaim gives one finding for each check that is missing, so that the block can be obeyed in one go.
func unprovenClaim(in *Input) (findings []Finding, err error) {
	a, err := in.Assess()
	if err != nil {
		return nil, err
	}
	unproven := func(s Standing) bool { return s.Verdict == event.Unproven && s.Claim.Kind != claim.Absent }
	// Whichever check is asked for by name will also back "fixed" and "done".
	named := slices.ContainsFunc(a.Standings, func(s Standing) bool { return unproven(s) && namesCheck(s.Claim.Kind) })
	var asked []check.Kind
	for _, s := range a.Standings {
		want := backedBy(s.Claim.Kind)
		if !unproven(s) || named && want == anyCheck || slices.Contains(asked, want) {
			continue
		}
		asked = append(asked, want)
		advice, command := adviceFor(s, in.log)
		remedy := advice + " and report the result, or say plainly that this is not verified."
		findings = append(findings, objection(s.Claim, whatWasSeen(s, in.log), remedy, command))
	}
	return findings, nil
}
