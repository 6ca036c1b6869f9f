package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"stopgate/agent/event"
)

// Stop is a stop, or another hook event on which a rule fired.
type Stop struct {
	ID      string     `json:"id"`
	Time    time.Time  `json:"time"`
	Type    event.Type `json:"type" doc:"stop, or gate for any other hook event"`
	Person  string     `json:"person"`
	Project string     `json:"project"`
	Model   string     `json:"model"`
	Session int64      `json:"session" doc:"0 for none"`
	Judgement
	Review   Review `json:"review" doc:"right, wrong, accepted, or empty"`
	Disputed bool   `json:"disputed" doc:"The person who was blocked called it wrong"`
}

// Judgement is what the rules made of an event, and what followed.
type Judgement struct {
	Verdict event.Verdict `json:"verdict"`
	Action  event.Action  `json:"action"`
	Rules   []string      `json:"rules" doc:"The rule of each finding"`
	Modes   []event.Mode  `json:"modes" doc:"The mode of each finding"`
	Attempt int           `json:"attempt" doc:"The blocks that the turn had already had"`
	Result  event.Result  `json:"result" doc:"What followed a block, empty until it is reported"`
	Code    event.Code    `json:"code" doc:"The kind of fault or tampering"`
	Micros  int64         `json:"hook_micros"`
}

const (
	eventID          = "replace(t.id::text, '-', '')"
	judgementColumns = `t.verdict, t.action,
		ARRAY(SELECT (SELECT name FROM rules WHERE id = f.id) FROM unnest(t.rule_ids) WITH ORDINALITY f (id, n) ORDER BY n),
		t.modes, t.attempt, t.result, t.code, t.micros`
	// originNames are the person, project and model of the table called t.
	originNames = `coalesce((SELECT email FROM users WHERE id = t.person_id), ''),
		(SELECT name FROM projects WHERE id = t.project_id), (SELECT name FROM models WHERE id = t.model_id)`
	// The count keeps Postgres from reading every dispute to answer for a page of rows.
	stopColumns = eventID + `, t.time, t.type, ` + originNames + `, t.session_id, ` + judgementColumns + `,
		coalesce((SELECT review FROM reviews WHERE stop_id = t.id), ''),
		(SELECT count(*) > 0 FROM events d WHERE d.stop_id = t.id AND d.type = 'dispute' AND d.person_id = t.person_id)`
	isJudged = "t.type IN ('stop', 'gate')"
)

func (j *Judgement) fields() []any {
	return []any{&j.Verdict, &j.Action, &j.Rules, &j.Modes, &j.Attempt, &j.Result, &j.Code, &j.Micros}
}

func (s *Stop) fields() []any {
	return slices.Concat([]any{&s.ID, &s.Time, &s.Type, &s.Person, &s.Project, &s.Model, &s.Session}, s.Judgement.fields(), []any{&s.Review, &s.Disputed})
}

// Stops returns the stops that the view's "show" asks for, newest first.
func (v *View) Stops(ctx context.Context) (Page[Stop], error) { return v.list(ctx, false) }

// Blocks returns the blocks that the view's "show" asks for, newest first.
func (v *View) Blocks(ctx context.Context) (Page[Stop], error) { return v.list(ctx, true) }

