// Package event defines everything that may leave a developer's machine.
//
// The types hold metadata only. Apart from a project's name, a model's name,
// version numbers and a sentence that a person chose to share in a dispute,
// every string is an id or a word from a fixed list.
package event

import "time"

// Type says which of an [Event]'s field groups is set.
type Type string

// The event types. A receiver keeps those it does not know.
const (
	TypeSession Type = "session" // a session started or ended: Phase, Source
	TypeStop    Type = "stop"    // an attempt to end a turn: Judgement
	TypeGate    Type = "gate"    // findings on any other hook event: Judgement without a verdict
	TypeResult  Type = "result"  // what followed a block: Stop, Result
	TypeDispute Type = "dispute" // a person calls a block wrong: Stop, Sentence
	TypeRequest Type = "request" // one model request: Request
	TypePlan    Type = "plan"    // a plan's tally at a stop: Plan
	TypeHandoff Type = "handoff" // a plan moved to a fresh session: Handoff
	TypePause   Type = "pause"   // a person paused the gate: Until
	TypeTamper  Type = "tamper"  // the gate's settings or state were changed: Code
	TypeFault   Type = "fault"   // a fault of ours outside a stop: Code
)

// Event is one thing that happened in a session.
type Event struct {
	// ID is 32 hexadecimal digits and stays the same however often the event is sent.
	ID      string    `json:"id"`
	Type    Type      `json:"type"`
	Time    time.Time `json:"time"`
	Session string    `json:"session,omitempty"`
	// Project is a normalised git remote, or else a folder's bare name.
	Project string `json:"project,omitempty"`
	Model   string `json:"model,omitempty"`
	// Code names a fault (on a fault or an unchecked stop) or a kind of tampering.
	Code Code `json:"code,omitempty"`

	// Phase is "start" or "end".
	Phase string `json:"phase,omitempty"`
	// Source is the client's word for why a session started or ended.
	Source string `json:"source,omitempty"`

	Judgement

	// Stop is the id of the blocked stop that a result or dispute is about.
	Stop   string `json:"stop,omitempty"`
	Result Result `json:"result,omitempty"`
	// Sentence is set only when a person asked to share it, having seen it.
	Sentence string `json:"sentence,omitempty"`

	Request *Request `json:"request,omitempty"`
	Plan    *Plan    `json:"plan,omitempty"`
	Handoff *Handoff `json:"handoff,omitempty"`

	// Until is when a pause ends.
	Until time.Time `json:"until,omitzero"`
}

// Judgement is what the rules made of one hook event.
type Judgement struct {
	Verdict  Verdict   `json:"verdict,omitempty"`
	Action   Action    `json:"action,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Attempt counts the blocks that this turn has already had.
	Attempt int `json:"attempt,omitempty"`
	// Policy is the version of the team policy in force, 0 for none.
	Policy int `json:"policy,omitempty"`
	// Micros is how long the hook took to decide.
	Micros int64 `json:"micros,omitempty"`
	// Client is the version of the coding client.
	Client string `json:"client,omitempty"`
}

// Finding is one rule firing.
type Finding struct {
	Rule    string `json:"rule"`
	Version int    `json:"version"`
	Mode    Mode   `json:"mode"`
}

// Tokens are the five classes that are priced apart.
type Tokens struct {
	Input        int64 `json:"input"`
	Output       int64 `json:"output"`
	CacheRead    int64 `json:"cache_read"`
	CacheWrite5m int64 `json:"cache_write_5m"`
	CacheWrite1h int64 `json:"cache_write_1h"`
}

// Add returns the sum of t and u.
func (t Tokens) Add(u Tokens) Tokens {
	return Tokens{
		t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead,
		t.CacheWrite5m + u.CacheWrite5m, t.CacheWrite1h + u.CacheWrite1h,
	}
}

// Max returns the larger count of each class, which is how two sightings of one request combine.
func (t Tokens) Max(u Tokens) Tokens {
	return Tokens{
		max(t.Input, u.Input), max(t.Output, u.Output), max(t.CacheRead, u.CacheRead),
		max(t.CacheWrite5m, u.CacheWrite5m), max(t.CacheWrite1h, u.CacheWrite1h),
	}
}

// Prompt returns the size of the prompt: every class but the output.
func (t Tokens) Prompt() int64 { return t.Input + t.CacheRead + t.CacheWrite5m + t.CacheWrite1h }

// Request is one model request. It may be sent again with larger counts under the same id.
type Request struct {
	Tokens
	Fast bool `json:"fast,omitempty"`
	// US says that inference was pinned to the United States, which costs more.
	US bool `json:"us,omitempty"`
	// BlockedBy names the rule whose block the request answers: it is part of that block's cost.
	BlockedBy string `json:"blocked_by,omitempty"`
}

// Plan is a plan's tally. The latest one under an id replaces the earlier ones.
type Plan struct {
	ID      string `json:"id"`
	Steps   int    `json:"steps"`
	Proved  int    `json:"proved"`
	Open    int    `json:"open"`
	Dropped int    `json:"dropped"`
	Manual  int    `json:"manual"`
}

// Handoff links the event's session, where a plan was made, to the one that builds it.
type Handoff struct {
	To string `json:"to"`
	// Context is the planning session's prompt size at the hand-off.
	Context int64 `json:"context"`
	// Fresh is the building session's prompt size at its first request, 0 if unknown.
	Fresh int64 `json:"fresh"`
}

// Saved estimates the prompt tokens that the building session's requests did
// not read, because each would have carried the planning context as well.
func (h Handoff) Saved(requests int64) int64 { return max(0, h.Context-h.Fresh) * requests }
