package rule

import (
	"time"

	"stopgate/agent/claim"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
)

// Input is all that the rules may know of one hook event. What is costly is fetched on first use.
type Input struct {
	evidence.Trigger
	Now    time.Time
	Config policy.User
	Policy policy.Policy
	// Memory lasts for the session.
	Memory *Memory
	// Calls judges single calls and paths as the session's log would, without reading its history.
	Calls *evidence.Log
	// OpenLog reads the session's history. It is called at most once.
	OpenLog func() (*evidence.Log, error)
	// ReadReply, if it is set, gives the result of reading the trigger's text, which the caller has begun.
	ReadReply func() claim.Reply
	// World is nil in a replay, where the machine's state at the time is unknown.
	World World

	log        *evidence.Log
	logErr     error
	reply      *claim.Reply
	assessment *Assessment
	witnessed  bool
	plans      planCache
}

// World is the machine as it is now.
type World interface {
	// ChangedSince lists the source files of the work tree that changed at or after a time.
	ChangedSince(time.Time) ([]evidence.FileChange, error)
	PlanWorld
	GuardWorld
}

// Memory is what the rules keep from one event of a session to the next.
type Memory struct {
	// Settled is the offset in the history before which unchecked edits have
	// been disclosed or let through, and are not held against the agent again.
	Settled int64 `json:"settled,omitempty"`

	Plan  PlanMemory  `json:"plan,omitzero"`
	Guard GuardMemory `json:"guard,omitzero"`
}

// Log returns the session's evidence.
func (in *Input) Log() (*evidence.Log, error) {
	if in.log == nil && in.logErr == nil {
		in.log, in.logErr = in.OpenLog()
	}
	return in.log, in.logErr
}

// Reply returns what the agent's reply claims and admits.
func (in *Input) Reply() *claim.Reply {
	if in.reply == nil && in.ReadReply != nil {
		in.reply = new(in.ReadReply())
	} else if in.reply == nil {
		in.reply = new(claim.Read(in.Text))
	}
	return in.reply
}

// Witness asks the work tree, once, what changed since a time, and reports
// whether the log may now read differently. Without an answer the transcript alone decides.
func (in *Input) Witness(since time.Time) bool {
	if in.witnessed || in.World == nil || in.log == nil {
		return false
	}
	in.witnessed = true
	changes, err := in.World.ChangedSince(since)
	in.log.Witness(changes)
	return err == nil && len(changes) > 0
}
