// Package report reads what ingest stored, for pages and the API alike.
//
// Every read goes through a [View], which joins a viewer to a filter and is
// the one place that decides what the viewer may see.
package report

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/price"
	"stopgate/server/store"
)

// fineSpan is the longest range that is charted from quarter-hour rollups.
const fineSpan = 14*24*time.Hour + time.Hour

// ErrForbidden says that the viewer may not see what the filter asks for.
var ErrForbidden = errors.New("only admins see another person's figures")

// Viewer is who is reading.
type Viewer struct {
	ID    int64
	Email string
	Admin bool
}

// View is the data that matches a filter, as one viewer may see it.
type View struct {
	Filter
	db       *store.Store
	viewer   Viewer
	teamZone *time.Location
	prices   price.Table
}

// Open returns the view that a URL's query asks for. It fails with a [*FilterError] or [ErrForbidden] if that is the asker's fault.
func Open(ctx context.Context, db *store.Store, viewer Viewer, query url.Values) (*View, error) {
	team, err := db.Team(ctx)
	if err != nil {
		return nil, err
	}
	filter, err := parseFilter(query, team.Zone)
	if err != nil {
		return nil, err
	}
	if filter.Person != "" && filter.Person != viewer.Email && !viewer.Admin {
		return nil, ErrForbidden
	}
	return &View{filter, db, viewer, team.Zone, price.Builtin()}, nil
}

// selection is the FROM and WHERE of a query, with the arguments that they name.
type selection struct {
	table      string
	conditions []string
	args       pgx.NamedArgs
}

func (s *selection) where(condition, name string, value any) {
	s.conditions, s.args[name] = append(s.conditions, condition), value
}

// sql calls the table t, and puts joins after it.
func (s *selection) sql(joins string) string {
	return fmt.Sprintf(" FROM %s t %s WHERE %s ", s.table, joins, strings.Join(s.conditions, " AND "))
}

// matching selects a table's rows by every part of the filter except the rule.
func (v *View) matching(table, timeColumn string) *selection {
	s := &selection{table, []string{"true"}, pgx.NamedArgs{}}
	if !v.From.IsZero() {
		s.where("t."+timeColumn+" >= @from", "from", v.From)
	}
	if !v.To.IsZero() {
		s.where("t."+timeColumn+" < @to", "to", v.To)
	}
	if v.Project != "" {
		s.where("t.project_id = (SELECT id FROM projects WHERE name = @project)", "project", v.Project)
	}
	if v.Model != "" {
		s.where("t.model_id = (SELECT id FROM models WHERE name = @model)", "model", v.Model)
	}
	if v.Person != "" {
		s.where("t.person_id = (SELECT id FROM users WHERE email = @person)", "person", v.Person)
	}
	return s
}

// rollup selects from the smallest tables of a family that answer exactly, for a
// query that groups by the given column. With fine, that is always the quarter-hour one.
func (v *View) rollup(family, groupedBy string, fine bool) *selection {
	if family == "stops" && v.Rule != "" {
		family = "findings"
	}
	s := v.matching(family, "bucket")
	switch {
	case fine || !v.wholeDays():
		s.table += "_quarter"
	case v.Person != "" || groupedBy == "person_id":
		s.table += "_daily"
	case v.Project == "" && groupedBy != "project_id":
		s.table += "_total"
	case groupedBy == "bucket":
		s.table += "_team"
	default:
		s.table = fmt.Sprintf(`(SELECT * FROM %s_monthly WHERE bucket >= @months_from AND bucket < @months_to
			UNION ALL SELECT * FROM %[1]s_team WHERE bucket < @months_from
			UNION ALL SELECT * FROM %[1]s_team WHERE bucket >= @months_to)`, family)
		s.args["months_from"], s.args["months_to"] = v.wholeMonths()
	}
	if v.Rule != "" {
		s.where("t.rule_id = (SELECT id FROM rules WHERE name = @rule)", "rule", v.Rule)
	}
	return s
}

// detail selects single events. A member sees only their own.
func (v *View) detail() *selection {
	s := v.matching("events", "time")
	if v.Rule != "" {
		s.where("(SELECT id FROM rules WHERE name = @rule) = ANY(t.rule_ids)", "rule", v.Rule)
	}
	if !v.viewer.Admin {
		s.where("t.person_id = @viewer", "viewer", v.viewer.ID)
	}
	return s
}

// wholeDays reports whether the range starts and ends where the team's days do.
func (v *View) wholeDays() bool {
	for _, bound := range []time.Time{v.From, v.To} {
		if !bound.IsZero() && !bound.Equal(Midnight(bound.In(v.teamZone), 0)) {
			return false
		}
	}
	return true
}

// wholeMonths returns the part of the range that is made of the team's months, which may be empty.
func (v *View) wholeMonths() (from, to time.Time) {
	to = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	if end := v.To.In(v.teamZone); !end.IsZero() {
		to = Midnight(end, 1-end.Day())
	}
	if from = v.From.In(v.teamZone); !from.IsZero() && from.Day() > 1 {
		lastDay := time.Date(from.Year(), from.Month()+1, 0, 12, 0, 0, 0, v.teamZone)
		from = Midnight(lastDay, 1)
	}
	if from.After(to) {
		return to, to
	}
	return from, to
}

// Midnight returns the start of the day that comes the given number of days after t's, in t's zone.
func Midnight(t time.Time, days int) time.Time {
	year, month, day := t.Date()
	start := time.Date(year, month, day+days, 0, 0, 0, 0, t.Location())
	if start.Hour() > 12 { // The clocks skipped this midnight, and time.Date fell back to the day before.
		_, start = start.ZoneBounds()
	}
	return start
}
