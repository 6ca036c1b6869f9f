package shipper

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"stopgate/agent/home"
	"stopgate/agent/journal"
)

const (
	// flushWait lets the detached shipper finish counting a long history.
	flushWait = 10 * time.Minute
	// maxFlushPause is the longest Retry-After that a flush sits out.
	maxFlushPause = time.Minute
	// flushHelloTimeout is how long a person waits to hear that the server does not answer. The detached shipper is more patient.
	flushHelloTimeout = 8 * time.Second
	// flushLock is held by a flush, to ask the detached shipper for the delivery lock.
	flushLock = "flush.lock"
	// flushPoll is how often the shipper looks at that lock while it calls the server.
	flushPoll = 100 * time.Millisecond
)

// ErrNotJoined says that the machine belongs to no team.
var ErrNotJoined = errors.New("this machine has not joined a team")

// Flushed is what a flush did.
type Flushed struct {
	Sent, Quarantined, Left int64
	// Failure is why the server took no more, if it did not.
	Failure *Failure
}

// Flush counts every noted session's tokens and ships all that waits, whatever
// the back-off. An error is a local fault, or [ErrNotJoined] once the tokens are counted.
func Flush(ctx context.Context, dir home.Dir) (result Flushed, err error) {
	err = afterCounting(dir, func(d *delivery) error {
		before := d.progress.Quarantined
		d.helloTimeout = flushHelloTimeout
		err := d.runPatiently(ctx)
		result.Sent, result.Quarantined = d.sent, d.progress.Quarantined-before
		if failure, ok := errors.AsType[*Failure](err); ok {
			result.Failure = failure
			result.Left, err = d.backlog(dir, d.progress.Cursor)
		}
		return errors.Join(err, d.unsaved)
	})
	return result, err
}

// runPatiently sits out a rate limit for as long as each wait gets more events through.
func (d *delivery) runPatiently(ctx context.Context) error {
	for {
		cursor := d.progress.Cursor
		err := d.run(ctx)
		failure, ok := errors.AsType[*Failure](err)
		if !ok || failure.Cause != CauseBusy || failure.retryAfter > maxFlushPause || d.progress.Cursor == cursor {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(max(failure.retryAfter, firstRetry)):
		}
	}
}

// Preview counts as [Flush] does and then, without calling the server, writes what
// a flush would send: a line of JSON for the machine and one for each event, byte for byte.
func Preview(dir home.Dir, w io.Writer) (events int64, err error) {
	err = afterCounting(dir, func(d *delivery) error {
		machine, err := json.Marshal(d.machine(d.progress, 0))
		if err != nil {
			return err
		}
		header := fmt.Sprintf("{\"machine\":%s}\n", machine)
		for e, err := range d.waiting(dir, d.progress.Cursor) {
			if err == nil {
				_, err = fmt.Fprintf(w, "%s%s\n", header, e)
			}
			if err != nil {
				return err
			}
			header = ""
			events++
		}
		if events == 0 && !d.progress.Reported {
			_, err = io.WriteString(w, header)
		}
		return err
	})
	return events, err
}

// Rewind makes all that the journal holds of the enrolment wait again, for a server that was restored from a backup.
func Rewind(dir home.Dir) error {
	return takeOver(dir, func(m membership) error {
		if !m.joined() {
			return ErrNotJoined
		}
		p := loadProgress(dir, m.link)
		if p.Cursor = m.Start; !m.Backfill.IsZero() {
			p.Cursor = journal.Position{}
		}
		// These are met and counted again.
		p.Quarantined, p.Dropped.Torn, p.Reported = 0, 0, false
		return p.save(dir)
	})
}

// takeOver calls use with the delivery lock held, without sitting out a call of the shipper's to a silent server.
func takeOver(dir home.Dir, use func(membership) error) error {
	if asked, err := home.Lock(dir.Path(flushLock), flushWait); err == nil { // Without it, the wait is only longer.
		defer asked()
	}
	unlock, err := home.Lock(dir.Path(deliveryLock), flushWait)
	if err != nil {
		return err
	}
	defer unlock()
	m, err := loadMembership(dir)
	if err != nil {
		return err
	}
	return use(m)
}

func flushWaits(dir home.Dir) bool {
	unlock, err := home.LockExisting(dir.Path(flushLock))
	if err == nil {
		unlock()
	}
	return errors.Is(err, home.ErrLocked)
}

// untilFlush returns a context that ends once a flush waits.
func untilFlush(ctx context.Context, dir home.Dir) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(flushPoll):
			}
			if flushWaits(dir) {
				return
			}
		}
	}()
	return ctx, cancel
}

// afterCounting calls use with the delivery lock held and the journal up to date.
func afterCounting(dir home.Dir, use func(*delivery) error) error {
	return takeOver(dir, func(m membership) error {
		sessions, listErr := trackedSessions(dir)
		// The notes stay for the detached shipper, which watches their sessions for late tokens.
		noted, _, notesErr := readNotes(dir)
		c := counter{membership: m, dir: dir}
		err := c.count(append(sessions, noted...))
		err = errors.Join(err, c.unreadable, listErr, notesErr)
		if m.joined() {
			return errors.Join(err, use(newDelivery(dir, m)))
		}
		if err == nil {
			err = ErrNotJoined
		}
		return err
	})
}
