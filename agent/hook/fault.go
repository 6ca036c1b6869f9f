package hook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/rule"
	"stopgate/agent/session"
)

// giveUp lets an event through unchecked, records why, and returns the hook's output. Only the first fault of a call counts.
func (c *call) giveUp(fault *rule.Fault) []byte {
	c.givingUp.Do(func() { c.excuse = c.letThrough(fault) })
	return c.excuse
}

func (c *call) letThrough(fault *rule.Fault) []byte {
	defer func() { _ = recover() }() // Whatever panicked the first time may do so again here.
	var (
		trigger evidence.Trigger
		answer  claude.Answer
		records []journal.Record
	)
	if known := c.trigger.Load(); known != nil {
		trigger = *known
	}
	if trigger.Event == evidence.Stop {
		records = append(records, unchecked(fault.Code))
	}
	records = c.report(&answer, records, []*rule.Fault{fault})
	// If it cannot be recorded, the developer has been told, and a later event finds a turn that had no stop.
	if err := c.newWorld(trigger).record(records); err == nil && trigger.Event == evidence.Stop {
		c.noteLost(trigger)
	}
	return answer.Encode(trigger.Event)
}

// unchecked returns the record of a stop that was not judged.
func unchecked(code event.Code) journal.Record {
	return journal.Record{Event: event.Event{
		Type: event.TypeStop, Code: code, Judgement: event.Judgement{Verdict: event.Unchecked, Action: event.Allowed},
	}}
}

// report adds faults to an event's answer and records. A lasting fault is shown
// to the developer once a session. It is recorded as often, unless it left a
// stop unchecked, which is always recorded.
func (c *call) report(answer *claude.Answer, records []journal.Record, faults []*rule.Fault) []journal.Record {
	trigger := c.trigger.Load()
	for _, fault := range faults {
		lasting := trigger != nil && trigger.Session != "" && fault.Code != event.FaultEvent
		// Nobody sees what is said at a session's end.
		fresh := !lasting || trigger.Event == evidence.SessionEnd || c.firstTime(trigger.Session, fault)
		if i := slices.IndexFunc(records, func(r journal.Record) bool { return r.Code == fault.Code }); i >= 0 {
			records[i].Detail.Message = fault.Error()
		} else if fresh {
			records = append(records, journal.Record{
				Event: event.Event{Type: event.TypeFault, Code: fault.Code}, Detail: journal.Detail{Message: fault.Error()},
			})
		}
		message := notChecked(fault)
		if fault.Code == event.FaultConfig {
			message = "stopgate: " + fault.Error() + ". That file is ignored, and the built-in policy applies in its place."
		} else if lasting && (trigger.Event == evidence.PreToolUse || trigger.Event == evidence.PostToolUse) && fresh {
			answer.Brief(message)
		}
		if lasting && fresh {
			answer.Tell(message)
		}
	}
	return records
}

func notChecked(err error) string {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return "stopgate let this through unchecked: " + cause + ". See `stopgate status`."
}

// firstTime reports whether a session meets a fault for the first time. It
// leaves an empty file, which a full disk still has room for, and turns to the
// temporary folder if the state directory itself is the trouble.
func (c *call) firstTime(id string, fault *rule.Fault) bool {
	name := "told-" + string(fault.Code)
	if fault.Code == event.FaultConfig || fault.Code == event.FaultPlan || fault.Code == event.FaultGuard {
		name += "-" + event.HashID(fault.Error()) // a second mistake is news
	}
	for _, path := range []string{
		filepath.Join(session.Dir(c.home, id), name),
		filepath.Join(os.TempDir(), "stopgate-"+event.HashID(string(c.home)+id)+"-"+name),
	} {
		marker, err := home.Open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
		if err == nil {
			_ = marker.Close()
			return true
		} else if errors.Is(err, fs.ErrExist) {
			return false
		}
	}
	return true
}
