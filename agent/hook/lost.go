package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"stopgate/agent/evidence"
	"stopgate/agent/home"
	"stopgate/agent/session"
)

// lostFile has a line for each stop that the hook gave up on: the transcript's size at the time.
// It is apart from the session's state, whose lock may be held by the very run that is stuck.
const lostFile = "lost-stops"

// noteLost keeps a stop that has been recorded as unchecked from being recorded again, as a turn that had none.
func (c *call) noteLost(stop evidence.Trigger) {
	info, err := os.Stat(stop.Transcript)
	if err != nil || stop.Session == "" {
		return
	}
	if file, err := home.Open(filepath.Join(session.Dir(c.home, stop.Session), lostFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND); err == nil {
		fmt.Fprintln(file, info.Size())
		_ = file.Close()
	}
}

// lostStops returns what noteLost has noted, at the events that account for earlier turns.
func (c *call) lostStops(trigger evidence.Trigger) (offsets []int64) {
	if trigger.Event != evidence.Stop && trigger.Event != evidence.SessionEnd {
		return nil
	}
	text, _ := os.ReadFile(filepath.Join(session.Dir(c.home, trigger.Session), lostFile)) // Most sessions have none.
	for line := range strings.FieldsSeq(string(text)) {
		if offset, err := strconv.ParseInt(line, 10, 64); err == nil {
			offsets = append(offsets, offset)
		}
	}
	return offsets
}
