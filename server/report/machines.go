package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// SilentSessions is how many sessions must start with no stop among them before that looks like a fault, and not like someone who opened the client and left.
	SilentSessions = 3
	// QuietAfter is longer than a long weekend.
	QuietAfter = 4 * 24 * time.Hour
)

// State is the most pressing thing about a machine.
type State string

// States lists the states, the most pressing first.
var States = []State{Silent, Tampered, Losing, Paused, Outdated, Quiet, Healthy, Revoked}

// The states.
const (
	Silent   State = "silent"        // its sessions start, and none reports a stop
	Tampered State = "tampered"      // the gate's settings or state were changed
	Losing   State = "losing_events" // it has dropped events, or the server has refused some
	Paused   State = "paused"
	Outdated State = "outdated" // it last reported an older policy than the team's
	Quiet    State = "quiet"    // not seen for [QuietAfter]
	Healthy  State = "healthy"
	Revoked  State = "revoked"
)

// Activity is what some machines did on the days, in UTC, that a range touches.
type Activity struct {
	Sessions         int64 `json:"sessions"`
	SessionsWithStop int64 `json:"sessions_with_stop"`
	Stops            int64 `json:"stops"`
	Unchecked        int64 `json:"unchecked"`
	HookCalls        int64 `json:"hook_calls"`
	HookMicros       int64 `json:"hook_micros" doc:"The sum over those calls"`
	SlowHooks        int64 `json:"slow_hooks" doc:"Calls that took over 100 ms"`
	Pauses           int64 `json:"pauses"`
	Tampers          int64 `json:"tampers"`
}

const activityColumns = "sessions sessions_with_stop stops unchecked hook_calls hook_micros slow_hooks pauses tampers"

func (a *Activity) fields() []*int64 {
	return []*int64{&a.Sessions, &a.SessionsWithStop, &a.Stops, &a.Unchecked, &a.HookCalls, &a.HookMicros, &a.SlowHooks, &a.Pauses, &a.Tampers}
}

// Machine is a machine's latest state and its activity.
type Machine struct {
	ID          int64      `json:"id"`
	Name        string     `json:"name"`
	Person      string     `json:"person"`
	State       State      `json:"state" doc:"The first that applies of revoked, silent, tampered, losing_events, paused, outdated, quiet and healthy"`
	OS          string     `json:"os"`
	Arch        string     `json:"arch"`
	Agent       string     `json:"agent"`
	Client      string     `json:"client"`
	Policy      int        `json:"policy"`
	Ephemeral   bool       `json:"ephemeral"`
	LastSeen    time.Time  `json:"last_seen"`
	LastStop    *time.Time `json:"last_stop"`
	PausedUntil *time.Time `json:"paused_until"`
	Backlog     int64      `json:"backlog"`
	Dropped     int64      `json:"dropped"`
	Quarantined int64      `json:"quarantined"`
	Activity

	revoked bool
	// sinceStop counts the sessions begun on the days after that of its last stop, at least up to [SilentSessions].
	sinceStop int64
}

// Fleet holds the totals of the team's machines.
type Fleet struct {
	Machines  int64 `json:"machines" doc:"Those that are not revoked"`
	Reporting int64 `json:"reporting" doc:"Those that reported a stop in the range, and have not gone silent since"`
	Silent    int64 `json:"silent" doc:"Those whose sessions start and report no stop"`
	Activity
}

// Machines returns the machines that the viewer may see, the most pressing first.
func (v *View) Machines(ctx context.Context) (Page[Machine], error) {
	page, _, err := v.own().MachinesAndFleet(ctx)
	return page, err
}

// Fleet returns the totals of the view's machines.
func (v *View) Fleet(ctx context.Context) (Fleet, error) {
	machines, err := v.machines(ctx)
	if err != nil {
		return Fleet{}, err
	}
	return v.fleetOf(ctx, machines)
}

// MachinesAndFleet is [View.Machines] and [View.Fleet] from one read.
func (v *View) MachinesAndFleet(ctx context.Context) (Page[Machine], Fleet, error) {
	machines, err := v.machines(ctx)
	if err != nil {
		return Page[Machine]{}, Fleet{}, err
	}
	fleet, err := v.fleetOf(ctx, machines)
	if err != nil {
		return Page[Machine]{}, Fleet{}, err
	}
	machines = slices.DeleteFunc(machines, func(m Machine) bool { return v.OwnOnly() && m.Person != v.viewer.Email })
	slices.SortFunc(machines, func(a, b Machine) int {
		return cmp.Or(slices.Index(States, a.State)-slices.Index(States, b.State), cmp.Compare(a.Person, b.Person), cmp.Compare(a.ID, b.ID))
	})
	page, err := cut(v, machines, func(m Machine) string { return fmt.Sprint(m.ID) })
	return page, fleet, err
}

