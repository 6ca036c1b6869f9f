package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// rollup describes a table of sums, to which a batch adds its differences.
type rollup struct {
	table string
	// numbers and texts are the key columns, in the order of a [key]'s arrays.
	numbers, texts []string
	values         []string
	// timed marks a family of tables, one for each grain, whose numbers start with bucket, person_id and project_id.
	timed bool
	// personal marks a single table in which no two people share a row.
	personal bool
}

// key identifies a row of a rollup. Times are in Unix seconds, and booleans are 0 or 1.
type key struct {
	numbers [8]int64
	texts   [3]string
}

func keyOf(numbers ...int64) (k key) {
	copy(k.numbers[:], numbers)
	return k
}

func (k key) with(texts ...string) key {
	copy(k.texts[:], texts)
	return k
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// sums holds what one batch adds to each rollup.
type sums map[*rollup]map[key][]int64

// add adds values to a row, from its first value column on.
func (s sums) add(r *rollup, k key, values ...int64) {
	if s[r] == nil {
		s[r] = map[key][]int64{}
	}
	row := s[r][k]
	if row == nil {
		row = make([]int64, len(r.values))
		s[r][k] = row
	}
	for i, value := range values {
		row[i] += value
	}
}

// queue adds the statements for each rollup that has changed: to own for the tables whose rows are one person's, and to shared for the rest.
func (s sums) queue(own, shared *pgx.Batch) {
	for r, rows := range s {
		numbers, texts, values := make([][]int64, len(r.numbers)), make([][]string, len(r.texts)), make([][]int64, len(r.values))
		for k, row := range rows {
			for i := range numbers {
				numbers[i] = append(numbers[i], k.numbers[i])
			}
			for i := range texts {
				texts[i] = append(texts[i], k.texts[i])
			}
			for i := range values {
				values[i] = append(values[i], row[i])
			}
		}
		arrays := slices.Concat(anys(numbers), anys(texts), anys(values))
		if r.timed || r.personal {
			own.Queue(r.addition(true), arrays...)
		}
		if !r.personal {
			shared.Queue(r.addition(false), arrays...)
		}
	}
}

func anys[T any](items []T) []any {
	all := make([]any, len(items))
	for i, item := range items {
		all[i] = item
	}
	return all
}

func (r *rollup) keys() []string { return slices.Concat(r.numbers, r.texts) }

// booleans are the key columns of that type.
var booleans = []string{"fast", "us", "timely", "released"}

// addition returns the statement that takes one array a column and adds their rows to the rollup.
// Of a family's tables, it adds either to those that know the person or to the others.
func (r *rollup) addition(personal bool) string {
	columns := append(r.keys(), r.values...)
	var arrays, typed []string
	for i, column := range columns {
		kind := "bigint"
		if slices.Contains(r.texts, column) {
			kind = "text"
		}
		arrays = append(arrays, fmt.Sprintf("$%d::%s[]", i+1, kind))
		switch {
		case column == "bucket":
			column = "to_timestamp(bucket) AS bucket"
		case slices.Contains(r.numbers, column) && slices.Contains(booleans, column):
			column += " <> 0 AS " + column
		}
		typed = append(typed, column)
	}
	with := fmt.Sprintf("WITH delta AS (SELECT %s FROM unnest(%s) AS u (%s))", list(typed), list(arrays), list(columns))
	whole := "SELECT " + list(columns) + " FROM delta"
	if !r.timed {
		return with + " " + r.upsert("", whole)
	}
	var upserts []string
	if personal {
		upserts = append(upserts, r.upsert("_quarter", whole))
	}
	for _, g := range coarseGrains {
		if g.personal() == personal {
			upserts = append(upserts, r.upsert(g.suffix, r.coarsen("delta", g)))
		}
	}
	for i, upsert := range upserts[1:] {
		with += fmt.Sprintf(", add%d AS (%s)", i, upsert)
	}
	return with + " " + upserts[0]
}

// grain is one of a family's coarser tables: a unit of time, and what it has for a person and a project.
type grain struct{ suffix, unit, person, project string }

func (g grain) personal() bool { return g.person != "0" }

var coarseGrains = []grain{
	{"_daily", "day", "person_id", "project_id"},
	{"_team", "day", "0", "project_id"},
	{"_monthly", "month", "0", "project_id"},
	{"_total", "day", "0", "0"},
	{"_people", "month", "person_id", "0"},
	{"_clock", "minute", "0", "0"}, // A quarter of an hour starts on a minute, so this keeps the bucket.
}

// rebuild returns the statements that fill one of a family's coarser tables anew.
func (r *rollup) rebuild(g grain) string {
	return "DELETE FROM " + r.table + g.suffix + "; " + r.upsert(g.suffix, r.coarsen(r.table+"_quarter", g))
}

// coarsen returns a query that sums source to a grain, in the team's zone.
func (r *rollup) coarsen(source string, g grain) string {
	columns := r.keys()
	columns[0], columns[1], columns[2] = "date_trunc('"+g.unit+"', bucket, (SELECT zone FROM team))", g.person, g.project
	var positions []string
	for i := range columns {
		positions = append(positions, fmt.Sprint(i+1))
	}
	for _, value := range r.values {
		columns = append(columns, "sum("+value+")")
	}
	return fmt.Sprintf("SELECT %s FROM %s GROUP BY %s", list(columns), source, list(positions))
}

func (r *rollup) upsert(suffix, query string) string {
	var sets []string
	for _, value := range r.values {
		sets = append(sets, fmt.Sprintf("%s = t.%[1]s + excluded.%[1]s", value))
	}
	return fmt.Sprintf("INSERT INTO %s%s AS t (%s, %s) %s ON CONFLICT (%[3]s) DO UPDATE SET %[6]s",
		r.table, suffix, list(r.keys()), list(r.values), query, list(sets))
}

func list(items []string) string { return strings.Join(items, ", ") }
