package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"stopgate/agent/home"
)

const (
	// MaxIdle outlasts the 30 days for which the client keeps a transcript that could be resumed.
	MaxIdle = 45 * 24 * time.Hour
	// sweepEvery keeps the sweep off almost every start.
	sweepEvery = 24 * time.Hour
	// maxSwept bounds one sweep, so that the first after a long break stays quick.
	maxSwept = 500
)

// Info names a session that has state.
type Info struct {
	ID string
	// Used is when its state last changed.
	Used time.Time
}

// List returns the sessions that have state, the last used first.
func List(dir home.Dir) ([]Info, error) {
	entries, err := os.ReadDir(dir.Path("sessions"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var sessions []Info
	for _, entry := range entries {
		folder := dir.Path("sessions", entry.Name())
		info, err := os.Stat(filepath.Join(folder, stateFile))
		if err != nil {
			info, err = entry.Info()
		}
		if err == nil && entry.IsDir() {
			sessions = append(sessions, Info{entry.Name(), info.ModTime()})
		}
	}
	slices.SortFunc(sessions, func(a, b Info) int { return b.Used.Compare(a.Used) })
	return sessions, nil
}

// Sweep removes the state and caches of sessions idle for longer than [MaxIdle]. It does so
// once a day, and again at once if it had to leave some.
func Sweep(dir home.Dir, now time.Time) error {
	stamp := dir.Path("sessions", ".swept")
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()).Abs() < sweepEvery {
		return nil
	}
	sessions, err := List(dir)
	for _, s := range sessions[max(0, len(sessions)-maxSwept):] {
		if now.Sub(s.Used) > MaxIdle {
			err = errors.Join(err, os.RemoveAll(dir.Path("sessions", s.ID)))
		}
	}
	if next := len(sessions) - maxSwept - 1; err == nil && next >= 0 && now.Sub(sessions[next].Used) > MaxIdle {
		return nil
	}
	return errors.Join(err, os.WriteFile(stamp, []byte(now.UTC().Format(time.DateTime)+"\n"), home.FileMode))
}
