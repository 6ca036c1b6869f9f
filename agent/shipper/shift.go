package shipper

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"stopgate/agent/home"
	"stopgate/agent/journal"
)

const (
	// idleTime is how long the shipper stays, and watches a session's files, after a wake-up.
	idleTime = time.Minute
	// outageTime is how long it stays while events wait. The next wake-up goes on from there.
	outageTime = 12 * time.Hour
	// faultPause follows a local fault, such as a full disk.
	faultPause = 10 * time.Second
	// faultFile holds the shipper's last local fault while it lasts, since the process has no other voice.
	faultFile = "shipper-fault.txt"
)

// shift is one stay of the detached shipper.
type shift struct {
	dir   home.Dir
	woken time.Time
	// swept says that sessions which never ended, as when a client is killed, have been looked at.
	swept   bool
	watched []watch
	// tail and size are the journal's when it was last looked at.
	tail journal.Position
	size int64
	// due says that there may be something to send or fetch, which waits for retryAt.
	due     bool
	retryAt time.Time
	// pausedUntil follows a local fault.
	pausedUntil time.Time
}

type watch struct {
	Session
	since time.Time
}

func newShift(dir home.Dir, now time.Time) *shift { return &shift{dir: dir, woken: now, due: true} }

func (s *shift) over(now time.Time) bool {
	idle := now.Sub(s.woken)
	return idle > outageTime || idle > idleTime && !s.due
}

// step counts, ships and trims. When nothing has changed it only looks at a few files.
func (s *shift) step(ctx context.Context, now time.Time) {
	if now.Before(s.pausedUntil) || flushWaits(s.dir) {
		return
	}
	unlock, err := home.Lock(s.dir.Path(deliveryLock), 0)
	if errors.Is(err, home.ErrLocked) {
		return // a flush
	}
	var unreadable error
	if err == nil {
		unreadable, err = s.work(ctx, now)
		unlock()
	}
	if err != nil {
		s.pausedUntil = now.Add(faultPause)
	}
	if ctx.Err() == nil {
		showFault(s.dir, errors.Join(err, unreadable))
	}
}

// showFault sets what [Fault] returns. There is nowhere to report that this failed.
func showFault(dir home.Dir, fault error) {
	if fault == nil {
		_ = os.Remove(dir.Path(faultFile))
	} else {
		_ = os.WriteFile(dir.Path(faultFile), []byte(fault.Error()), home.FileMode)
	}
}

func (s *shift) work(ctx context.Context, now time.Time) (unreadable, err error) {
	m, err := loadMembership(s.dir)
	if err != nil {
		return nil, errors.Join(err, trimJournal(s.dir))
	}
	c := counter{membership: m, dir: s.dir}
	// What is already in the journal ships even if nothing can be added to it.
	err = s.count(&c, now)
	tail, size, tailErr := journal.Tail(s.dir)
	grown := tail != s.tail || size != s.size
	if s.tail, s.size = tail, size; grown {
		s.due, s.retryAt = true, time.Time{}
		// Hooks do not wait for the disk, so this bounds what a power cut can take.
		err = errors.Join(err, journal.Sync(s.dir))
	}
	if s.due && !now.Before(s.retryAt) {
		err = errors.Join(err, s.deliver(ctx, m, now))
	}
	if grown {
		err = errors.Join(err, trimJournal(s.dir))
	}
	return c.unreadable, errors.Join(err, tailErr)
}

func (s *shift) count(c *counter, now time.Time) error {
	noted, files, err := readNotes(s.dir)
	if err != nil {
		return err
	}
	if len(noted) > 0 {
		s.woken, s.due, s.retryAt = now, true, time.Time{}
	}
	var sessions []Session
	if !s.swept {
		if sessions, err = trackedSessions(s.dir); err != nil {
			return err
		}
		sessions = slices.DeleteFunc(sessions, func(session Session) bool { return session.Ended })
	}
	s.watched = slices.DeleteFunc(s.watched, func(w watch) bool { return now.Sub(w.since) > idleTime })
	for _, w := range s.watched {
		sessions = append(sessions, w.Session)
	}
	if err := c.count(append(sessions, noted...)); err != nil {
		return err
	}
	s.swept = true
	for _, session := range noted {
		if session.ID != "" { // History is not watched.
			s.watched = slices.DeleteFunc(s.watched, func(w watch) bool { return w.Transcript == session.Transcript })
			s.watched = append(s.watched, watch{session, now})
		}
	}
	for _, file := range files {
		err = errors.Join(err, os.RemoveAll(file))
	}
	return err
}

// deliver returns only local faults. What the server did is kept with the progress.
func (s *shift) deliver(ctx context.Context, m membership, now time.Time) error {
	if !m.joined() {
		s.due = false
		return nil
	}
	d := newDelivery(s.dir, m)
	if !d.progress.backingOff(now) {
		ctx, done := untilFlush(ctx, s.dir)
		defer done()
		err := d.run(ctx)
		if errors.Is(err, errRejoined) || ctx.Err() != nil {
			return nil
		} else if _, failed := errors.AsType[*Failure](err); err != nil && !failed {
			return err
		}
	}
	s.due = false
	if outage := d.progress.Outage; outage != nil {
		s.retryAt = now.Add(outage.RetryAt.Sub(now)) // on the monotonic clock
		for range d.waiting(s.dir, d.progress.Cursor) {
			s.due = true
			break
		}
	}
	return d.unsaved
}
