package ingest

import "time"

// MaxClockError is more than any working clock drifts.
const MaxClockError = time.Hour

// clocks are the sender's and the server's readings of one moment. The sender's may be zero, for unknown.
type clocks struct{ sent, received time.Time }

// correct returns the best guess at when an event happened, and whether that is not what its sender said.
func (c clocks) correct(t time.Time) (guess time.Time, wrong bool) {
	// An event from after the sending was dated before the clock went wrong.
	if !c.sent.IsZero() && c.received.Sub(c.sent).Abs() > MaxClockError && !t.After(c.sent.Add(MaxClockError)) {
		t, wrong = c.received.Add(t.Sub(c.sent)), true
	}
	// No client had been released before 2024.
	if t.Year() < 2024 || t.After(c.received.Add(MaxClockError)) {
		return c.received, true
	}
	return t, wrong
}
