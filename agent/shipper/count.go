package shipper

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/price"
)

// maxHeldRequests bounds the memory that counting a long history takes.
const maxHeldRequests = 5000

// counter copies requests from transcripts into the journal. Its user holds the delivery lock.
type counter struct {
	membership
	dir  home.Dir
	held []journal.Record
	// err is the first error in writing, after which no cursor may move.
	err error
	// unreadable holds the errors from transcripts, which are tried again at each count.
	unreadable error
}

// count reads what is new in the sessions' transcripts, their subagents' included.
// Of two notes of one session, the later wins.
func (c *counter) count(sessions []Session) error {
	var order []*tracked
	byPath := map[string]*tracked{}
	for _, s := range sessions {
		if s.Transcript == "" {
			continue
		}
		if byPath[s.Transcript] == nil {
			byPath[s.Transcript] = loadTracked(trackedPath(c.dir, s.Transcript))
			order = append(order, byPath[s.Transcript])
		}
		byPath[s.Transcript].note(s)
	}
	for _, t := range order {
		c.readSession(t)
	}
	// The requests reach the disk before the cursors that pass them.
	c.write()
	for _, t := range order {
		if t.changed && c.err == nil {
			c.err = home.Save(trackedPath(c.dir, t.Transcript), t)
		}
	}
	if c.err != nil {
		return fmt.Errorf("count tokens: %w", c.err)
	}
	return nil
}

func (c *counter) readSession(t *tracked) {
	if !c.Backfill.IsZero() && !t.Backfill.Equal(c.Backfill) {
		t.Backfill, t.changed = c.Backfill, true
		clear(t.Files)
	}
	places := map[string]place{}
	subagents, err := claude.Subagents(t.Transcript)
	c.missed(err)
	for _, path := range append([]string{t.Transcript}, subagents...) {
		info, err := os.Stat(path)
		c.missed(err)
		mark := t.Files[path]
		if c.err != nil || err != nil || !info.Mode().IsRegular() || mark.Size == info.Size() && mark.Modified == info.ModTime().UnixNano() {
			continue
		}
		cursor, err := claude.ReadRequests(path, mark.Cursor, func(r claude.Request) {
			at, ok := places[r.Dir]
			if !ok {
				at = t.placeOf(r.Dir, c.Limits)
				places[r.Dir] = at
			}
			c.hold(r, cmp.Or(t.ID, r.Session), at)
		})
		if err != nil {
			c.unreadable = errors.Join(c.unreadable, fmt.Errorf("count tokens: %w", err))
			continue
		}
		t.Files[path], t.changed = readMark{cursor, info.Size(), info.ModTime().UnixNano()}, true
	}
}

// missed keeps an error that hides a transcript. Any other says that there is none.
func (c *counter) missed(err error) {
	if errors.Is(err, fs.ErrPermission) {
		c.unreadable = errors.Join(c.unreadable, fmt.Errorf("count tokens: %w", err))
	}
}

func (c *counter) hold(r claude.Request, session string, at place) {
	c.held = append(c.held, journal.Record{
		Event: event.Event{
			ID: event.HashID(r.MessageID), Type: event.TypeRequest, Time: r.Time,
			Session: event.SessionID(session), Project: at.project, Model: event.Word(price.Canonical(r.Model)), Request: &r.Request,
		},
		Enrolment: c.enrolmentAt(r.Time),
		Visited:   at.visited,
	})
	if len(c.held) >= maxHeldRequests {
		c.write()
	}
}

func (c *counter) write() {
	if c.err == nil {
		c.err = appendRequests(c.dir, c.held)
	}
	c.held = c.held[:0]
}
