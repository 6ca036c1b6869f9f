package rule

import (
	"fmt"
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/plan"
	"stopgate/agent/policy"
)

// maxListed is how many steps a message spells out. The tally has the rest.
const maxListed = 30

// review is a stop held against the plan at hand.
type review struct {
	*plan.Tally
	account *plan.Account
	// due says that the plan is being worked on, and finishing that the reply ends that work.
	due, finishing bool
	// owed holds the open steps that the reply is silent on, and skipped those that it gives up.
	owed, skipped []plan.Row
	// left says that the reply leaves steps for later.
	left bool
}

// review judges the stop, once. It is nil without a plan that the stop could concern.
func (in *Input) review() (*review, error) {
	if in.plans.review != nil || in.Planning || in.dormant() {
		return in.plans.review, nil
	}
	if track, err := in.Plan(); track == nil || track.Cancelled() || !track.InForce() && (track.Finished || !plan.SpeaksOfPlan(in.Text)) {
		return nil, err
	}
	track, err := in.readablePlan()
	if track == nil {
		return nil, err
	}
	reply, account := in.Reply(), track.Read(in.Text)
	r := &review{Tally: track.Tally(in.World, account), account: account}
	r.due = track.InForce() && track.Started || account.Whole && (track.Started || track.InForce() && track.Frozen && !reply.Asks)
	r.finishing = r.due && (account.Whole || endsWork(in, r))
	for i, row := range r.Rows {
		switch stance := account.Stances[i]; {
		case row.State != plan.Open:
		case stance == plan.Skipped:
			r.skipped = append(r.skipped, row)
		case stance == plan.Left, account.Unfinished && stance != plan.Claimed:
			r.left = true
		case !r.Deferred(row) && !r.Declared(row) && !disclosed(row, reply):
			r.owed = append(r.owed, row)
		}
	}
	in.plans.review = r
	return r, err
}

// endsWork reports whether a reply that does not call the whole plan finished still leaves it at that.
func endsWork(in *Input, r *review) bool {
	reply := in.Reply()
	claims := slices.ContainsFunc(reply.Claims, func(c claim.Claim) bool { return c.Kind == claim.Done || c.Kind == claim.Fixed })
	delegated := slices.ContainsFunc(in.Tasks, func(task evidence.Task) bool { return task.Kind == "subagent" })
	switch {
	case strings.TrimSpace(in.Text) == "", reply.Asks, reply.Waiting, delegated, reply.Failing && !claims:
		return false
	case r.account.Partial && r.Track.Prompts > 0 && r.account.BrushOff == "":
		return false // the user is taking the plan a step at a time
	}
	return len(reply.Claims) > 0 || r.account.BrushOff != "" || in.log.InTurn(func(f *evidence.Fact) bool { return f.Role == evidence.Edit })
}

// disclosed reports whether all that a step lacks is a check which the reply says was not made, or fails.
func disclosed(row plan.Row, reply *claim.Reply) bool {
	if len(row.Unchanged) > 0 || len(row.Proofs)+len(row.Step.Checks) == 0 {
		return false
	}
	return reply.Unverified && len(row.Proofs) == 0 || (reply.Unverified || reply.Failing) && !slices.ContainsFunc(row.Proofs, func(proof string) bool {
		return !slices.ContainsFunc(check.Read(proof, "", check.Options{}), func(step check.Step) bool { return step.Role == check.Check })
	})
}

// remedies lists steps, each with what was seen and what would close it.
func remedies(rows []plan.Row) string {
	var out strings.Builder
	for _, row := range rows[:min(len(rows), maxListed)] {
		fmt.Fprintf(&out, "- %s: %s%s%s\n", row.Step.Name(), row.Evidence, plan.Arrow, row.Remedy)
	}
	if len(rows) > maxListed {
		fmt.Fprintf(&out, "- and %d more%s`stopgate plan tally` lists them\n", len(rows)-maxListed, plan.Arrow)
	}
	return out.String()
}

// maxNamed is how many steps fit one line for the developer.
const maxNamed = 6

func stepNames(rows []plan.Row) string {
	var names []string
	for _, row := range rows {
		names = append(names, row.Step.Name())
	}
	return inOneLine(names)
}

func inOneLine(texts []string) string {
	if more := len(texts) - maxNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(texts[:maxNamed], ", "), more)
	}
	return strings.Join(texts, ", ")
}

func planIncomplete(in *Input) (findings []Finding, err error) {
	r, err := in.review()
	if r == nil || !r.due {
		return nil, err
	}
	if r.finishing && len(r.owed) > 0 {
		count := fmt.Sprintf("%d of %d steps open in %s", len(r.owed), len(r.Rows), r.Track.Name())
		text := "You are stopping with " + count + "."
		if r.account.BrushOff != "" {
			text += " " + quote(r.account.BrushOff) + " does not say which."
		}
		finding := Finding{Text: text + "\n" + remedies(r.owed) + plan.Advice, Summary: count + ": " + stepNames(r.owed), Remaining: len(r.owed)}
		if i := slices.IndexFunc(r.owed, func(row plan.Row) bool { return len(row.Proofs) > 0 }); i >= 0 {
			finding.Command = r.owed[i].Proofs[0]
		}
		findings = append(findings, finding)
	}
	if names := stepNames(r.skipped); names != "" && in.Memory.Plan.firstMention("skipped "+names) {
		findings = append(findings, Finding{Note: true, Text: "the agent skipped " + names + ". Whether to drop a step is for you to decide."})
	}
	return findings, err
}

