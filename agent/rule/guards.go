package rule

import (
	"fmt"
	"strings"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/guard"
	"stopgate/agent/policy"
	"stopgate/agent/worktree"
)

var (
	beforeCall = []evidence.Event{evidence.PreToolUse}
	afterCall  = []evidence.Event{evidence.PostToolUse}
	// writers are the client's own means of writing a file, and anyWriter adds other tools'.
	writers   = []evidence.Kind{evidence.Command, evidence.FileEdit, evidence.FileWrite}
	anyWriter = []evidence.Kind{evidence.Command, evidence.FileEdit, evidence.FileWrite, evidence.Tool}
	fileTools = []evidence.Kind{evidence.FileEdit, evidence.FileWrite}
	planExit  = []evidence.Kind{evidence.PlanExit}
	questions = []evidence.Kind{evidence.Question}
)

var guardRules = [...]Rule{
	{policy.GateTamper, 1, When{beforeCall, anyWriter}, gateTamper},
	{policy.SecretWrite, 1, When{beforeCall, writers}, secretWrite},
	{policy.PlanProofs, 1, When{beforeCall, planExit}, planProofs},
	{policy.PlanProofs, 1, When{afterCall, fileTools}, planProofs},
	{policy.PlanSeal, 1, When{beforeCall, planExit}, planSeal},
	{policy.PlanSeal, 1, When{afterCall, fileTools}, planSeal},
	{policy.PlanRequired, 1, When{beforeCall, anyWriter}, planRequired},
	{policy.QuestionQuality, 1, When{beforeCall, questions}, questionQuality},
	{policy.HelperLock, 1, When{beforeCall, anyWriter}, helperLock},
	{policy.HelperLock, 1, When{beforeCall, []evidence.Kind{evidence.Delegation}}, helperStart},
}

var guardObservers = [...]Observer{
	{nil, When{Events: []evidence.Event{evidence.SessionStart}}, unregistered},
	{nil, When{Events: []evidence.Event{evidence.Stop, evidence.SessionEnd}}, reportHandoff},
	{[]string{policy.Interview}, When{Events: []evidence.Event{evidence.UserPromptSubmit, evidence.SessionStart}}, interview},
	{[]string{policy.GateTamper}, When{Events: []evidence.Event{evidence.SessionStart, evidence.ConfigChange}}, watchSettings},
	{[]string{policy.GateTamper}, When{Events: []evidence.Event{evidence.Stop, evidence.SessionEnd}}, watchState},
	{[]string{policy.PlanSeal}, When{afterCall, questions}, recordChoice},
	{[]string{policy.PlanSeal, policy.PlanRequired}, When{afterCall, planExit}, approval},
	{[]string{policy.HelperLock}, When{
		Events: []evidence.Event{
			evidence.SubagentStart, evidence.SubagentStop, evidence.StopFailure, evidence.Stop, evidence.Interrupted,
			evidence.SessionStart, evidence.UserPromptSubmit, evidence.PostToolUse,
		},
		Tools: []evidence.Kind{evidence.Delegation, evidence.Report},
	}, trackHelpers},
}

// GuardMemory is what the rules that guard tool calls and planning remember.
type GuardMemory struct {
	// Interviewed says that the agent's context holds the method.
	Interviewed bool `json:"interviewed,omitempty"`
	// Choice is the user's latest answer to a box that offered to watch or to walk away, until a plan is approved.
	Choice guard.Choice `json:"choice,omitempty"`
	// WalkAwayExit is the id of the call whose approval starts a hand-off, and Handoff the path of the plan so approved.
	WalkAwayExit string `json:"walk_away_exit,omitempty"`
	Handoff      string `json:"handoff,omitempty"`
	// Approved says that the session has an approved plan.
	Approved bool `json:"approved,omitempty"`

	// Helpers are the read-only subagents that are out or about to start.
	Helpers []Helper `json:"helpers,omitempty"`

	// Entries counts the gate's entries in the client's settings as last seen, and Disabled says that hooks were off.
	Entries  int  `json:"entries,omitempty"`
	Disabled bool `json:"disabled,omitempty"`
	// Watched says that no call since the last stop or start can have changed the gate.
	Watched bool `json:"watched,omitempty"`
	// Relaxed says that the team has been told of a relaxed config.
	Relaxed bool `json:"relaxed,omitempty"`
}

// GuardWorld is what the rules that guard tool calls and planning ask of the machine.
type GuardWorld interface {
	guard.Disk
	// Gate returns where the gate lives.
	Gate() (*guard.Gate, error)
	// Ignored reports whether git ignores a file.
	Ignored(path string) (bool, error)
	// Pending returns what a commit in a folder would change.
	Pending(dir string, staging worktree.Staging) ([]worktree.Diff, error)
	// HelperActive returns when a subagent last wrote to its record, or the zero time.
	HelperActive(id string) time.Time
	// Unregistered lists the events that a policy needs and that the installed hooks do not get.
	Unregistered(*policy.Policy) []string
	// HandedOff reports whether the session was opened to build an approved plan.
	HandedOff() bool
	// HandoffEvent returns, once, the event that links the session to the one that opened it.
	HandoffEvent() ([]event.Event, error)
}

// unchecked is the error of a guard that could not read what it needed.
func unchecked(rule, what string, err error) error {
	return &Fault{event.FaultGuard, fmt.Errorf("%s did not check %s: %w", rule, what, err)}
}

// maxFaults is more faults than a real plan or box has. It keeps a refusal within what the client passes on whole.
const maxFaults = 80

// listed makes one finding of all the faults, so that one attempt can mend them.
func listed(faults []string, lead, summary string) []Finding {
	if len(faults) == 0 {
		return nil
	}
	summary += ": " + faults[0]
	if len(faults) > 1 {
		summary += fmt.Sprintf(" (and %d more)", len(faults)-1)
	}
	if len(faults) > maxFaults {
		faults = append(faults[:maxFaults], fmt.Sprintf("And %d more of the same kinds.", len(faults)-maxFaults))
	}
	return []Finding{{Text: lead + "\n- " + strings.Join(faults, "\n- "), Summary: summary}}
}

func unregistered(in *Input) (remark Remark, _ error) {
	if in.World == nil || in.Source == "compact" {
		return remark, nil
	}
	if missing := in.World.Unregistered(&in.Policy); len(missing) > 0 {
		whose := "your policy"
		if in.Policy.Version > 0 {
			whose = "the team's policy"
		}
		remark.Message = fmt.Sprintf("stopgate: %s needs hooks that are not registered (%s), so some rules cannot run. Run `stopgate install`.",
			whose, strings.Join(missing, ", "))
	}
	return remark, nil
}

func (in *Input) blocks(rule string) bool { return in.Policy.Mode(rule) == event.Block }
