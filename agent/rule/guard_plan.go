package rule

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"stopgate/agent/evidence"
	"stopgate/agent/guard"
	"stopgate/agent/policy"
)

// planAtHand returns the plan that a call puts up for approval or has just saved. Its Plan is nil for any other call.
func planAtHand(in *Input, rule string) (guard.Sealed, error) {
	call := in.Entry.Call()
	text := call.Text
	if in.Entry.Kind != evidence.PlanExit && !in.IsPlanFile(call.Path) {
		return guard.Sealed{}, nil
	}
	var err error
	if in.Entry.Kind == evidence.FileWrite {
		text = call.Changes[0].New
	} else if text == "" && call.Path != "" && in.World != nil {
		text, err = in.World.FileText(call.Path)
	}
	if err == nil && text == "" && in.Entry.Kind != evidence.FileWrite {
		err = errors.New("its file is missing or empty")
	}
	var sealed guard.Sealed
	if err == nil {
		sealed, err = guard.ReadPlan(text)
	}
	if err != nil {
		return sealed, unchecked(rule, "the plan", err)
	}
	return sealed, nil
}

func mendLead(in *Input) string {
	switch {
	case in.Entry.Kind == evidence.PlanExit:
		return "Mend all of this in the plan file, then ask for approval again:"
	case in.Planning:
		return "The plan is saved, but leaving plan mode would be refused. Mend all of this first:"
	}
	return "The plan is saved. Mend all of this before you start on it:"
}

func planProofs(in *Input) ([]Finding, error) {
	// Ticking a box in a plan under way is no occasion to go over its proofs again.
	if in.Entry.Kind == evidence.FileEdit && !in.Planning && !slices.ContainsFunc(in.Entry.Call().Changes, func(c evidence.Change) bool {
		return strings.Count(c.New, "`") > 0 && c.New[strings.IndexByte(c.New, '`'):] != c.Old[max(0, strings.IndexByte(c.Old, '`')):]
	}) {
		return nil, nil
	}
	sealed, err := planAtHand(in, policy.PlanProofs)
	if sealed.Plan == nil {
		return nil, err
	}
	return listed(sealed.ProofFaults(), "A proof must fail while its step is not done. "+mendLead(in), "the plan has a proof that proves nothing"), nil
}

func planSeal(in *Input) ([]Finding, error) {
	memory, exit := &in.Memory.Guard, in.Entry.Kind == evidence.PlanExit
	if exit {
		memory.WalkAwayExit = ""
	} else if !in.Planning && (in.Entry.Kind != evidence.FileWrite || !in.Attended || memory.Approved) {
		return nil, nil
	}
	sealed, err := planAtHand(in, policy.PlanSeal)
	if sealed.Plan == nil {
		return nil, err
	}
	faults := sealed.SealFaults()
	choice, err := recordedChoice(in)
	if err != nil && len(faults) == 0 {
		return nil, unchecked(policy.PlanSeal, "whether the user chose to "+string(sealed.Choice()), err)
	} else if fault := sealed.ChoiceFault(choice); fault != "" && err == nil {
		faults = append(faults, fault)
	}
	if exit && choice == guard.WalkAway && sealed.Choice() == choice && (len(faults) == 0 || !in.blocks(policy.PlanSeal)) {
		memory.WalkAwayExit = in.Entry.Call().ID
	}
	return listed(faults, "The plan is not sealed. "+mendLead(in), "the plan is not sealed"), nil
}

// ChoiceFault compares a plan's watch-or-walk-away line with the answer that the session holds, as its exit would.
// An approval spends the answer, so after one there is nothing to compare with.
func (in *Input) ChoiceFault(sealed guard.Sealed) (fault string, compared bool, err error) {
	choice, err := recordedChoice(in)
	if err != nil {
		return "", false, err
	}
	if choice == "" {
		if track, err := in.Plan(); err != nil || track != nil && track.Asked && !track.Ledger().Planning {
			return "", false, err
		}
	}
	return sealed.ChoiceFault(choice), true, nil
}

