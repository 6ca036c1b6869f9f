package claude

import (
	"iter"
	"strconv"
	"time"

	"stopgate/agent/evidence"
)

// PastStop is a moment at which the agent tried to end a turn.
type PastStop struct {
	evidence.Trigger
	// ID is the same in every transcript that holds a copy of the stop.
	ID   uint64
	Time time.Time
}

// Stops yields the transcript's stops, oldest first, those on rewound branches
// too. While one is being yielded, t holds only what had happened by then.
func (t *Transcript) Stops() iter.Seq[PastStop] {
	return func(yield func(PastStop) bool) {
		defer func(end int, until int64) { t.end, t.until = end, until }(t.end, t.until)
		x, reply, turn, planning := t.main, -1, 0, false
		for i, end, forgotten := 0, t.end, 0; i <= end; i++ {
			r := &record{kind: evidence.Feedback} // the end of the file ends a turn too
			if i < end {
				r = x.at(i)
			}
			if reply >= 0 && (r.is(flagTurn) || r.kind == evidence.Feedback) {
				if !yield(t.stopAt(reply, turn, planning)) {
					return
				}
				for ; forgotten <= reply; forgotten++ {
					if e := x.entries[forgotten]; e != nil {
						e.Forget()
					}
				}
			}
			switch {
			case r.is(flagHelper):
			case r.is(flagTurn):
				reply, turn = -1, i
			case r.kind == evidence.Reply:
				reply = i
			case r.kind == evidence.PlanMode || r.kind == evidence.PlanExit:
				reply, planning = -1, r.kind == evidence.PlanMode
			case r.is(flagCall), r.kind == evidence.Feedback, r.kind == evidence.Interrupt, r.kind == evidence.APIError:
				reply = -1
			}
		}
	}
}

func (t *Transcript) stopAt(reply, turn int, planning bool) PastStop {
	r := t.main.at(reply)
	t.end, t.until = reply+1, r.millis
	call := t.main.entry(t, reply, -1).Call()
	return PastStop{
		ID: r.uuid ^ uint64(r.millis), Time: r.time(),
		Trigger: evidence.Trigger{
			Event: evidence.Stop, Transcript: t.path, Turn: strconv.Itoa(turn), Dir: call.Dir,
			Model: string(t.main.read(r).model), Text: call.Text, Planning: planning,
		},
	}
}
