package session

import (
	"time"

	"stopgate/agent/home"
)

// MaxPause is the longest pause. Anything longer belongs in the config.
const MaxPause = 7 * 24 * time.Hour

const pauseFile = "pause.json"

type pause struct {
	Until time.Time `json:"until"`
}

// Pause stops every session from being judged until the given time, in place of any earlier pause.
func Pause(dir home.Dir, until time.Time) error { return home.Save(dir.Path(pauseFile), pause{until}) }

// PausedUntil returns the end of the pause in force, or the zero time. A file that cannot be read pauses nothing.
func PausedUntil(dir home.Dir, now time.Time) time.Time {
	var p pause
	if _, err := home.Load(dir.Path(pauseFile), &p); err != nil || !p.Until.After(now) || p.Until.Sub(now) > MaxPause {
		return time.Time{}
	}
	return p.Until
}
