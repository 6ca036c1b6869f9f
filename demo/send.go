package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"time"

	"stopgate/agent/event"
)

const (
	// daysPerUpload keeps a long history to few requests, and still stores it roughly in order of time.
	daysPerUpload = 28
	// ParallelUploads keeps a server busy: one being stored, one being decoded, and two on their way.
	ParallelUploads = 4
)

// History yields the team's events up to now, four weeks of one person at a time, oldest first.
func (s Scale) History(team []*Person, now time.Time) iter.Seq2[*Person, []event.Event] {
	first := now.UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-s.Days)
	return func(yield func(*Person, []event.Event) bool) {
		for start := 0; start < s.Days; start += daysPerUpload {
			for _, p := range team {
				var events []event.Event
				for day := start; day < min(start+daysPerUpload, s.Days); day++ {
					events = append(events, p.Day(first.AddDate(0, 0, day), now, (float64(day)+0.5)/float64(s.Days))...)
				}
				if !yield(p, events) {
					return
				}
			}
		}
	}
}

// Sender uploads to a server.
type Sender struct {
	URL string
	// Tokens holds a ship token for each person's address.
	Tokens map[string]string
}

// Send uploads a person's events, and fails unless the server accepts them all.
func (s Sender) Send(ctx context.Context, p *Person, events []event.Event) error {
	for part := range slices.Chunk(events, event.MaxBatchEvents) {
		upload, err := Encode(p, part)
		if err == nil {
			err = s.Post(ctx, upload)
		}
		if err != nil {
			return fmt.Errorf("send the events of %s: %w", p.Email, err)
		}
	}
	return nil
}

// Upload is one batch, ready to be sent.
type Upload struct {
	Email  string
	Events int
	Body   []byte
	// Gzipped says that Body is compressed.
	Gzipped bool
}

// Encode makes a batch of at most [event.MaxBatchEvents] events.
func Encode(p *Person, events []event.Event) (Upload, error) {
	body, err := json.Marshal(struct {
		event.Batch
		Events []event.Event `json:"events"`
	}{event.Batch{ID: events[0].ID, Machine: p.Machine}, events})
	return Upload{Email: p.Email, Events: len(events), Body: body}, err
}

// Post sends a batch, and fails unless the server accepts all of it.
func (s Sender) Post(ctx context.Context, u Upload) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+event.EventsPath, bytes.NewReader(u.Body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.Tokens[u.Email])
	request.Header.Set("Content-Type", "application/json")
	if u.Gzipped {
		request.Header.Set("Content-Encoding", "gzip")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	var ack event.Ack
	if json.Unmarshal(answer, &ack) != nil || ack.Accepted != u.Events {
		return fmt.Errorf("%s: %.500s", response.Status, answer)
	}
	return nil
}