func planChecklist(in *Input) ([]Finding, error) {
	r, err := in.review()
	if r == nil || !r.finishing || r.left && !r.account.Whole && !slices.Contains(r.account.Listed, true) {
		return nil, err
	}
	var missing []plan.Row
	for i, row := range r.Rows {
		if !r.account.Listed[i] && row.Step.Origin == plan.Work && row.State != plan.Waived && row.State != plan.ForPerson && !r.Deferred(row) {
			missing = append(missing, row)
		}
	}
	if missing == nil {
		return nil, err
	}
	lack := `a "` + plan.ChecklistHeading + `" entry for ` + stepNames(missing)
	return []Finding{{
		Summary: "the reply lacks " + lack,
		Text: "Your reply lacks " + lack + ". Reread " + r.Track.Name() + ", then end your reply with that section: one box for each step, " +
			"as `- [x] Step N: title - DONE` or `- [ ] Step N: title - NOT DONE: reason`.",
	}}, err
}

// keepCount reports the tally to the team and to the project's next session, and tells the developer what is theirs to do.
func keepCount(in *Input) (remark Remark, err error) {
	memory := &in.Memory.Plan
	if memory.Crumb && in.World != nil {
		memory.Crumb = in.World.Recall(func(project *ProjectMemory) { project.recovered(in.Session) }) != nil
	}
	defer in.keepLedger()
	r, err := in.review()
	if r == nil {
		if track := in.plans.ledger.Current(); track != nil && track.Cancelled() && in.World != nil && memory.firstMention("cancelled "+planID(track)) {
			err = stateFault(in.World.Recall(func(project *ProjectMemory) { project.forget(planID(track)) }))
		}
		return remark, err
	}
	for i, row := range r.Rows {
		if stance := r.account.Stances[i]; r.due && row.State == plan.Open && stance == plan.Skipped {
			r.Track.Mark(row.Step, plan.Declared)
		} else if r.due && row.State == plan.Done && (stance == plan.Mentioned || stance == plan.Claimed) {
			r.Track.Mark(row.Step, plan.Reported)
		}
	}
	r.Track.Finished = r.due && !slices.ContainsFunc(r.In(plan.Open), func(row plan.Row) bool { return !r.Declared(row) })
	names := stepNames(r.In(plan.ForPerson))
	if names != "" && r.finishing && len(r.owed) == 0 && !r.left && in.speaks(policy.PlanIncomplete) && memory.firstMention("manual "+names) {
		remark.Message = "stopgate: left for you to do in " + r.Track.Name() + ": " + names
	}
	remark.Events, err = report(in, r.Tally)
	return remark, err
}

// report notes a tally that has changed in the project's memory, and returns it as an event.
func report(in *Input, tally *plan.Tally) ([]event.Event, error) {
	counts := event.Plan{ID: planID(tally.Track), Steps: len(tally.Rows)}
	states := ""
	for _, row := range tally.Rows {
		switch states += string(row.State); {
		case row.State == plan.Done:
			counts.Proved++
		case row.State == plan.ForPerson:
			counts.Manual++
		case row.State == plan.Waived || row.State == plan.Elective || tally.Declared(row):
			counts.Dropped++
		case row.State == plan.Open:
			counts.Open++
		}
	}
	id := event.HashID(fmt.Sprint(counts, states))[:toldBytes]
	if in.Memory.Plan.Counted == id {
		return nil, nil
	}
	in.Memory.Plan.Counted = id
	var err error
	if in.World != nil {
		err = in.World.Recall(func(project *ProjectMemory) { project.note(tally, in.Session, in.Now) })
	}
	return []event.Event{{Type: event.TypePlan, Plan: &counts}}, stateFault(err)
}

// planID is the same for a plan in every session that works on it.
func planID(track *plan.Track) string {
	text := track.Plan().Title
	for i := range track.Plan().Steps[:min(2, len(track.Plan().Steps))] {
		text += "\n" + track.Plan().Steps[i].Key()
	}
	return event.HashID(track.Root() + "\n" + text)
}

// planProof returns a proof's run from a span, if the user's plan says how its work is proved and all its proofs stand. That backs a plain "done".
func (in *Input) planProof(span evidence.Span) *evidence.Fact {
	r, _ := in.review() // Its faults are for the plan rules to report.
	if r == nil || !r.Track.Asked || !r.Track.InForce() || slices.ContainsFunc(r.Rows, func(row plan.Row) bool { return len(row.Proofs) > 0 }) {
		return nil
	}
	for _, f := range span.Facts {
		if f.Step.Text != "" && slices.ContainsFunc(r.Track.Plan().Proofs, func(p plan.Proof) bool { return p.Runnable() && strings.Contains(p.Command, f.Step.Text) }) {
			return f
		}
	}
	return nil
}

// dormant reports whether the session's plans are all behind it and nothing since has brought one up, which a stop can tell without the ledger.
func (in *Input) dormant() bool {
	memory := &in.Memory.Plan
	log, err := in.Log()
	if memory.Dormant == 0 || in.plans.ledger != nil || err != nil || plan.SpeaksOfPlan(in.Text) {
		return false
	}
	for e := range log.Entries() {
		if !e.Helper && e.Offset < memory.Dormant {
			break
		} else if e.Kind == evidence.Prompt && plan.SpeaksOfPlan(e.Call().Text) {
			return false
		}
	}
	if _, found := plan.FirstArrival(log, planSource{in.World}, memory.Dormant); found {
		return false
	}
	memory.Dormant = log.Offset()
	return true
}
