package hook

import (
	"cmp"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/journal"
	"stopgate/agent/price"
	"stopgate/agent/shipper"
)

// record adds what all of an event's records share, appends them to the journal and wakes the shipper.
func (w *world) record(records []journal.Record) error {
	for i := range records {
		r := &records[i]
		r.Session, r.Project, r.Visited, r.Enrolment = cmp.Or(r.Session, event.SessionID(w.trigger.Session)), w.project, w.visited, w.enrolment.ID
		r.Model = event.Word(price.Canonical(w.trigger.Model))
		// A turn that had no Stop event cost the hook no time.
		if r.Action != "" && r.Code != event.FaultNoStop && r.Code != event.FaultAPIError {
			r.Micros = time.Since(w.began).Microseconds()
		}
		if r.Type == event.TypeStop && w.transcript != nil {
			r.Client, r.Detail.Transcript = event.Word(w.transcript.Client()), w.transcript.Path()
		}
	}
	if w.trial != "" {
		return journal.Append(w.trial, records...)
	}
	// On a full disk the shipper is still woken, to send what was written before.
	err := journal.Append(w.home, records...)
	switch event := w.trigger.Event; {
	case w.trigger.Session != "" && (event == evidence.SessionStart || event == evidence.Stop || event == evidence.SessionEnd):
		// If the shipper cannot start, the journal keeps everything for the next try, and Wake leaves the cause for status.
		_ = shipper.Wake(w.home, shipper.Session{
			ID: w.trigger.Session, Transcript: w.trigger.Transcript, Project: w.project, Dir: w.start, Ended: event == evidence.SessionEnd,
		})
	case len(records) > 0 && w.enrolment.ID != "":
		_ = shipper.Wake(w.home, shipper.Session{}) // As above.
	}
	return err
}