func recordChoice(in *Input) (Remark, error) {
	if choice, offered := guard.Answered(in.Entry.Call().Questions, in.Entry.Result().Answers); offered {
		in.Memory.Guard.Choice = choice
	}
	return Remark{}, nil
}

// recordedChoice turns to the transcript for an answer that the hook did not see, as in a fork.
// An answer given for a plan that has since been approved is spent.
func recordedChoice(in *Input) (guard.Choice, error) {
	if choice := in.Memory.Guard.Choice; choice != "" {
		return choice, nil
	}
	log, err := in.Log()
	if err != nil {
		return "", err
	}
	for e := range log.Entries() {
		switch {
		case e.Helper || !e.Succeeded():
		case e.Kind == evidence.PlanExit:
			return "", nil
		case e.Kind == evidence.Question:
			if choice, offered := guard.Answered(e.Call().Questions, e.Result().Answers); offered {
				return choice, nil
			}
		}
	}
	return "", nil
}

// approval notes an approved plan, and starts the hand-off if this is the very exit that was sealed for one.
func approval(in *Input) (remark Remark, _ error) {
	if in.Helper != "" {
		return remark, nil
	}
	memory, call, result := &in.Memory.Guard, in.Entry.Call(), in.Entry.Result()
	sealedFor := memory.WalkAwayExit
	memory.Approved, memory.Choice, memory.WalkAwayExit, memory.Handoff = true, "", "", ""
	// The user can edit the plan in the approval dialog.
	if approved, err := guard.ReadPlan(result.Plan); sealedFor == "" || sealedFor != call.ID || !in.speaks(policy.PlanSeal) || err == nil && approved.Choice() == guard.Watch {
		return remark, nil
	}
	memory.Handoff = cmp.Or(result.PlanPath, call.Path)
	remark.Context = "stopgate: the user chose to walk away, so this plan is built in a fresh window, not in this one. " +
		"Your only next action is to run `stopgate plan handoff`. Edit nothing. Then tell the user what it printed, and end your turn."
	return remark, nil
}

func reportHandoff(in *Input) (remark Remark, err error) {
	if in.World != nil {
		remark.Events, err = in.World.HandoffEvent()
	}
	return remark, err
}

func planRequired(in *Input) ([]Finding, error) {
	memory := &in.Memory.Guard
	if memory.Approved {
		return nil, nil
	}
	code := codeWritten(in)
	if code == "" {
		return nil, nil
	}
	if memory.Approved = in.World != nil && in.World.HandedOff(); memory.Approved {
		return nil, nil
	}
	track, err := in.Plan()
	if err != nil {
		return nil, unchecked(policy.PlanRequired, "whether a plan was approved", err)
	}
	if memory.Approved = track != nil && track.Asked; memory.Approved {
		return nil, nil
	}
	how := "Enter plan mode, write the plan and have it approved with ExitPlanMode. Or ask the user to name a plan file to follow."
	if !in.Attended {
		how = "Nobody is here to approve one, so say what you would do and stop. A prompt that names a plan file to follow counts as approval."
	}
	return []Finding{{
		Text:    "This would write code (" + code + "), and no plan has been approved in this session. " + how,
		Summary: "code is being written (" + code + ") with no approved plan",
	}}, nil
}

// codeWritten returns the first source file that a call changes, or the command if that does not show it.
func codeWritten(in *Input) string {
	for _, fact := range in.Calls.FactsOf(in.Entry) {
		// Stashing, restoring and switching move code that is already written.
		moves := strings.HasPrefix(fact.Step.Tool, "git ") && fact.Step.Tool != "git apply"
		if fact.Role == evidence.Edit && fact.Class == evidence.Logic && !moves {
			return cmp.Or(in.Calls.Relative(fact.Path), fact.Step.Tool)
		}
	}
	if call := in.Entry.Call(); in.Entry.Kind == evidence.Tool && guard.ToolWrites(call) {
		for _, file := range guard.ToolPaths(call) {
			if class, outside := in.Calls.Classify(file); class == evidence.Logic && !outside {
				return in.Calls.Relative(file)
			}
		}
	}
	return ""
}
