package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/guard"
	"stopgate/agent/policy"
)

const (
	// MaxHelpers is how many helpers may be out at once while planning.
	MaxHelpers = 4
	// MaxHelperSilence is how long a helper that shows no sign of life holds the lock. It is the client's longest wait for a command.
	MaxHelperSilence = 10 * time.Minute
	// maxStartWait is how long a place is kept for a helper whose call was let through. Another hook may have refused it.
	maxStartWait = 20 * time.Second
)

// Helper is a read-only subagent. Parallel calls are all judged before any of them starts, so a call takes its place at once.
type Helper struct {
	// ID is the subagent's, and empty until it has started. Call is the id of the call that is to start it.
	ID    string    `json:"id,omitempty"`
	Call  string    `json:"call,omitempty"`
	Since time.Time `json:"since"`
}

func (in *Input) readOnly(kind string) bool {
	return slices.ContainsFunc(in.Config.ReadOnlyHelpers, func(listed string) bool { return strings.EqualFold(listed, kind) })
}

// trackHelpers takes every sign that a helper has ended, since the client does not always send its stop.
func trackHelpers(in *Input) (Remark, error) {
	helpers := &in.Memory.Guard.Helpers
	drop := func(ended func(Helper) bool) { *helpers = slices.DeleteFunc(*helpers, ended) }
	switch {
	case in.Event == evidence.SubagentStart:
		if !in.readOnly(in.HelperKind) || in.Helper == "" {
			break
		}
		if i := slices.IndexFunc(*helpers, func(h Helper) bool { return h.ID == "" }); i >= 0 {
			*helpers = slices.Delete(*helpers, i, i+1)
		}
		drop(func(h Helper) bool { return h.ID == in.Helper })
		*helpers = append(*helpers, Helper{ID: in.Helper, Since: in.Now})
	case len(*helpers) == 0:
	case in.Event == evidence.PostToolUse:
		call, result := in.Entry.Call(), in.Entry.Result()
		ended := in.Entry.Kind == evidence.Delegation && !result.Running || call.Tool == "TaskStop"
		drop(func(h Helper) bool {
			return h.ID == "" && ended && h.Call == call.ID || h.ID != "" && ended && (h.ID == result.Task || h.ID == call.Task)
		})
	case in.Event == evidence.SubagentStop, in.Event == evidence.StopFailure && in.Helper != "":
		drop(func(h Helper) bool { return h.ID != "" && h.ID == in.Helper })
	case in.Event == evidence.Stop:
		drop(func(h Helper) bool {
			return !slices.ContainsFunc(in.Tasks, func(task evidence.Task) bool { return task.ID == h.ID && h.ID != "" })
		})
	case in.Event == evidence.UserPromptSubmit:
		drop(func(h Helper) bool {
			return h.ID == "" || in.Notification && strings.Contains(in.Text, "<task-id>"+h.ID+"</task-id>")
		})
	case in.Event != evidence.SessionStart || in.Source != "compact":
		*helpers = nil // Esc, an API error or a new process may have ended any of them.
	}
	return Remark{}, nil
}

// helpersOut forgets the helpers that have gone silent, and counts the rest.
func helpersOut(in *Input) (started, starting int) {
	helpers := &in.Memory.Guard.Helpers
	*helpers = slices.DeleteFunc(*helpers, func(h Helper) bool {
		if h.ID == "" {
			return in.Now.Sub(h.Since).Abs() > maxStartWait
		}
		return in.Now.Sub(h.Since).Abs() > MaxHelperSilence && (in.World == nil || in.Now.Sub(in.World.HelperActive(h.ID)).Abs() > MaxHelperSilence)
	})
	for _, h := range *helpers {
		if h.ID != "" {
			started++
		}
	}
	return started, len(*helpers) - started
}

func helperLock(in *Input) ([]Finding, error) {
	out, _ := helpersOut(in)
	if out == 0 {
		return nil, nil
	}
	change := guard.Change(in.Entry)
	if change == "" {
		return nil, nil
	}
	state := fmt.Sprintf("%d read-only helpers are out", out)
	if out == 1 {
		state = "a read-only helper is out"
	}
	how := "End your turn to wait for the report, or stop the helper. Reading, searching and looking at git still work."
	if in.Helper != "" {
		how = "Keep to reading, searching and looking at git, and say in your report what you would run or change."
	}
	return []Finding{{
		Text:    fmt.Sprintf("While %s, nothing may change under it, and %s could change something. %s", state, change, how),
		Summary: fmt.Sprintf("%s could change something while %s", change, state),
	}}, nil
}

// helperStart limits helpers while planning, under the strict profile or a policy that seals plans as it does.
func helperStart(in *Input) ([]Finding, error) {
	if !in.Planning || in.Config.Profile != policy.Strict && in.Policy.Mode(policy.PlanSeal) == event.Off {
		return nil, nil
	}
	call := in.Entry.Call()
	started, starting := helpersOut(in)
	var text string
	switch {
	case in.Helper != "":
		text = "While planning, a helper may not start another. Do the looking yourself."
	case !in.readOnly(call.Helper):
		text = fmt.Sprintf("While planning, only read-only helpers may start (%s), and %.40q is not one. Set subagent_type to one of those.",
			strings.Join(in.Config.ReadOnlyHelpers, ", "), cmp.Or(call.Helper, "general-purpose"))
	case started+starting >= MaxHelpers:
		text = fmt.Sprintf("While planning, at most %d helpers may be out at once. End your turn to wait for one to report.", MaxHelpers)
	default:
		in.Memory.Guard.Helpers = append(in.Memory.Guard.Helpers, Helper{Call: call.ID, Since: in.Now})
		return nil, nil
	}
	return []Finding{{Text: text}}, nil
}
