package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/server/store"
)

// MachineEvent is one of the events that an [Activity] counts.
type MachineEvent struct {
	ID          string     `json:"id"`
	Time        time.Time  `json:"time"`
	Type        event.Type `json:"type"`
	Machine     int64      `json:"machine" doc:"0 once its owner is erased"`
	MachineName string     `json:"machine_name"`
	Person      string     `json:"person"`
	Project     string     `json:"project"`
	Model       string     `json:"model"`
	Session     int64      `json:"session" doc:"0 for none"`
	Judgement
	Until *time.Time `json:"until" doc:"When a pause was set to end"`
}

// ActivitySubsets has the events behind each count of an [Activity]. The first is the default.
var ActivitySubsets = []Subset{
	{Name: "calls", Title: "Hook calls", condition: isJudged + " AND t.micros > 0", counted: "hook_calls"},
	{Name: "slow", Title: "Slow hook calls", condition: fmt.Sprint(isJudged, " AND t.micros > ", store.SlowHook.Microseconds()), counted: "slow_hooks"},
	{Name: "stops", Title: "Stops", condition: isStop, counted: "stops"},
	{Name: "unchecked", Title: "Unchecked stops", condition: isStop + " AND t.verdict = 'unchecked'", counted: "unchecked"},
	{Name: "pauses", Title: "Pauses", condition: "t.type = 'pause' AND t.code <> '" + string(store.Resumed) + "'", counted: "pauses"},
	{Name: "tampering", Title: "Tampering", condition: "t.type = 'tamper'", counted: "tampers"},
	{Name: "faults", Title: "Faults outside stops", condition: "t.type = 'fault'", counted: "faults"},
}

func activityParameters() []Parameter {
	return []Parameter{showParameter(ActivitySubsets), {Name: "machine", Description: "The id of a row of machines"}}
}

// machineDays returns the days in UTC that the range touches, which is how machines' counts are kept.
func (v *View) machineDays() span {
	days := v.period()
	return span{days.from.Truncate(24 * time.Hour), days.to.Add(24*time.Hour - 1).Truncate(24 * time.Hour)}
}

// machineCounts is a [union] of the machines' counts on those days.
func (q *query) machineCounts() string {
	return union(covering{zone: time.UTC, now: q.Now}.pieces(q.machineDays(), byMonth), func(p piece) string {
		return "SELECT * FROM " + map[grain]string{byDay: "machine_counts", byMonth: "machine_months"}[p.grain] + " WHERE " + q.within("bucket", p.span)
	})
}

// byWork reports whether to keep only the machines of the people who had requests or findings with a project, model or rule.
// Their counts are of all that they did, so a member could single a colleague out that way.
func (v *View) byWork() bool { return v.viewer.SeesEveryone && v.Project+v.Model+v.Rule != "" }

// keepsErased reports whether the filter keeps machine 0, which has the counts of everyone who was erased.
func (v *View) keepsErased() bool { return !v.byWork() && (v.Person == "" || v.Person == None) }

func (v *View) erasedActivity(ctx context.Context) (a Activity, err error) {
	if !v.keepsErased() {
		return a, nil
	}
	q := v.newQuery()
	sql := `SELECT ` + sums(activityColumns) + ` FROM ` + q.machineCounts() + ` WHERE machine_id = 0 GROUP BY machine_id`
	var fields []any
	for _, field := range a.fields() {
		fields = append(fields, field)
	}
	if err := v.db.QueryRow(ctx, sql, q.args...).Scan(fields...); err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return a, fmt.Errorf("sum the machines of erased people: %w", err)
	}
	return a, nil
}

// MachineEvents returns the events behind a count of [View.Machines], newest first.
// Like the count, they are those of whole machines, on the days in UTC that the range touches.
func (v *View) MachineEvents(ctx context.Context) (Page[MachineEvent], error) {
	subset, err := v.Subset(ActivitySubsets)
	if err != nil {
		return Page[MachineEvent]{}, err
	}
	after, err := v.cursor(isEventID)
	if err != nil {
		return Page[MachineEvent]{}, err
	}
	machines, err := v.own().machineIDs(ctx)
	if err != nil {
		return Page[MachineEvent]{}, err
	}
	days := v.machineDays()
	if !after.time.IsZero() && after.time.Before(days.to) {
		days.to = after.time.Add(time.Microsecond)
	}
	// As in [query.guided], the counts name the days and the machines that have anything to find.
	q := v.newQuery()
	sql := fmt.Sprintf(`
		SELECT %s, t.time, t.type, t.machine_id, coalesce((SELECT name FROM machines WHERE id = t.machine_id), ''), %s, t.session_id, %s,
			CASE WHEN t.type = 'pause' THEN raw END
		FROM (SELECT t.* FROM (
			SELECT bucket, array_agg(machine_id) AS machines FROM machine_counts WHERE %s AND machine_id = ANY(%s) AND %s > 0
			AND bucket > (SELECT min(time) FROM events) - interval '24 hours' GROUP BY 1 ORDER BY 1 DESC
		) day, LATERAL (
			SELECT t.* FROM unnest(day.machines) machine, LATERAL (
				SELECT * FROM events t WHERE t.person_id = coalesce((SELECT person_id FROM machines WHERE id = machine), 0) AND t.machine_id = machine
				AND t.time >= day.bucket AND t.time < day.bucket + interval '24 hours' AND %s AND %s
				ORDER BY t.time DESC FETCH FIRST %[9]d ROWS WITH TIES
			) t ORDER BY t.time DESC, t.id DESC LIMIT %[9]d
		) t LIMIT %[9]d) t ORDER BY t.time DESC, t.id DESC`,
		eventID, originNames, judgementColumns, q.within("bucket", days), q.arg(machines), subset.counted,
		subset.condition, q.before(after, "t.time", "t.id"), v.listLimit()+1)
	rows := q.read(ctx, sql)
	events, err := collect(rows, "machines' events", func(e *MachineEvent) []any {
		return slices.Concat([]any{&e.ID, &e.Time, &e.Type, &e.Machine, &e.MachineName, &e.Person, &e.Project, &e.Model, &e.Session},
			e.fields(), []any{pauseEnd{e}})
	})
	return pageOf(events, v.listLimit(), func(e MachineEvent) string { return cursor{e.Time, e.ID}.String() }), err
}

// machineIDs returns the view's machines, or of those the one that its "machine" names.
func (v *View) machineIDs(ctx context.Context) (ids []int64, err error) {
	only := v.query.Get("machine")
	if only != "" && !isNumber(only) {
		return nil, &FilterError{"machine", errors.New("must be the id of a row of machines")}
	}
	machines, err := v.machines(ctx)
	if v.keepsErased() {
		machines = append(machines, Machine{})
	}
	for _, m := range machines {
		if only == "" || only == strconv.FormatInt(m.ID, 10) {
			ids = append(ids, m.ID)
		}
	}
	return ids, err
}

// pauseEnd scans a pause's JSON for its length, which holds on a wrong clock too. It comes after the pause's time.
type pauseEnd struct{ of *MachineEvent }

func (p pauseEnd) Scan(raw any) error {
	text, _ := raw.(string)
	if sent := decode(text); !sent.Until.IsZero() {
		p.of.Until = new(p.of.Time.Add(sent.Until.Sub(sent.Time)))
	}
	return nil
}
