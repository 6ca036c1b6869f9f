package hook

import (
	"hash/fnv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"stopgate/agent/engine"
	"stopgate/agent/evidence"
	"stopgate/agent/session"
)

// The client runs every entry that it has for an event, so with the hooks in two
// settings files, or in one and the plugin, each event arrives twice. The first
// to lock the session judges it. Going by what ran, and not by what the files
// say, leaves no event unjudged when the client has not loaded one of them.
const (
	// twinWindow is far above the gap between the starts of two hooks for one event.
	twinWindow = 5 * time.Second
	// maxArrivals is three times the tool calls that the client runs at once.
	maxArrivals = 30
)

// noteArrivals saves what [arrive] returned, unless that has been done.
func noteArrivals(file *session.File, state *engine.State, arrivals string) error {
	if state.Arrivals == arrivals {
		return nil
	}
	state.Arrivals = arrivals
	return file.Save(state)
}

// arrive notes that an entry has got an event, and reports whether another entry got that event first.
//
// recent has a line for each of the latest events: its digest, its time, and the digests of the entries that got it.
func arrive(recent string, trigger evidence.Trigger, entry string, now time.Time) (updated string, twin bool) {
	key, me := digest(string(trigger.Event), trigger.Turn, trigger.CallID, trigger.Helper, trigger.Source, trigger.File, trigger.Text), digest(entry)
	own := []string{key, strconv.FormatInt(now.UnixMilli(), 10)}
	var lines []string
	for line := range strings.Lines(recent) {
		fields := strings.Fields(line)
		if len(fields) < 3 {
			continue
		}
		switch at, _ := strconv.ParseInt(fields[1], 10, 64); {
		case now.Sub(time.UnixMilli(at)).Abs() > twinWindow:
		case fields[0] != key:
			lines = append(lines, line)
		case !slices.Contains(fields[2:], me): // An entry that gets it again has got a new event that looks the same.
			own, twin = fields, true
		}
	}
	lines = append(lines, strings.Join(append(own, me), " ")+"\n")
	return strings.Join(lines[max(0, len(lines)-maxArrivals):], ""), twin
}

func digest(parts ...string) string {
	sum := fnv.New64a()
	for _, part := range parts {
		_, _ = io.WriteString(sum, part) // A hash never fails.
		_, _ = sum.Write([]byte{0})
	}
	return strconv.FormatUint(sum.Sum64(), 36)
}
