package report

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DefaultRows is a page of a list. A table of totals comes whole, up to [MaxRows].
const DefaultRows = 100

// Page is some of a table's rows.
type Page[R any] struct {
	Rows []R `json:"rows"`
	// Next is the value of "after" for the following page, and empty on the last.
	Next string `json:"next,omitempty"`
}

var errBadCursor = &FilterError{"after", errors.New("is not a place in this table; start again from its first page")}

func (v *View) listLimit() int { return cmp.Or(v.Limit, DefaultRows) }

// pageOf makes a page of rows that were read with one to spare.
func pageOf[R any](rows []R, limit int, key func(R) string) Page[R] {
	if len(rows) <= limit {
		return Page[R]{Rows: append([]R{}, rows...)}
	}
	return Page[R]{rows[:limit], key(rows[limit-1])}
}

// cut returns the view's page of a whole table, whose rows have unique names.
func cut[R any](v *View, rows []R, name func(R) string) (Page[R], error) {
	key := func(r R) string { return cmp.Or(name(r), None) }
	if v.After != "" {
		last := slices.IndexFunc(rows, func(r R) bool { return key(r) == v.After })
		if last < 0 {
			return Page[R]{}, errBadCursor
		}
		rows = rows[last+1:]
	}
	return pageOf(rows, cmp.Or(v.Limit, MaxRows), key), nil
}

// cursor is a place in a list that is ordered by time and then by a unique key.
type cursor struct {
	time time.Time
	key  string
}

func (c cursor) String() string { return strconv.FormatInt(c.time.UnixMicro(), 10) + "_" + c.key }

// cursor returns the place that the filter names, whose time is zero on the first page.
func (v *View) cursor(valid func(key string) bool) (cursor, error) {
	if v.After == "" {
		return cursor{}, nil
	}
	digits, key, _ := strings.Cut(v.After, "_")
	micros, err := strconv.ParseUint(digits, 10, 58) // Up to the year 11000, which Postgres can hold.
	if err != nil || !valid(key) {
		return cursor{}, errBadCursor
	}
	return cursor{time.UnixMicro(int64(micros)), key}, nil
}

// before is the condition that pages a list from the newest row to the oldest.
func (q *query) before(c cursor, timeColumn, keyColumn string) string {
	if c.time.IsZero() {
		return "true"
	}
	at := q.arg(c.time)
	return timeColumn + " <= " + at + " AND (" + timeColumn + " < " + at + " OR " + keyColumn + " < " + q.arg(c.key) + ")"
}

func isEventID(text string) bool {
	return len(text) == 32 && strings.Trim(text, "0123456789abcdef") == ""
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 63)
	return err == nil
}

func isText(string) bool { return true }
