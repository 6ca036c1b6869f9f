// Package journal is both the agent's audit log and its spool.
//
// It is a row of numbered segments that are only ever appended to, with one
// JSON record a line. A record keeps the wire event apart from what stays on
// the machine, so that a reader of any version knows which bytes may be sent.
package journal

import (
	"time"

	"stopgate/agent/coldjson"
	"stopgate/agent/event"
)

// Record is an event and what is known about it locally. Only the event ships.
type Record struct {
	event.Event
	// Enrolment is the id of the enrolment in force when the event happened, if any.
	Enrolment string `json:"enrolment,omitempty"`
	// Visited names another project that the session had moved into. The
	// event ships only if both projects may.
	Visited string `json:"visited,omitempty"`
	Detail  Detail `json:"detail,omitzero"`
}

// Detail explains an event to the developer. The caller redacts credentials.
type Detail struct {
	Reason     string `json:"reason,omitempty"`
	Claim      string `json:"claim,omitempty"`
	Command    string `json:"command,omitempty"`
	Message    string `json:"message,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	Dir        string `json:"dir,omitempty"`
	// Offset is how much of the transcript had been written.
	Offset   int64    `json:"offset,omitempty"`
	Timeline []Step   `json:"timeline,omitempty"`
	Files    []string `json:"files,omitempty"`
}

// Step is one piece of the evidence behind a verdict.
type Step struct {
	Time    time.Time `json:"time,omitzero"`
	Kind    string    `json:"kind,omitempty"`
	Text    string    `json:"text,omitempty"`
	Outcome string    `json:"outcome,omitempty"`
}

// stored is a record's form on disk.
type stored struct {
	Event     event.Event `json:"event"`
	Enrolment string      `json:"enrolment,omitempty"`
	Visited   string      `json:"visited,omitempty"`
	Detail    Detail      `json:"detail"`
}

// appendLine appends the record as a line of the journal.
func (r *Record) appendLine(data []byte) []byte {
	return append(coldjson.Append(data, &stored{r.Event, r.Enrolment, r.Visited, r.Detail}), '\n')
}