func (v *View) fleetOf(ctx context.Context, machines []Machine) (f Fleet, err error) {
	f.Activity, err = v.erasedActivity(ctx)
	sums := f.fields()
	for _, m := range machines {
		for i, n := range m.fields() {
			*sums[i] += *n
		}
		if m.State == Revoked {
			continue
		}
		f.Machines++
		if m.State == Silent {
			f.Silent++
		} else if m.Stops > 0 {
			f.Reporting++
		}
	}
	return f, err
}

// machines returns those that had joined by the end of the range, but for ephemeral ones that were gone before it.
func (v *View) machines(ctx context.Context) ([]Machine, error) {
	q, period := v.newQuery(), v.period()
	condition := "(c.active OR m.first_seen < " + q.arg(period.to) + " AND (NOT m.ephemeral OR m.last_seen >= " + q.arg(period.from) + "))"
	if v.Person != "" {
		condition += " AND m.person_id = " + q.arg(v.ids["person_id"])
	}
	if v.byWork() {
		condition += " AND " + q.worked()
	}
	sql := `
		SELECT m.id, m.name, coalesce(u.email, ''), m.os, m.arch, m.agent, m.client, m.policy, m.ephemeral, m.last_seen, m.last_stop,
			m.paused_until, m.backlog, m.dropped, m.quarantined, k.id IS NULL OR k.revoked_at IS NOT NULL,
			(SELECT coalesce(sum(sessions), 0) FROM (
				SELECT sessions FROM machine_counts WHERE machine_id = m.id AND sessions > 0 AND bucket > coalesce(m.last_stop, '-infinity')
				AND ` + q.within("bucket", v.machineDays()) + ` LIMIT ` + fmt.Sprint(SilentSessions) + `) since),
			coalesce(c.sums, '{}')
		FROM machines m LEFT JOIN users u ON u.id = m.person_id LEFT JOIN tokens k ON k.id = m.token_id LEFT JOIN (
			SELECT machine_id, ARRAY[` + sums(activityColumns) + `] AS sums, sum(sign * (events + requests + sessions)) > 0 AS active
			FROM ` + q.machineCounts() + ` GROUP BY 1
		) c ON c.machine_id = m.id WHERE ` + condition
	rows := q.read(ctx, sql)
	machines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (m Machine, err error) {
		var sums []int64
		err = row.Scan(&m.ID, &m.Name, &m.Person, &m.OS, &m.Arch, &m.Agent, &m.Client, &m.Policy, &m.Ephemeral, &m.LastSeen, &m.LastStop,
			&m.PausedUntil, &m.Backlog, &m.Dropped, &m.Quarantined, &m.revoked, &m.sinceStop, &sums)
		for i, field := range m.fields()[:len(sums)] {
			*field = sums[i]
		}
		m.State = v.state(m)
		return m, err
	})
	if err != nil {
		return nil, fmt.Errorf("list machines: %w", err)
	}
	return machines, nil
}

// worked is the condition that the owner of the machine called m had requests or findings that match the filter.
func (q *query) worked() string {
	family, counted := "tokens", "requests" // A silent machine has these and no stops.
	if q.Rule != "" {
		family, counted = "findings", "(stops + gates)"
	}
	if q.Project == "" {
		return "m.person_id IN (SELECT person_id FROM " + q.rollup(family, "person_id") + " GROUP BY 1 HAVING sum(sign * " + counted + ") > 0)"
	}
	var ways []string
	for _, p := range q.inside(byDay) {
		if rows := "(" + q.rows(family, q.tables("person_id")[p.grain], p.span) + ") t"; p.grain == byDay {
			// OFFSET 0 makes this one look-up for each machine, and not a reading of the whole project. Quarters have no index for that.
			ways = append(ways, "EXISTS (SELECT FROM "+rows+" WHERE t.person_id = m.person_id OFFSET 0)")
		} else {
			ways = append(ways, "m.person_id IN (SELECT person_id FROM "+rows+")")
		}
	}
	return "(" + strings.Join(ways, " OR ") + ")"
}

func (v *View) state(m Machine) State {
	switch {
	case m.revoked:
		return Revoked
	case m.sinceStop >= SilentSessions:
		return Silent
	case m.Tampers > 0:
		return Tampered
	case m.Dropped+m.Quarantined > 0:
		return Losing
	case m.PausedUntil != nil && m.PausedUntil.After(v.Now):
		return Paused
	case m.Ephemeral:
		return Healthy
	case m.Policy < v.Team.Policy:
		return Outdated
	case v.Now.Sub(m.LastSeen) > QuietAfter:
		return Quiet
	}
	return Healthy
}
