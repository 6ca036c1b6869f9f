package usage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"stopgate/agent/event"
)

// Handoff is a plan that was made in one session and built in another.
type Handoff struct {
	From string `json:"from"`
	event.Handoff
	// Requests counts the building session's.
	Requests int64 `json:"requests"`
	// Read is the prompt tokens of both sessions, and Estimate what they would have been had the planning session gone on to build.
	Read     int64 `json:"read"`
	Estimate int64 `json:"estimate"`
}

// Handoffs fills in the links, given From, To and Context, whose building session began in the period, oldest first.
func (l *Ledger) Handoffs(period Period, links []Handoff) []Handoff {
	counted := []Handoff{}
	if len(links) == 0 {
		return counted
	}
	sessions, starts := tallies{}, l.starts()
	for _, r := range l.requests {
		sessions.add(r.origin.session, tally{requests: 1, tokens: r.tokens})
	}
	for _, link := range links {
		first, from := starts[link.To], sessions[link.From]
		if first == nil || from == nil || !period.holds(time.UnixMilli(first.millis).In(period.Zone).Format(time.DateOnly)) {
			continue
		}
		link.Fresh, link.Requests = first.tokens.Prompt(), sessions[link.To].requests
		link.Read = from.tokens.Prompt() + sessions[link.To].tokens.Prompt()
		link.Estimate = link.Read + link.Saved(link.Requests)
		counted = append(counted, link)
	}
	slices.SortFunc(counted, func(a, b Handoff) int {
		return cmp.Or(cmp.Compare(starts[a.To].millis, starts[b.To].millis), strings.Compare(a.To, b.To))
	})
	return counted
}

func (p Period) holds(day string) bool { return day >= p.Since && (p.Until == "" || day <= p.Until) }

// String words the hand-off as one line.
func (h Handoff) String() string {
	return fmt.Sprintf("Hand-off from %s to %s: the two sessions read %s tokens, against an estimated %s for building in the planning window.",
		printable(h.From), printable(h.To), thousands(h.Read), thousands(h.Estimate))
}
