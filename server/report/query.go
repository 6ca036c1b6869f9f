package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

// query collects the arguments of one statement. Nothing that a user or an agent supplied enters SQL in any other way.
type query struct {
	*View
	args []any
}

func (v *View) newQuery() *query { return &query{View: v} }

// arg returns the placeholder of a value.
func (q *query) arg(value any) string {
	q.args = append(q.args, value)
	return "$" + strconv.Itoa(len(q.args))
}

// dimensions is the condition on the project, person and model of the table called t.
func (q *query) dimensions() string { return q.whose() + q.named("model_id", q.Model) }

// whose is the same for the project and person alone.
func (q *query) whose() string {
	return "true" + q.named("project_id", q.Project) + q.named("person_id", q.Person)
}

// named adds the condition on a column, if the filter gives a name for it.
func (q *query) named(column, name string) string {
	if name == "" {
		return ""
	}
	return " AND t." + column + " = " + q.arg(q.ids[column])
}

// span is a range of time that includes only its start.
type span struct{ from, to time.Time }

// period returns the filter's range, with times beyond any event for the ends that it lacks.
func (v *View) period() span {
	s := span{v.From, v.To}
	if s.from.IsZero() {
		s.from = time.Date(2000, 1, 1, 0, 0, 0, 0, v.Team.Zone)
	}
	if s.to.IsZero() {
		s.to = time.Date(9000, 1, 1, 0, 0, 0, 0, v.Team.Zone)
	}
	return s
}

func (q *query) within(column string, s span) string {
	return fmt.Sprintf("%s >= %s AND %[1]s < %[3]s", column, q.arg(s.from), q.arg(s.to))
}

// matching is the filter's condition on a table called t that has a time and rule_ids: events, plans or hand-offs.
func (q *query) matching() string {
	condition := q.within("t.time", q.period()) + " AND " + q.dimensions()
	if q.Rule != "" {
		condition += " AND " + q.arg(q.ids["rule_id"]) + " = ANY(t.rule_ids)"
	}
	return condition
}

// tables returns the suffix of the smallest rollup at each grain that knows the filter's dimensions and the grouped one.
func (v *View) tables(groupedBy string) []string {
	person, project := v.Person != "" || groupedBy == "person_id", v.Project != "" || groupedBy == "project_id"
	switch {
	case person && (project || v.Person != ""):
		return []string{"_quarter", "_daily"}
	case person:
		return []string{"_quarter", "_daily", "_people"}
	case project:
		return []string{"_quarter", "_team", "_monthly"}
	default:
		return []string{"_clock", "_total"}
	}
}

// byRule names the family that has another's sums for each rule.
var byRule = map[string]string{"stops": "findings", "tokens": "answers"}

// rows is a family's rows in one table and span that match the filter.
func (q *query) rows(family, suffix string, s span) string {
	if narrower, has := byRule[family]; has && q.Rule != "" {
		family = narrower
	}
	condition := q.within("t.bucket", s) + " AND " + q.dimensions()
	if q.Rule != "" {
		condition += " AND t.rule_id = " + q.arg(q.ids["rule_id"])
	}
	return "SELECT * FROM " + family + suffix + " t WHERE " + condition
}

// rollup is a [union] of a family's rows whose [sums] are those of the filter.
func (q *query) rollup(family, groupedBy string) string {
	tables := q.tables(groupedBy)
	pieces := covering{zone: q.Team.Zone, now: q.Now}.pieces(q.period(), grain(len(tables)-1))
	return union(pieces, func(p piece) string { return q.rows(family, tables[p.grain], p.span) })
}

// inside returns the pieces, of at most a grain, whose every row is within the filter's range.
func (v *View) inside(coarsest grain) []piece {
	return covering{zone: v.Team.Zone, inside: true}.pieces(v.period(), coarsest)
}

// collect scans rows into the fields that a function picks from each.
func collect[R any](rows pgx.Rows, what string, fields func(*R) []any) ([]R, error) {
	all, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r R, err error) {
		err = row.Scan(fields(&r)...)
		return r, err
	})
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", what, err)
	}
	return all, nil
}
