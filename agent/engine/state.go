package engine

import (
	"time"

	"stopgate/agent/policy"
	"stopgate/agent/rule"
)

// State is what is remembered of a session. Unlike a cache, it cannot be rebuilt from the transcript.
type State struct {
	// Started is when the session was first seen.
	Started time.Time `json:"started"`
	// Modes and Layout are the local policy as first seen, which the agent cannot then relax.
	Modes  policy.Modes  `json:"modes"`
	Layout policy.Layout `json:"layout,omitzero"`

	// Turn names the turn of the last stop, and Blocks counts its blocks.
	Turn   string `json:"turn,omitempty"`
	Blocks int    `json:"blocks,omitempty"`
	// Remaining is how much the last block said was left to do.
	Remaining int `json:"remaining,omitempty"`
	// Open holds the blocks whose result is not known yet, oldest first.
	Open []OpenBlock `json:"open,omitempty"`
	// Judged is the offset in the history before which every turn is accounted for.
	Judged int64 `json:"judged,omitempty"`
	// Lost holds the offsets of stops that were recorded without being decided. The caller keeps them.
	Lost []int64 `json:"-"`
	// Arrivals is the hook's note of the latest events, by which it judges each once however many entries get it.
	Arrivals string `json:"arrivals,omitempty"`

	rule.Memory
}

// OpenBlock is a block, and the offset in the history at which it was made.
type OpenBlock struct {
	Stop   string `json:"stop"`
	Offset int64  `json:"offset"`
}

// Pin returns the local policy that binds the session: the stricter of today's and the first seen.
func (s *State) Pin(local policy.Policy, layout policy.Layout, now time.Time) policy.Policy {
	if s.Started.IsZero() {
		s.Started, s.Modes, s.Layout = now, local.Modes, layout
	}
	return local.Pinned(s.Modes)
}
