package event

import (
	"encoding/json"
	"time"
)

// The routes that an agent calls. Both take a ship token.
const (
	// EventsPath takes a [Batch] by POST, optionally gzipped, and answers with an [Ack].
	EventsPath = "/api/v1/events"
	// HelloPath answers GET with a [Hello].
	HelloPath = "/api/v1/hello"
)

// Limits that both ends hold to.
const (
	// MaxBatchEvents keeps one ingest transaction to a fraction of a second.
	MaxBatchEvents = 5000
	// MaxBatchBytes bounds a batch's JSON, before and after decompression.
	MaxBatchBytes = 8 << 20
	// MaxEventBytes bounds one event's JSON; a usual one has about 300.
	MaxEventBytes = 16 << 10
	// MaxProjectBytes is well above the longest remote that forges allow in practice.
	MaxProjectBytes = 300
	// MaxSentenceBytes bounds the sentence shared in a dispute.
	MaxSentenceBytes = 1000
)

// Service is the value of the "service" field in every answer of a stopgate
// server. An answer without it comes from something else, such as a proxy.
const Service = "stopgate"

// Batch is one upload. It may hold no events, to report the machine's state alone.
type Batch struct {
	// ID comes back in the [Ack].
	ID string `json:"id"`
	// Sent is the sender's clock, by which the server sees whether it is wrong.
	Sent    time.Time `json:"sent,omitzero"`
	Machine Machine   `json:"machine"`
	// Events holds each [Event] still encoded, so that one bad event never costs its batch.
	Events []json.RawMessage `json:"events"`
}

// Machine is the sender's state at the time of a batch.
type Machine struct {
	// ID is minted at join, and has the form of an event id.
	ID string `json:"id"`
	// Name is a label that the developer chose at join, if any. It is never the host name by default.
	Name  string `json:"name,omitempty"`
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	Agent string `json:"agent"`
	// Policy is the version of the cached team policy.
	Policy int `json:"policy"`
	// Backlog counts the events still waiting after this batch.
	Backlog int64 `json:"backlog"`
	// Dropped and Quarantined count since joining.
	Dropped     int64 `json:"dropped"`
	Quarantined int64 `json:"quarantined"`
	// Ephemeral marks a CI job or container, whose silence means nothing.
	Ephemeral bool `json:"ephemeral,omitempty"`
}

// Ack answers a batch once it is committed.
type Ack struct {
	Service string `json:"service"`
	Batch   string `json:"batch"`
	// Accepted counts the events now stored, those that already were included.
	Accepted int       `json:"accepted"`
	Refused  []Refusal `json:"refused,omitempty"`
	// Policy is the version of the current team policy, 0 for none.
	Policy int `json:"policy"`
}

// Refusal names one event that the server will never take.
type Refusal struct {
	// Index is the event's position in its batch.
	Index  int    `json:"index"`
	Reason string `json:"reason"`
}

// Hello tells an agent whom it is talking to.
type Hello struct {
	Service string `json:"service"`
	Version string `json:"version"`
	// User is the e-mail address of the token's owner.
	User string `json:"user"`
	// UserID stays the same when that address changes.
	UserID int64 `json:"user_id,omitempty"`
	// Policy is the encoded team policy, absent if the team has none.
	Policy json.RawMessage `json:"policy,omitempty"`
}

// Problem is the body of every error from the JSON API.
type Problem struct {
	Service string `json:"service"`
	// Code is a stable word for programs; Message is for people.
	Code    string `json:"code"`
	Message string `json:"message"`
}
