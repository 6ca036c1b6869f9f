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
		projects[i], models[i] = cmp.Or(projects[i], w.projects.ids[e.Project]), cmp.Or(models[i], w.models.ids[e.Model])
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

// savePlan replaces a plan's tally, unless a later one is already stored.
func (w *writer) savePlan(o *origin, p *event.Plan) {
	w.last.Queue(`
		INSERT INTO plans AS p (person_id, name, time, session_id, project_id, model_id, steps, proved, open, dropped, manual)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (person_id, name) DO UPDATE SET time = $3, session_id = $4, project_id = $5, model_id = $6,
			steps = $7, proved = $8, open = $9, dropped = $10, manual = $11
		WHERE p.time <= $3`,
		o.person, p.ID, o.time, o.session, o.project, o.model, p.Steps, p.Proved, p.Open, p.Dropped, p.Manual)
}

// saveHandoff keeps one row for a pair of sessions, whose sizes may be reported at different times.
func (w *writer) saveHandoff(o *origin, h *event.Handoff) {
	w.last.Queue(`
		INSERT INTO handoffs AS h (person_id, to_session, time, session_id, project_id, model_id, context, fresh)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (person_id, session_id, to_session) DO UPDATE SET
			time = least(h.time, $3), context = greatest(h.context, $7), fresh = greatest(h.fresh, $8)`,
		o.person, h.To, o.time, o.session, o.project, o.model, h.Context, h.Fresh)
}
