package replay

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/journal"
)

// Report is what the gate would have done. A turn that was copied into a resumed or forked session counts once.
type Report struct {
	Sessions int `json:"sessions"`
	Turns    int `json:"turns"`
	// Claims counts the stops at which a result was claimed.
	Claims int `json:"claims"`
	// WouldBlock counts the turns that would have been sent back.
	WouldBlock int                   `json:"would_block"`
	Verdicts   map[event.Verdict]int `json:"verdicts"`
	// Findings counts, by rule and then by mode, the stops at which each rule fired.
	Findings map[string]map[event.Mode]int `json:"findings"`
	// Blocks are those that WouldBlock counts, newest first.
	Blocks []Block `json:"blocks"`
	// Errors name the transcripts that could not be read.
	Errors []string `json:"errors,omitempty"`
}

// Block is a stop that would have been blocked.
type Block struct {
	Time    time.Time     `json:"time"`
	Project string        `json:"project"`
	Session string        `json:"session"`
	Verdict event.Verdict `json:"verdict"`
	Rule    string        `json:"rule"`
	journal.Detail
}

func summarise(sessions []replayed) Report {
	r := Report{Verdicts: map[event.Verdict]int{}, Findings: map[string]map[event.Mode]int{}, Blocks: []Block{}}
	seen := map[uint64]bool{}
	for _, session := range sessions {
		if session.err != nil {
			r.Errors = append(r.Errors, session.err.Error())
			continue
		}
		before := r.Turns
		for _, s := range session.stops {
			if !seen[s.id] {
				seen[s.id] = true
				r.add(s, session)
			}
		}
		if r.Turns > before {
			r.Sessions++
		}
	}
	slices.SortStableFunc(r.Blocks, func(a, b Block) int { return b.Time.Compare(a.Time) })
	r.WouldBlock = len(r.Blocks)
	return r
}

func (r *Report) add(s stop, session replayed) {
	if s.first {
		r.Turns++
	}
	if r.Verdicts[s.verdict]++; s.verdict != event.NoClaim && s.verdict != event.Pending {
		r.Claims++
	}
	for _, f := range s.findings {
		if r.Findings[f.Rule] == nil {
			r.Findings[f.Rule] = map[event.Mode]int{}
		}
		r.Findings[f.Rule][f.Mode]++
	}
	if s.interrupts {
		s.detail.Transcript = session.path
		r.Blocks = append(r.Blocks, Block{
			Time: s.time.UTC(), Project: session.project, Session: strings.TrimSuffix(filepath.Base(session.path), filepath.Ext(session.path)),
			Verdict: s.verdict, Detail: *s.detail,
			Rule: s.findings[slices.IndexFunc(s.findings, func(f event.Finding) bool { return f.Mode == event.Block })].Rule,
		})
	}
}
