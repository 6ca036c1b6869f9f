package apptest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"stopgate/agent/event"
	"stopgate/agent/policy"
)

// The session, project and model of the events made here.
const (
	Session = "session-1"
	Project = "example.com/acme/app"
	Model   = "claude-sonnet-4-5"
)

// Event returns a new event that happened [Now].
func Event(kind event.Type) event.Event {
	return event.Event{ID: event.NewID(Now), Type: kind, Time: Now, Session: Session, Project: Project, Model: Model}
}

// Stop returns a proven stop.
func Stop() event.Event {
	e := Event(event.TypeStop)
	e.Judgement = event.Judgement{Verdict: event.Proven, Action: event.Allowed, Micros: 2000}
	return e
}

// Block returns a stop that was blocked for an unproven claim.
func Block() event.Event {
	e := Stop()
	e.Verdict, e.Action = event.Unproven, event.Blocked
	e.Findings = []event.Finding{{Rule: policy.UnprovenClaim, Version: 1, Mode: event.Block}}
	return e
}

// Result returns what followed a block.
func Result(block event.Event, result event.Result) event.Event {
	e := Event(event.TypeResult)
	e.Stop, e.Result = block.ID, result
	return e
}

// Request returns the request with a message id.
func Request(messageID string, tokens event.Tokens) event.Event {
	e := Event(event.TypeRequest)
	e.ID, e.Request = event.HashID(messageID), &event.Request{Tokens: tokens}
	return e
}

// Encode returns an event's JSON.
func (c *Client) Encode(value any) string {
	text, err := json.Marshal(value)
	must(c.app.t, err)
	return string(text)
}

// Batch returns the JSON of a batch from the client's machine.
func (c *Client) Batch(events ...string) string {
	return fmt.Sprintf(`{"id":"batch","machine":%s,"events":[%s]}`, c.Encode(c.Machine), strings.Join(events, ","))
}

// ShipRaw sends encoded events, and returns the acknowledgement.
func (c *Client) ShipRaw(events ...string) (ack event.Ack) {
	c.app.t.Helper()
	c.Do(http.MethodPost, event.EventsPath, c.Batch(events...)).Want(http.StatusOK).Into(&ack)
	return ack
}

// Ship sends events, and fails the test unless all are accepted.
func (c *Client) Ship(events ...event.Event) {
	c.app.t.Helper()
	encoded := make([]string, len(events))
	for i, e := range events {
		encoded[i] = c.Encode(e)
	}
	if ack := c.ShipRaw(encoded...); ack.Accepted != len(events) {
		c.app.t.Errorf("accepted %d of %d events, refused %v", ack.Accepted, len(events), ack.Refused)
	}
}
