package report

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/price"
)

// Tally counts the steps of some plans by their state.
type Tally struct {
	Steps   int64 `json:"steps"`
	Proved  int64 `json:"proved"`
	Manual  int64 `json:"manual" doc:"Steps that only a person can check"`
	Dropped int64 `json:"dropped"`
	Open    int64 `json:"open"`
}

func (s *Tally) fields() []any { return []any{&s.Steps, &s.Proved, &s.Manual, &s.Dropped, &s.Open} }

// Plan is a plan's latest tally.
type Plan struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time" doc:"When it was last tallied"`
	Person  string    `json:"person"`
	Project string    `json:"project"`
	Model   string    `json:"model"`
	Session int64     `json:"session"`
	Tally

	key string
}

// Saving is what hand-offs spared: each request of a building session would have read the planning context too.
type Saving struct {
	Tokens int64   `json:"saved_tokens" doc:"The context left behind, times the building session's requests"`
	Cost   float64 `json:"saved_usd" doc:"Those tokens at the base price of cache reads for the building session's main model, 0 if it is unpriced"`
}

// Handoff is a plan's move to a fresh session.
type Handoff struct {
	Time     time.Time `json:"time"`
	Person   string    `json:"person"`
	Project  string    `json:"project"`
	Model    string    `json:"model"`
	Session  int64     `json:"session" doc:"The planning session"`
	Builder  int64     `json:"building_session" doc:"0 until it reports"`
	Context  int64     `json:"context_tokens" doc:"The planning session's prompt at the hand-off"`
	Fresh    int64     `json:"fresh_tokens" doc:"The building session's first prompt, 0 if unknown"`
	Requests int64     `json:"requests" doc:"Those of the building session"`
	Saving

	key, builtBy string
}

// PlanTotals are the figures of the plans last tallied in a range, and of its hand-offs.
type PlanTotals struct {
	Plans    int64 `json:"plans"`
	Complete int64 `json:"complete" doc:"Plans with no open step"`
	Tally
	Handoffs int64 `json:"handoffs"`
	Saving
}

const (
	planKey    = "(t.person_id || '.' || t.name)"
	handoffKey = "(t.person_id || '.' || t.session_id || '.' || t.to_session)"
	// unread is event.Handoff.Saved.
	unread       = "greatest(0, context - fresh) * requests"
	builderModel = "(SELECT name FROM models WHERE id = t.builder_model_id)"
)

// Plans returns the plans that were last tallied in the range, newest first.
func (v *View) Plans(ctx context.Context) (Page[Plan], error) {
	subset, err := v.Subset(PlanSubsets)
	if err != nil {
		return Page[Plan]{}, err
	}
	after, err := v.cursor(isText)
	if err != nil {
		return Page[Plan]{}, err
	}
	q := v.own().newQuery()
	sql := `SELECT t.name, t.time, ` + originNames + `, t.session_id, steps, proved, manual, dropped, open, ` + planKey + `
		FROM plans t WHERE ` + subset.condition + ` AND ` + q.newest(after, planKey)
	rows := q.read(ctx, sql)
	plans, err := collect(rows, "plans", func(p *Plan) []any {
		return append(append([]any{&p.ID, &p.Time, &p.Person, &p.Project, &p.Model, &p.Session}, p.fields()...), &p.key)
	})
	return pageOf(plans, v.listLimit(), func(p Plan) string { return cursor{p.Time, p.key}.String() }), err
}

// newest ends a query for a page of plans or hand-offs.
func (q *query) newest(after cursor, key string) string {
	return q.matching() + " AND " + q.before(after, "t.time", key) +
		" ORDER BY t.time DESC, " + key + " DESC LIMIT " + fmt.Sprint(q.listLimit()+1)
}

// Handoffs returns the hand-offs in the range, newest first.
func (v *View) Handoffs(ctx context.Context) (Page[Handoff], error) {
	after, err := v.cursor(isText)
	if err != nil {
		return Page[Handoff]{}, err
	}
	q := v.own().newQuery()
	sql := `SELECT t.time, ` + originNames + `, t.session_id, context, fresh, requests, ` + unread + `, ` + builderModel + `, ` + handoffKey + `,
			coalesce((SELECT id FROM sessions b WHERE b.person_id = t.person_id AND b.name = t.to_session), 0)
		FROM handoffs t WHERE ` + q.newest(after, handoffKey)
	rows := q.read(ctx, sql)
	handoffs, err := collect(rows, "hand-offs", func(h *Handoff) []any {
		return []any{&h.Time, &h.Person, &h.Project, &h.Model, &h.Session, &h.Context, &h.Fresh, &h.Requests, &h.Tokens, &h.builtBy, &h.key, &h.Builder}
	})
	for i, h := range handoffs {
		handoffs[i].Cost = v.savedCost(h)
	}
	return pageOf(handoffs, v.listLimit(), func(h Handoff) string { return cursor{h.Time, h.key}.String() }), err
}

// savedCost is 0 for an unpriced model.
func (v *View) savedCost(h Handoff) float64 {
	dollars, _ := v.prices.Cost(price.Key{Model: h.builtBy}, price.Tokens{CacheRead: h.Tokens})
	return dollars
}

// PlanSummary returns the totals of the view's plans and hand-offs.
func (v *View) PlanSummary(ctx context.Context) (t PlanTotals, err error) {
	q := v.newQuery()
	matching := q.matching()
	rows := q.read(ctx, `
		SELECT count(*), count(*) FILTER (WHERE open = 0), coalesce(sum(steps), 0),
			coalesce(sum(proved), 0), coalesce(sum(manual), 0), coalesce(sum(dropped), 0), coalesce(sum(open), 0)
		FROM plans t WHERE `+matching)
	if _, err := pgx.ForEachRow(rows, append([]any{&t.Plans, &t.Complete}, t.fields()...), func() error { return nil }); err != nil {
		return t, fmt.Errorf("sum plans: %w", err)
	}
	var sum Handoff
	var n int64
	rows = q.read(ctx, `SELECT `+builderModel+`, count(*), sum(`+unread+`) FROM handoffs t WHERE `+matching+`
		GROUP BY builder_model_id ORDER BY 1`)
	_, err = pgx.ForEachRow(rows, []any{&sum.builtBy, &n, &sum.Tokens}, func() error {
		t.Handoffs, t.Tokens, t.Cost = t.Handoffs+n, t.Tokens+sum.Tokens, t.Cost+v.savedCost(sum)
		return nil
	})
	if err != nil {
		return t, fmt.Errorf("sum hand-offs: %w", err)
	}
	return t, nil
}
