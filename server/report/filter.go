package report

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"stopgate/agent/price"
	"stopgate/server/store"
)

const (
	// MaxDays is ten years, which is more points than a screen has pixels.
	MaxDays = 3660
	// DefaultDays is the range of a report that needs one and was given none. A month shows a trend.
	DefaultDays = 30
	// MaxRows bounds one answer, so that none holds a connection for long.
	MaxRows = 5000
	// None is the filter for events with no project or model, or whose person was erased.
	None = "(none)"
)

// Filter narrows a [View]. An empty field matches everything.
type Filter struct {
	// From is included and To is not. Both are multiples of [store.Quarter].
	From, To time.Time
	// Days is the length of the range, if it was asked for that way.
	Days int
	// Zone is where dates are read and days are cut.
	Zone *time.Location
	// Person is an e-mail address, and Model a canonical name.
	Project, Person, Model string
	// Rule keeps the stops on which the rule fired, and the tokens spent answering its blocks.
	Rule string

	// After is the Next of the previous page.
	After string
	// Limit is the most rows to return, or 0 for the table's default.
	Limit int
}

// FilterError says which parameter of a query is wrong.
type FilterError struct {
	Parameter string
	Err       error
}

func (e *FilterError) Error() string { return e.Parameter + ": " + e.Err.Error() }

func parseFilter(query url.Values, teamZone *time.Location, now time.Time) (Filter, error) {
	for _, name := range []string{"project", "person", "model", "rule", "after"} {
		if value := query.Get(name); !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
			return Filter{}, &FilterError{name, errors.New("must be UTF-8 text")}
		}
	}
	f := Filter{
		Zone: teamZone, Project: query.Get("project"), Person: strings.ToLower(strings.TrimSpace(query.Get("person"))),
		Model: price.Canonical(query.Get("model")), Rule: query.Get("rule"), After: query.Get("after"),
	}
	var err error
	if f.Limit, err = parseCount(query, "limit", MaxRows); err != nil {
		return f, err
	}
	if f.Days, err = parseCount(query, "days", MaxDays); err != nil {
		return f, err
	}
	if name := query.Get("tz"); name != "" {
		if f.Zone, err = store.LoadZone(name); err != nil {
			return f, &FilterError{"tz", err}
		}
	}
	if f.From, err = parseBound(query.Get("from"), f.Zone, false); err != nil {
		return f, &FilterError{"from", err}
	}
	if f.To, err = parseBound(query.Get("to"), f.Zone, true); err != nil {
		return f, &FilterError{"to", err}
	}
	switch {
	case f.Days != 0 && !f.From.IsZero():
		return f, &FilterError{"days", errors.New("cannot be given with from")}
	case f.Days != 0:
		return f, f.bound(now)
	case !f.To.IsZero() && !f.From.Before(f.To):
		return f, &FilterError{"to", errors.New("must come after from")}
	}
	return f, nil
}

// bound gives the range whichever ends it lacks.
func (f *Filter) bound(now time.Time) error {
	if f.To.IsZero() {
		f.To = Midnight(now.In(f.Zone), 1)
	}
	if f.From.IsZero() {
		if f.Days == 0 {
			f.Days = DefaultDays
		}
		f.From = Midnight(f.To.Add(-1).In(f.Zone), 1-f.Days)
	}
	switch {
	case !f.From.Before(f.To):
		return &FilterError{"from", errors.New("is in the future")}
	case f.From.Before(Midnight(f.To.Add(-1).In(f.Zone), 1-MaxDays)):
		return &FilterError{"from", fmt.Errorf("a range covers at most %d days", MaxDays)}
	}
	return nil
}

func parseCount(query url.Values, name string, most int) (int, error) {
	if query.Get(name) == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(query.Get(name))
	if err != nil || n < 1 || n > most {
		return 0, &FilterError{name, fmt.Errorf("must be a whole number from 1 to %d", most)}
	}
	return n, nil
}

// parseBound widens a range to whole days for a date, and to whole quarters of an hour for a time.
func parseBound(text string, zone *time.Location, end bool) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		noon := time.Date(date.Year(), date.Month(), date.Day(), 12, 0, 0, 0, zone)
		if end {
			return Midnight(noon, 1), nil
		}
		return Midnight(noon, 0), nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return t, errors.New("must be a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z")
	}
	if end {
		t = t.Add(store.Quarter - 1)
	}
	return t.Truncate(store.Quarter), nil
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
