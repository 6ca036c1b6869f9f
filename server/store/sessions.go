package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
)

// saveSessions makes or extends the session of each new event, and learns their ids.
func (w *writer) saveSessions(ctx context.Context, fresh []*Event) error {
	var (
		place                            = map[string]int{}
		names                            []string
		projects, models, gated, stopped []int64
		first, last                      []time.Time
		ended                            []bool
	)
	for _, e := range fresh {
		if e.Session == "" {
			continue
		}
		i, seen := place[e.Session]
		if !seen {
			i, place[e.Session] = len(names), len(names)
			names, first, last, ended = append(names, e.Session), append(first, e.Time), append(last, e.Time), append(ended, false)
			projects, models, gated, stopped = append(projects, 0), append(models, 0), append(gated, 0), append(stopped, 0)
		}
		if projects[i] == 0 || models[i] == 0 {
			projects[i], models[i] = cmp.Or(projects[i], w.projects[e.Project]), cmp.Or(models[i], w.models[e.Model])
		}
		if e.Time.Before(first[i]) {
			first[i] = e.Time
		}
		if e.Time.After(last[i]) {
			last[i] = e.Time
		}
		ended[i] = ended[i] || e.Type == event.TypeSession && e.Phase == "end"
		gated[i] += bit(e.Type != event.TypeRequest)
		stopped[i] += bit(e.Type == event.TypeStop)
	}
	if len(names) == 0 {
		return nil
	}
	rows, _ := w.tx.Query(ctx, `
		INSERT INTO sessions AS s (person_id, machine_id, name, project_id, model_id, first_at, last_at, ended, events, stops)
		SELECT $1, $2, u.* FROM unnest($3::text[], $4::int[], $5::int[], $6::timestamptz[], $7::timestamptz[],
			$8::bool[], $9::bigint[], $10::bigint[]) AS u
		ON CONFLICT (person_id, name) DO UPDATE SET
			project_id = coalesce(nullif(s.project_id, 0), excluded.project_id),
			model_id = coalesce(nullif(s.model_id, 0), excluded.model_id),
			first_at = least(s.first_at, excluded.first_at), last_at = greatest(s.last_at, excluded.last_at),
			ended = s.ended OR excluded.ended, events = s.events + excluded.events, stops = s.stops + excluded.stops
		RETURNING id, name, machine_id, first_at, events, stops`,
		w.Person, w.machine, names, projects, models, first, last, ended, gated, stopped)
	var (
		id, machine, events, stops int64
		name                       string
		began                      time.Time
	)
	w.sessions = make(map[string]int64, len(names))
	_, err := pgx.ForEachRow(rows, []any{&id, &name, &machine, &began, &events, &stops}, func() error {
		w.sessions[name] = id
		// A total that equals this batch's share was zero before it.
		counts := machineCounts.row()
		machineCounts.set(counts, "sessions", bit(events > 0 && events == gated[place[name]]))
		machineCounts.set(counts, "sessions_with_stop", bit(stops > 0 && stops == stopped[place[name]]))
		w.sums.add(machineCounts, machineDay(began, machine), counts...)
		return nil
	})
	if err != nil {
		return fmt.Errorf("save sessions: %w", err)
	}
	return nil
}

// savePlans replaces each plan's tally, unless a later one is stored or is in the batch.
const savePlans = `
	INSERT INTO plans AS p (person_id, name, time, session_id, project_id, model_id, steps, proved, open, dropped, manual)
	SELECT DISTINCT ON (name) person_id, name, time, session_id, project_id, model_id, steps, proved, open, dropped, manual
	FROM unnest($1::int[], $2::text[], $3::timestamptz[], $4::bigint[], $5::int[], $6::int[], $7::int[], $8::int[], $9::int[], $10::int[], $11::int[])
		WITH ORDINALITY u (person_id, name, time, session_id, project_id, model_id, steps, proved, open, dropped, manual, place)
	ORDER BY name, time DESC, place DESC
	ON CONFLICT (person_id, name) DO UPDATE SET
		time = excluded.time, session_id = excluded.session_id, project_id = excluded.project_id, model_id = excluded.model_id,
		steps = excluded.steps, proved = excluded.proved, open = excluded.open, dropped = excluded.dropped, manual = excluded.manual,
		rule_ids = excluded.rule_ids
	WHERE p.time <= excluded.time`

func (w *writer) addPlan(o *origin, p *event.Plan) {
	w.plans.add(o.person, p.ID, o.time, o.session, o.project, o.model, p.Steps, p.Proved, p.Open, p.Dropped, p.Manual)
}

// saveHandoffs keeps one row for a pair of sessions, whose sizes may be reported at different times.
const saveHandoffs = `
	INSERT INTO handoffs AS h (person_id, to_session, time, session_id, project_id, model_id, context, fresh)
	SELECT person_id, to_session, min(time), session_id,
		(array_agg(project_id ORDER BY place))[1], (array_agg(model_id ORDER BY place))[1], max(context), max(fresh)
	FROM unnest($1::int[], $2::text[], $3::timestamptz[], $4::bigint[], $5::int[], $6::int[], $7::bigint[], $8::bigint[])
		WITH ORDINALITY u (person_id, to_session, time, session_id, project_id, model_id, context, fresh, place)
	GROUP BY person_id, session_id, to_session
	ON CONFLICT (person_id, session_id, to_session) DO UPDATE SET
		time = least(h.time, excluded.time), context = greatest(h.context, excluded.context), fresh = greatest(h.fresh, excluded.fresh)`

func (w *writer) addHandoff(o *origin, h *event.Handoff) {
	w.handoffs.add(o.person, h.To, o.time, o.session, o.project, o.model, h.Context, h.Fresh)
}
