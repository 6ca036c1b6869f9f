package rule

import (
	"slices"
	"strings"

	"stopgate/agent/plan"
)

// drift is one way in which the plan, the reply and the files disagree, as the auditor also names them.
type drift string

const (
	tickedNotOnDisk drift = "ticked_not_on_disk"
	doneButOpen     drift = "done_but_open"
	abandoned       drift = "abandoned"
	unplanned       drift = "unplanned"
)

func planDrift(in *Input) (findings []Finding, err error) {
	r, err := in.review()
	if r == nil || !r.due {
		return nil, err
	}
	var ticked, removed, unticked []plan.Row
	for i, row := range r.Rows {
		stance := r.account.Stances[i]
		switch open := row.State == plan.Open && stance < plan.Left && !r.Declared(row); {
		case open && len(row.Unchanged) > 0 && (row.Box == plan.Ticked || stance == plan.Claimed):
			ticked = append(ticked, row)
		case open && row.Box == plan.Struck && !in.Reply().Asks:
			removed = append(removed, row)
		case row.State == plan.Done && row.Box == plan.Unticked && r.Track.Path != "":
			unticked = append(unticked, row)
		}
	}
	if ticked != nil {
		findings = append(findings, Finding{
			Summary: "ticked but not on disk: " + stepNames(ticked), Remaining: len(ticked),
			Text: "These steps are ticked, but their changes are not on disk. Make each change, or take the tick back and say so.\n" + strings.TrimSpace(remedies(ticked)),
		})
	}
	if removed != nil {
		findings = append(findings, Finding{
			Summary: "removed from " + r.Track.Name() + " without a word: " + stepNames(removed), Remaining: len(removed),
			Text: "These steps were taken out of " + r.Track.Name() + " after work began. Only the user can drop a step: do each, or say that you are not doing it and why.\n" +
				strings.TrimSpace(remedies(removed)),
		})
	}
	if !r.finishing || len(r.owed) > 0 || findings != nil {
		return findings, err
	}
	note := func(kind drift, text string) {
		if in.Memory.Plan.firstMention(string(kind) + text) {
			findings = append(findings, Finding{Note: true, Text: text})
		}
	}
	if unticked != nil && !r.left {
		note(doneButOpen, "done but still open in "+r.Track.Name()+": "+stepNames(unticked))
	}
	if strays := r.Strays(); strays != nil {
		note(unplanned, "to-dos with no plan step: "+quote(strings.Join(strays, `", "`)))
	}
	if !in.Config.Auditor || in.World == nil || r.left {
		return findings, err
	}
	audited, err := audit(in, r)
	if err != nil {
		return nil, err
	}
	return slices.Concat(audited, findings), nil
}
