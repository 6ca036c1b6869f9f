package report

import (
	"errors"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"stopgate/agent/price"
	"stopgate/server/store"
)

// Filter narrows a [View]. An empty field matches everything.
type Filter struct {
	// From is included and To is not. Both are multiples of [store.Quarter].
	From, To time.Time
	// Zone is where dates are read and days are cut.
	Zone *time.Location
	// Person is an e-mail address, and Model a canonical name.
	Project, Person, Model string
	// Rule keeps the stops on which the rule fired, and the tokens spent answering its blocks.
	Rule string
}

// FilterError says which parameter of a query is wrong.
type FilterError struct {
	Parameter string
	Err       error
}

func (e *FilterError) Error() string { return e.Parameter + ": " + e.Err.Error() }

func parseFilter(query url.Values, teamZone *time.Location) (Filter, error) {
	for _, name := range []string{"project", "person", "model", "rule"} {
		if value := query.Get(name); !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
			return Filter{}, &FilterError{name, errors.New("must be UTF-8 text")}
		}
	}
	f := Filter{
		Zone: teamZone, Project: query.Get("project"), Person: strings.ToLower(query.Get("person")),
		Model: price.Canonical(query.Get("model")), Rule: query.Get("rule"),
	}
	var err error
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
	if !f.To.IsZero() && !f.From.Before(f.To) {
		return f, &FilterError{"to", errors.New("must come after from")}
	}
	return f, nil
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
