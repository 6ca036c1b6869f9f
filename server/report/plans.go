package report

import (
	"context"
	"fmt"
	"time"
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
	Cost   float64 `json:"saved_usd" doc:"Those tokens at the price of cache reads, without unpriced models"`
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

	key string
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
	builder    = "sessions b ON b.person_id = t.person_id AND b.name = t.to_session"
)

// Plans returns the plans that were last tallied in the range, newest first.
func (v *View) Plans(ctx context.Context) (Page[Plan], error) {
	after, err := v.cursor(isText)
	if err != nil {
		return Page[Plan]{}, err
	}
	q := v.own().newQuery()
	sql := `SELECT t.name, t.time, ` + originNames + `, t.session_id, steps, proved, manual, dropped, open, ` + planKey + `
		FROM plans t WHERE ` + q.newest(after, planKey)
	rows, _ := v.db.Query(ctx, sql, q.args...)
	plans, err := collect(rows, "plans", func(p *Plan) []any {
		return append(append([]any{&p.ID, &p.Time, &p.Person, &p.Project, &p.Model, &p.Session}, p.fields()...), &p.key)
	})
	return pageOf(plans, v.listLimit(), func(p Plan) string { return cursor{p.Time, p.key}.String() }), err
}

// newest ends a query for a page of plans or hand-offs.
func (q *query) newest(after cursor, key string) string {
	return q.inSession("time", "session_id") + " AND " + q.before(after, "t.time", key) +
		" ORDER BY t.time DESC, " + key + " DESC LIMIT " + fmt.Sprint(q.listLimit()+1)
}

// Handoffs returns the hand-offs in the range, newest first.
func (v *View) Handoffs(ctx context.Context) (Page[Handoff], error) {
	after, err := v.cursor(isText)
	if err != nil {
		return Page[Handoff]{}, err
	}
	q := v.own().newQuery()
	source := "(SELECT *, " + handoffKey + " AS key FROM handoffs t WHERE " + q.newest(after, handoffKey) + ") t"
	rows, _ := v.db.Query(ctx, `SELECT t.time, `+originNames+`, t.session_id, coalesce(b.id, 0), context, fresh, key
		FROM `+source+` LEFT JOIN `+builder+` ORDER BY t.time DESC, key DESC`, q.args...)
	handoffs, err := collect(rows, "hand-offs", func(h *Handoff) []any {
		return []any{&h.Time, &h.Person, &h.Project, &h.Model, &h.Session, &h.Builder, &h.Context, &h.Fresh, &h.key}
	})
	if err != nil {
		return Page[Handoff]{}, err
	}
	spared, err := spendBy[string](ctx, q, "key", unread(source, "key"))
	for i := range handoffs {
		h := &handoffs[i]
		h.Requests, h.Saving = spared[h.key].Tokens.Requests, saving(spared[h.key])
	}
	return pageOf(handoffs, v.listLimit(), func(h Handoff) string { return cursor{h.Time, h.key}.String() }), err
}

// unread is a source for [spendBy] of the cache reads that some hand-offs spared, as event.Handoff.Saved counts them.
func unread(handoffs, key string) string {
	return `(SELECT ` + key + ` AS key, s.model_id, above, fast, us, requests, greatest(0, context - fresh) * requests AS cache_read,
			0 AS input, 0 AS output, 0 AS cache_write_5m, 0 AS cache_write_1h
		FROM ` + handoffs + ` JOIN ` + builder + ` JOIN session_tokens s ON s.session_id = b.id) t`
}

func saving(spared Spend) Saving { return Saving{spared.Tokens.CacheRead, spared.Cost} }

// PlanSummary returns the totals of the view's plans and hand-offs.
func (v *View) PlanSummary(ctx context.Context) (t PlanTotals, err error) {
	q := v.newQuery()
	matching := q.inSession("time", "session_id")
	handoffs := "(SELECT * FROM handoffs t WHERE " + matching + ") t"
	err = v.db.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM `+handoffs+`), count(*), count(*) FILTER (WHERE open = 0), coalesce(sum(steps), 0),
			coalesce(sum(proved), 0), coalesce(sum(manual), 0), coalesce(sum(dropped), 0), coalesce(sum(open), 0)
		FROM plans t WHERE `+matching, q.args...).Scan(append([]any{&t.Handoffs, &t.Plans, &t.Complete}, t.fields()...)...)
	if err != nil {
		return t, fmt.Errorf("sum plans: %w", err)
	}
	spared, err := spendBy[bool](ctx, q, "key", unread(handoffs, "true"))
	t.Saving = saving(spared[true])
	return t, err
}
