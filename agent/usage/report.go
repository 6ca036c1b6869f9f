package usage

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/price"
	"stopgate/agent/worktree"
)

// Report is the same requests summed in four ways. Days are in order, and the other lists dearest first.
type Report struct {
	Total    Sum   `json:"total"`
	Days     []Row `json:"days"`
	Projects []Row `json:"projects"`
	Models   []Row `json:"models"`
	Sessions []Row `json:"sessions"`
	// Handoffs is for the caller to fill, from [Ledger.Handoffs].
	Handoffs []Handoff `json:"handoffs"`
	// PricesAsOf is the date of the price table.
	PricesAsOf string `json:"prices_as_of"`
}

// By returns the heading and rows of a grouping: day, project, model or session. Any other has no heading.
func (r Report) By(grouping string) (heading string, rows []Row) {
	switch strings.TrimSuffix(strings.ToLower(strings.TrimSpace(grouping)), "s") {
	case "day":
		return "Day", r.Days
	case "project":
		return "Project", r.Projects
	case "model":
		return "Model", r.Models
	case "session":
		return "Session", r.Sessions
	}
	return "", nil
}

// Sum is the tokens and cost of some requests.
type Sum struct {
	Requests int64 `json:"requests"`
	event.Tokens
	// Cost is in US dollars and leaves out unpriced requests. It is nil if there are no others.
	Cost *float64 `json:"cost_usd"`
	// Unpriced counts the requests to models that have no price.
	Unpriced int64 `json:"unpriced_requests"`
}

// Row is the sum for one day, project, model or session.
type Row struct {
	Name string `json:"name"`
	Sum
}

// cell is the finest division of a report. Its requests share their rates, so they are priced together.
type cell struct {
	day, project, session string
	rates                 price.Key
}

// Report sums and prices the requests of a period. The same transcripts always give the same report.
func (l *Ledger) Report(period Period, prices price.Table) Report {
	var total tally
	days, projects, models, sessions := tallies{}, tallies{}, tallies{}, tallies{}
	for at, t := range l.cells(period) {
		if dollars, priced := prices.Cost(at.rates, price.Tokens(t.tokens)); priced {
			t.nanodollars = int64(math.Round(dollars * 1e9))
		} else {
			t.unpriced = t.requests
		}
		total.add(*t)
		days.add(at.day, *t)
		projects.add(at.project, *t)
		models.add(at.rates.Model, *t)
		sessions.add(at.session, *t)
	}
	return Report{
		Total: total.sum(), PricesAsOf: prices.AsOf,
		Days: days.byName(), Projects: projects.byCost(), Models: models.byCost(), Sessions: sessions.byCost(),
	}
}

func (l *Ledger) cells(period Period) map[cell]*tally {
	const quarterMillis = 15 * 60 * 1000 // every zone's midnight falls on a quarter hour
	dayOf := memoize(func(quarter int64) string {
		return time.UnixMilli(quarter * quarterMillis).In(period.Zone).Format(time.DateOnly)
	})
	projectOf, starts := memoize(worktree.Project), l.starts()
	cells := map[cell]*tally{}
	for _, r := range l.requests {
		day := dayOf(r.millis / quarterMillis)
		if !period.holds(day) {
			continue
		}
		session := r.origin.session
		at := cell{day, projectOf(starts[session].origin.dir), session, price.KeyOf(r.origin.model, r.tokens.Prompt(), r.fast, r.us)}
		t := cells[at]
		if t == nil {
			t = new(tally)
			cells[at] = t
		}
		t.add(tally{requests: 1, tokens: r.tokens})
	}
	return cells
}

// starts returns each session's first request. Its folder gives the whole session
// its project, as on the server, wherever the agent went afterwards.
func (l *Ledger) starts() map[string]*request {
	starts := map[string]*request{}
	for _, r := range l.requests {
		first := starts[r.origin.session]
		if first == nil || r.millis < first.millis || r.millis == first.millis && r.origin.dir < first.origin.dir {
			starts[r.origin.session] = r
		}
	}
	return starts
}

func memoize[K comparable](compute func(K) string) func(K) string {
	known := map[K]string{}
	return func(key K) string {
		value, ok := known[key]
		if !ok {
			value = compute(key)
			known[key] = value
		}
		return value
	}
}

// tally keeps money as an integer, so that a sum does not depend on its order.
type tally struct {
	requests, unpriced, nanodollars int64
	tokens                          event.Tokens
}

func (t *tally) add(u tally) {
	*t = tally{t.requests + u.requests, t.unpriced + u.unpriced, t.nanodollars + u.nanodollars, t.tokens.Add(u.tokens)}
}

func (t *tally) sum() Sum {
	sum := Sum{Requests: t.requests, Tokens: t.tokens, Unpriced: t.unpriced}
	if t.unpriced == 0 || t.unpriced < t.requests {
		sum.Cost = new(float64(t.nanodollars) / 1e9)
	}
	return sum
}

type tallies map[string]*tally

func (ts tallies) add(name string, t tally) {
	name = cmp.Or(name, "unknown")
	if ts[name] == nil {
		ts[name] = new(tally)
	}
	ts[name].add(t)
}

func (ts tallies) byName() []Row {
	rows := make([]Row, 0, len(ts))
	for _, name := range slices.Sorted(maps.Keys(ts)) {
		rows = append(rows, Row{name, ts[name].sum()})
	}
	return rows
}

func (ts tallies) byCost() []Row {
	rows := ts.byName()
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(ts[b.Name].nanodollars, ts[a.Name].nanodollars) })
	return rows
}
