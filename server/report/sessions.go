package report

import (
	"context"
	"fmt"
	"time"
)

// Session is one session of a coding client, with its totals whatever the range.
type Session struct {
	ID      int64     `json:"id"`
	Name    string    `json:"name" doc:"The client's id for it"`
	Started time.Time `json:"started"`
	Last    time.Time `json:"last_event"`
	Ended   bool      `json:"ended"`
	Person  string    `json:"person"`
	Project string    `json:"project"`
	Model   string    `json:"model" doc:"The first that it reported"`
	Gated   bool      `json:"gated" doc:"False if only its tokens are known, as in history from before the gate"`

	Stops     int64 `json:"stops"`
	Proven    int64 `json:"proven"`
	Blocks    int64 `json:"blocks"`
	Releases  int64 `json:"releases"`
	Unchecked int64 `json:"unchecked"`
	Spend
}

// Sessions returns the sessions that started in the range, newest first.
func (v *View) Sessions(ctx context.Context) (Page[Session], error) {
	after, err := v.cursor(isNumber)
	if err != nil {
		return Page[Session]{}, err
	}
	q := v.own().newQuery()
	source, condition := "sessions", q.within("t.first_at", q.period())+" AND "+q.whose()+" AND "+q.before(after, "t.first_at", "t.id")
	if q.Rule != "" {
		if source, err = q.withRule(ctx); err != nil {
			return Page[Session]{}, err
		}
	}
	if q.Model != "" {
		answered, err := q.answered(ctx)
		if err != nil {
			return Page[Session]{}, err
		}
		condition += " AND " + answered
	}
	sessions, err := q.sessions(ctx, source, condition)
	return pageOf(sessions, v.listLimit(), func(s Session) string { return cursor{s.Started, fmt.Sprint(s.ID)}.String() }), err
}

// rareSessions is the number of sessions up to which fetching them all is quicker than going back through everyone's for a page of them.
const rareSessions = 5000

// having is a query for the sessions that have a row in a table with the filter's value of a column. It reports whether they are rare.
func (q *query) having(ctx context.Context, table, column string) (ids string, rare bool, err error) {
	ids = "SELECT session_id FROM " + table + " WHERE " + column + " = "
	if err := q.db.QueryRow(ctx, `SELECT count(*) < $2 FROM (`+ids+`$1 LIMIT $2) r`, q.ids[column], rareSessions).Scan(&rare); err != nil {
		return "", false, fmt.Errorf("count the sessions in %s: %w", table, err)
	}
	return ids + q.arg(q.ids[column]), rare, nil
}

// withRule is a subquery of the sessions in which the filter's rule fired.
func (q *query) withRule(ctx context.Context) (string, error) {
	fired, rare, err := q.having(ctx, "session_rules", "rule_id")
	if rare {
		return "(SELECT * FROM sessions WHERE id = ANY(ARRAY(" + fired + ")) OFFSET 0)", nil
	}
	return "(SELECT * FROM sessions WHERE id IN (" + fired + "))", err
}

// answered is the condition that the filter's model is the first of the session called t, or answered in it later, as a subagent's does.
func (q *query) answered(ctx context.Context) (string, error) {
	ids, rare, err := q.having(ctx, "session_tokens", "model_id")
	model := q.arg(q.ids["model_id"])
	if rare {
		return "t.id = ANY(ARRAY(" + ids + " UNION ALL SELECT id FROM sessions WHERE model_id = " + model + "))", nil
	}
	// OFFSET 0 makes this one look-up for each session. The bound spares those since a model was last used.
	return `(t.model_id = ` + model + ` OR EXISTS (` + ids + ` AND session_id = t.id OFFSET 0)) AND t.first_at <= greatest(
		(SELECT max(bucket) + interval '2 days' FROM tokens_total WHERE model_id = ` + model + `),
		(SELECT max(first_at) FROM sessions WHERE model_id = ` + model + `))`, err
}

// Session returns the session with an id, whatever the filter. It fails with [ErrNotFound] unless the viewer may see it.
func (v *View) Session(ctx context.Context, id string) (Session, error) {
	if !isNumber(id) {
		return Session{}, ErrNotFound
	}
	q := v.unfiltered().own().newQuery()
	return only(q.sessions(ctx, "sessions", "t.id = "+q.arg(id)+" AND "+q.dimensions()))
}

func (q *query) sessions(ctx context.Context, source, condition string) ([]Session, error) {
	const newest = " ORDER BY t.first_at DESC, t.id DESC"
	rows := q.read(ctx, `
		SELECT t.id, t.name, t.first_at, t.last_at, t.ended, `+originNames+`, t.events > 0, t.stops,
			coalesce(c.proven, 0), coalesce(c.blocked, 0), coalesce(c.released, 0), coalesce(c.unchecked, 0)
		FROM (SELECT * FROM `+source+` t WHERE `+condition+newest+` LIMIT `+fmt.Sprint(q.listLimit()+1)+`) t
		LEFT JOIN session_counts c ON c.session_id = t.id`+newest)
	sessions, err := collect(rows, "sessions", func(s *Session) []any {
		return []any{
			&s.ID, &s.Name, &s.Started, &s.Last, &s.Ended, &s.Person, &s.Project, &s.Model, &s.Gated,
			&s.Stops, &s.Proven, &s.Blocks, &s.Releases, &s.Unchecked,
		}
	})
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(sessions))
	for i, s := range sessions {
		ids[i] = s.ID
	}
	spends, err := spendBy[int64](ctx, q.View, func(q *query, _ string) (string, string) {
		return "session_id", "session_tokens t, (SELECT 1 AS sign) plus WHERE session_id = ANY(" + q.arg(ids) + ")"
	})
	for i := range sessions {
		sessions[i].Spend = spends[sessions[i].ID]
	}
	return sessions, err
}
