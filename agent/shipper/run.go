package shipper

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"stopgate/agent/home"
)

// tick is how often the shipper looks for work. Wake-ups within one share a
// batch, and a reply that reaches the transcript after its Stop is there by the next.
// Nothing is written before the first, so a script can remove the state directory right after a hook.
const tick = 750 * time.Millisecond

// Run is the detached shipper. It returns at once if another is running, and
// otherwise when it has been idle for a while or the state directory is gone.
// It makes that directory the process's current one.
func Run(ctx context.Context, dir home.Dir) error {
	// The system creates nothing under a removed directory, so by working in
	// relative paths the shipper cannot bring the state directory back.
	if err := os.Chdir(string(dir)); err != nil {
		return fmt.Errorf("start the shipper: %w", err)
	}
	const here = home.Dir(".")
	defer func() {
		if cause := recover(); cause != nil {
			showFault(here, fmt.Errorf("it crashed: %v", cause))
			panic(cause)
		}
	}()
	return exclusively(here, func() bool {
		lock, err := os.Stat(here.Path(runningLock))
		if err != nil {
			return false
		}
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for s := newShift(here, time.Now()); !s.over(time.Now()); s.step(ctx, time.Now()) {
			select {
			case <-ctx.Done():
				return false
			case <-ticker.C:
			}
			if now, err := os.Stat(dir.Path(runningLock)); err != nil || !os.SameFile(lock, now) {
				return false
			}
		}
		return true
	})
}

// exclusively calls work while no other shipper runs. If work ends for being
// idle, and a hook left a note in the belief that it was still running, it is called again.
func exclusively(dir home.Dir, work func() (idle bool)) error {
	for {
		unlock, err := home.LockExisting(dir.Path(runningLock))
		if errors.Is(err, home.ErrLocked) {
			return nil // The holder is a shipper, or a hook about to start one.
		} else if err != nil {
			return fmt.Errorf("start the shipper: %w", err)
		}
		idle := work()
		unlock()
		if notes, _ := os.ReadDir(dir.Path(notesFolder)); !idle || len(notes) == 0 {
			return nil
		}
	}
}
