package shipper

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"stopgate/agent/home"
)

const (
	quarantineFile = "quarantine.jsonl"
	// maxQuarantineBytes holds some ten thousand events. The oldest make room, and stay in the journal.
	maxQuarantineBytes = 4 << 20
)

// rejected is an event that the server will never take.
type rejected struct {
	Time   time.Time       `json:"time"`
	Reason string          `json:"reason"`
	Event  json.RawMessage `json:"event"`
}

// quarantine keeps the events where a person can read why they were refused.
func quarantine(dir home.Dir, events []rejected) error {
	if len(events) == 0 {
		return nil
	}
	path := dir.Path(teamFolder, quarantineFile)
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read the quarantine: %w", err)
	}
	for _, e := range events {
		line, err := json.Marshal(e)
		if err != nil {
			return fmt.Errorf("quarantine an event: %w", err)
		}
		data = append(append(data, line...), '\n')
	}
	for len(data) > maxQuarantineBytes {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return home.Replace(path, data)
}