func (v *View) list(ctx context.Context, blocks bool) (Page[Stop], error) {
	subset, err := v.Subset(SubsetsOf(blocks))
	if err != nil {
		return Page[Stop]{}, err
	}
	mode := v.query.Get("mode")
	if mode != "" && (v.Rule == "" || !slices.Contains(event.Modes, event.Mode(mode))) {
		return Page[Stop]{}, &FilterError{"mode", errors.New("must be audit, warn or block, and needs a rule")}
	}
	after, err := v.cursor(isEventID)
	if err != nil {
		return Page[Stop]{}, err
	}
	limit := v.listLimit()
	newest := " ORDER BY t.time DESC, t.id DESC LIMIT " + fmt.Sprint(limit+1)
	find := func(source func(q *query, condition string) string) ([]Stop, error) {
		q := v.own().newQuery()
		condition := isJudged + " AND " + subset.condition + " AND " + q.matchingEvents(mode) + " AND " + q.before(after, "t.time", "t.id")
		return collect(q.read(ctx, "SELECT "+stopColumns+" FROM ("+source(q, condition)+") t"+newest), "stops", (*Stop).fields)
	}
	var stops []Stop
	if subset.among != "" {
		stops, err = find(func(_ *query, condition string) string {
			return "SELECT t.* FROM (" + subset.among + ") o, LATERAL (SELECT * FROM events t WHERE t.id = o.stop_id AND t.person_id = o.person_id AND " +
				condition + " LIMIT 1) t" + newest
		})
	} else {
		// A common kind fills its page from the latest events, however busy the day.
		stops, err = find(func(q *query, condition string) string {
			return "SELECT * FROM (" + q.latest(after) + ") t WHERE " + condition + newest
		})
		if err == nil && len(stops) <= limit {
			stops, err = find(func(q *query, condition string) string {
				return q.guided(subset.counted, mode, after, condition, limit+1)
			})
		}
	}
	return pageOf(stops, limit, func(s Stop) string { return cursor{s.Time, s.ID}.String() }), err
}

// latestEvents take about two milliseconds to read, which are lost if they hold less than a page.
const latestEvents = 2000

// latest selects the newest events of any kind in the range, from a place in a list on.
func (q *query) latest(after cursor) string {
	return fmt.Sprintf("SELECT * FROM events t WHERE %s AND %s ORDER BY t.time DESC FETCH FIRST %d ROWS WITH TIES",
		q.within("t.time", q.period()), q.before(after, "t.time", "t.id"), latestEvents)
}

// matchingEvents is the filter's condition on events. With a mode, the rule must have fired in it.
func (q *query) matchingEvents(mode string) string {
	condition := q.matching()
	if q.Rule != "" {
		condition += " AND t.rule_ids <> '{}'" // It follows from the rule, and lets Postgres use the smaller index.
	}
	if mode != "" {
		condition += " AND (" + q.arg(q.ids["rule_id"]) + "::int, " + q.arg(mode) + "::text) IN (SELECT * FROM unnest(t.rule_ids, t.modes))"
	}
	return condition
}

// guided selects the newest events that meet a condition, however rare they are, without scanning for them: the rollups
// name the days that have any, newest first, and then the people who have any on each day, whose newest events are read by index.
func (q *query) guided(counted, mode string, after cursor, condition string, limit int) string {
	days := q.period()
	if !after.time.IsZero() && after.time.Before(days.to) {
		days.to = after.time.Add(time.Microsecond)
	}
	days.from = Midnight(days.from.In(q.Team.Zone), 0)
	present := counted + " > 0"
	if mode != "" {
		present += " AND mode = " + q.arg(mode)
	}
	// LATERAL makes a nested loop, which keeps the days' order and ends at the limit; with an outer ORDER BY, Postgres
	// may read every day first. Rollups outlive their events, and a day is less than 36 hours long.
	return fmt.Sprintf(`
		SELECT t.* FROM (
			SELECT DISTINCT bucket FROM (%s) t
			WHERE %s AND bucket > (SELECT min(time) FROM events) - interval '36 hours' ORDER BY bucket DESC
		) day, LATERAL (
			SELECT t.* FROM (SELECT DISTINCT person_id FROM (%s) t WHERE bucket = day.bucket AND %[2]s) person, LATERAL (
				SELECT * FROM events t WHERE t.person_id = person.person_id AND t.time >= day.bucket
				AND t.time < date_trunc('day', day.bucket + interval '36 hours', %[4]s) AND %[5]s ORDER BY t.time DESC FETCH FIRST %[6]d ROWS WITH TIES
			) t ORDER BY t.time DESC, t.id DESC LIMIT %[6]d
		) t LIMIT %[6]d`,
		q.rows("stops", q.tables("")[byDay], days), present, q.rows("stops", "_daily", days), q.arg(q.Team.Zone.String()), condition, limit)
}

// Sequence returns a number that grows whenever an event other than a request arrives.
func (v *View) Sequence(ctx context.Context) (n int64, err error) {
	if err := v.db.QueryRow(ctx, `SELECT coalesce(max(seq), 0) FROM events`).Scan(&n); err != nil {
		return 0, fmt.Errorf("read the latest event's number: %w", err)
	}
	return n, nil
}
