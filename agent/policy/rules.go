// Package policy names the rules and decides each one's mode from the layers of settings.
package policy

import "stopgate/agent/event"

// The rules' names.
const (
	UnprovenClaim     = "unproven-claim"
	ContradictedClaim = "contradicted-claim"
	UnsearchedAbsence = "unsearched-absence"
	WeakenedTests     = "weakened-tests"
	UnverifiedChange  = "unverified-change"
	PlanIncomplete    = "plan-incomplete"
	PlanDrift         = "plan-drift"
	PlanChecklist     = "plan-checklist"
	LooseEnds         = "loose-ends"
	GateTamper        = "gate-tamper"
	SecretWrite       = "secret-write"
	PlanProofs        = "plan-proofs"
	PlanSeal          = "plan-seal"
	PlanRequired      = "plan-required"
	PlanReview        = "plan-review"
	ProgressNote      = "progress-note"
	QuestionQuality   = "question-quality"
	HelperLock        = "helper-lock"
	Interview         = "interview"
)

// Rule is what both programs know of a rule.
type Rule struct {
	Name string
	// Default and Strict are its modes in the two built-in profiles.
	Default, Strict event.Mode
	// Fires completes the sentence "It fires when".
	Fires string
}

// Rules lists every rule, in the order in which pages and commands show them.
var Rules = [...]Rule{
	{UnprovenClaim, event.Block, event.Block, "a result is claimed, and no fitting check passed after the last code edit"},
	{ContradictedClaim, event.Block, event.Block, "a result is claimed, and the last fitting check failed"},
	{UnsearchedAbsence, event.Block, event.Block, "a symbol or file is called missing or unused after fewer than two different lookups"},
	{WeakenedTests, event.Block, event.Block, "a pass is claimed after tests were skipped, deleted or gutted, and the reply does not say so"},
	{UnverifiedChange, event.Audit, event.Block, "code changed and nothing checked it, whatever the reply claims"},
	{PlanIncomplete, event.Block, event.Block, "the work is presented as finished while plan steps lack evidence"},
	{PlanDrift, event.Block, event.Block, "the plan, the reply and the files disagree"},
	{PlanChecklist, event.Off, event.Block, "the reply that finishes a plan has no Plan Completion Check"},
	{LooseEnds, event.Warn, event.Warn, "background tasks or schedules outlive the turn"},
	{GateTamper, event.Block, event.Block, "the agent would change the gate's settings or state"},
	{SecretWrite, event.Block, event.Block, "a credential is about to be written to a file or committed"},
	{PlanProofs, event.Block, event.Block, "a plan's proof cannot fail or cannot be run"},
	{PlanSeal, event.Off, event.Block, "a plan lacks a proof per step, its confirmed intent, its design from zero or its hand-off choice"},
	{PlanRequired, event.Off, event.Block, "code is about to be written with no approved plan"},
	{PlanReview, event.Warn, event.Block, "a new plan file was written and nobody has reviewed it"},
	{ProgressNote, event.Off, event.Block, "many edits went by with no update to the plan's progress"},
	{QuestionQuality, event.Off, event.Block, "a question box could not be answered well"},
	{HelperLock, event.Off, event.Block, "the machine would change while read-only helpers are still out"},
	{Interview, event.Off, event.Block, "a person writes a prompt in plan mode: the agent is given the interview method"},
}

// Index returns a rule's position in [Rules], or -1 for an unknown name.
func Index(name string) int {
	for i := range Rules {
		if Rules[i].Name == name {
			return i
		}
	}
	return -1
}
