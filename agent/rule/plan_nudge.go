package rule

import (
	"fmt"
	"path"
	"strings"

	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/plan"
	"stopgate/agent/policy"
)

// counting is how the agent is told that completion is counted.
const counting = "A step with a proof is done when that command has run as written and passed after your last code edit. " +
	"A step without one is done when the files it names have changed; any other must be accounted for in your reply. " +
	"`stopgate plan tally` shows what is open, and `stopgate plan verify` runs the open proofs. If you leave a step undone, say which and why."

// explainCounting tells the agent, when its plan is approved, how it will be held to it.
func explainCounting(in *Input) (Remark, error) {
	if in.Helper != "" || !in.speaks(followThrough...) {
		return Remark{}, nil
	}
	return Remark{Context: "stopgate counts this plan's steps in code when you stop. " + counting + in.checklistRule()}, nil
}

func (in *Input) checklistRule() string {
	if !in.speaks(policy.PlanChecklist) {
		return ""
	}
	return ` End your last reply with a "` + plan.ChecklistHeading + `" section: a box for each step, DONE or NOT DONE with a reason.`
}

// newPlanFile returns the path of the plan that the call has just created for a person to review, or "".
func newPlanFile(in *Input) string {
	if in.Planning || !in.Attended || in.Helper != "" {
		return ""
	}
	call := in.Entry.Call()
	if !in.IsPlanFile(call.Path) || !in.Entry.Result().Created {
		return ""
	}
	return in.Calls.Relative(call.Path)
}

func reviewRequest(file string) string {
	return "Nobody has reviewed the plan in " + file + ". Stop before you build it, summarise it for the user, and offer four choices: " +
		"build it in a fresh session, get a briefing on it, start here, or revise it."
}

func planReview(in *Input) ([]Finding, error) {
	file := newPlanFile(in)
	if file == "" {
		return nil, nil
	}
	return []Finding{{Text: reviewRequest(file), Summary: "a new plan, " + file + ", is waiting for your review"}}, nil
}

// suggestReview gives the agent as advice what plan-review gives as an order when it blocks.
func suggestReview(in *Input) (Remark, error) {
	if file := newPlanFile(in); file != "" && in.Policy.Mode(policy.PlanReview) == event.Warn {
		return Remark{Context: "stopgate[" + policy.PlanReview + "]: " + reviewRequest(file) + " If the user has already told you to build it, carry on."}, nil
	}
	return Remark{}, nil
}

func progressNote(in *Input) ([]Finding, error) {
	memory, file := &in.Memory.Plan, in.Entry.Call().Path
	if in.Helper != "" || in.Planning {
		return nil, nil
	}
	if strings.EqualFold(path.Base(file), scratchpad) || in.IsPlanFile(file) {
		memory.Edits = 0
		return nil, nil
	}
	if memory.Edits++; memory.Edits < in.Config.ProgressEdits {
		return nil, nil
	}
	memory.Edits = 0
	track, err := in.Plan()
	if track == nil || !track.InForce() {
		return nil, err
	}
	where := "run `stopgate plan tally` and say which steps are done and which is next"
	if track.Path != "" {
		where = "tick the finished steps in " + track.Name() + ", and put what you tried and gave up under \"Dead Ends\" in " + scratchpad + " beside it"
	}
	count := fmt.Sprintf("%d edits went by with no note of the plan's progress", in.Config.ProgressEdits)
	return []Finding{{Summary: count, Text: "Checkpoint: " + count + ". Your edit stands. Now " + where + ", then carry on."}}, err
}

func looseEnds(in *Input) ([]Finding, error) {
	var tasks []string
	fresh := false
	for _, task := range in.Tasks {
		fresh = in.Memory.Plan.firstMention("task "+task.Kind+task.ID) || fresh
		tasks = append(tasks, taskName(task))
	}
	if !fresh {
		return nil, nil
	}
	text := "still going after this turn: " + inOneLine(tasks) + "."
	// The plan is context here, and its faults are for the plan rules to report.
	if tally, _ := in.Tally(); tally != nil && !tally.Track.Cancelled() && len(tally.In(plan.Open)) > 0 {
		text += fmt.Sprintf(" Open in %s: %s.", tally.Track.Name(), counted(len(tally.In(plan.Open)), "step"))
	}
	if in.World != nil && in.speaks(policy.LooseEnds) {
		if files, _ := in.World.Unsaved(); files > 0 {
			text += " Uncommitted: " + counted(files, "file") + "."
		}
	}
	return []Finding{{Note: true, Text: text}}, nil
}

func taskName(task evidence.Task) string {
	if task.Description == "" {
		return shorten(task.Kind + " " + task.ID)
	}
	return shorten(task.Kind) + " " + quote(task.Description)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
