// Package report reads what ingest stored, for pages and the API alike.
//
// Every read goes through a [View], which joins a viewer to a filter and is
// the one place that decides what the viewer may see: totals that name nobody,
// and the detail of their own work or, if they see everyone, of anyone's.
package report

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"time"

	"stopgate/agent/price"
	"stopgate/server/store"
)

var (
	// ErrForbidden says that the viewer may not see what the filter asks for.
	ErrForbidden = errors.New("only admins see another person's figures")
	// ErrNotFound says that a block or a session does not exist, or is not the viewer's to see.
	ErrNotFound = errors.New("there is no such block or session, or it is another person's")
)

// Viewer is who is reading.
type Viewer struct {
	ID    int64
	Email string
	// SeesEveryone is true of admins, and of members if the team has opened its figures.
	SeesEveryone bool
}

// View is the data that matches a filter, as one viewer may see it.
type View struct {
	Filter
	Team store.Team
	Now  time.Time

	db     *store.Store
	viewer Viewer
	// query has the parameters that only some tables take.
	query  url.Values
	prices price.Table
	// ids are those of the filter's names by column. A name that was never seen has one that matches nothing.
	ids map[string]int64
}

// Open returns the view that a URL's query asks for. It fails with a [*FilterError] or [ErrForbidden] if that is the asker's fault.
func Open(ctx context.Context, db *store.Store, viewer Viewer, rawQuery string, now time.Time) (*View, error) {
	// A pair that cannot be read is an error, since dropping it would widen the filter.
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, &FilterError{"the query", err}
	}
	v := &View{Now: now, db: db, viewer: viewer, query: query}
	if v.Team, err = db.Team(ctx); err != nil {
		return nil, err
	}
	if v.Filter, err = parseFilter(query, v.Team.Zone, now); err != nil {
		return nil, err
	}
	if v.Person != "" && v.Person != viewer.Email && !viewer.SeesEveryone {
		return nil, ErrForbidden
	}
	if v.prices, err = db.Prices(ctx); err != nil {
		return nil, err
	}
	return v, v.resolve(ctx)
}

// resolve looks the names up first, so that Postgres plans each query for the very values in it.
func (v *View) resolve(ctx context.Context) error {
	var project, person, model, rule int64
	err := v.db.QueryRow(ctx, `
		SELECT coalesce((SELECT id FROM projects WHERE name = $1), -($1 <> $5)::int),
			coalesce((SELECT id FROM users WHERE email = $2), -($2 <> $5)::int),
			coalesce((SELECT id FROM models WHERE name = $3), -($3 <> $5)::int),
			coalesce((SELECT id FROM rules WHERE name = $4), -1)`,
		v.Project, v.Person, v.Model, v.Rule, None).Scan(&project, &person, &model, &rule)
	if err != nil {
		return fmt.Errorf("look up the filter's names: %w", err)
	}
	v.ids = map[string]int64{"project_id": project, "person_id": person, "model_id": model, "rule_id": rule}
	return nil
}

// Bound gives the range both ends: it ends with today, and has [DefaultDays], unless the filter says otherwise.
func (v *View) Bound() error { return v.bound(v.Now) }

// OwnOnly reports whether lists hold only the viewer's own rows, while totals hold everyone's.
func (v *View) OwnOnly() bool { return !v.viewer.SeesEveryone && v.Person == "" }

// First returns the view for the first rows of a table, whatever page was asked for.
func (v *View) First(rows int) *View {
	first := *v
	first.After, first.Limit = "", rows
	return &first
}

// Lately returns the view of at most the last week of a bounded one, counting back from today if it reaches further.
func (v *View) Lately() *View {
	lately, end := *v, v.To.Add(-1)
	if end.After(v.Now) {
		end = v.Now
	}
	if start := Midnight(end.In(v.Team.Zone), -6); start.After(v.From) {
		lately.From = start
	}
	return &lately
}

// Previous returns the view of the period before a bounded one, which is as long by the calendar.
func (v *View) Previous() *View {
	previous := *v
	previous.From, previous.To = v.earlier(v.From), v.From
	return &previous
}

// PreviousSoFar is [View.Previous] up to the moment that matches now, so that half a day is not compared with a whole one.
func (v *View) PreviousSoFar() *View {
	previous := v.Previous()
	if next := v.Now.Truncate(store.Quarter).Add(store.Quarter); next.After(v.From) && next.Before(v.To) {
		previous.To = v.earlier(next)
	}
	return previous
}

// earlier moves a time back by the length of the range.
func (v *View) earlier(t time.Time) time.Time {
	from, to := v.From.In(v.Zone), v.To.In(v.Zone)
	if !from.Equal(Midnight(from, 0)) || !to.Equal(Midnight(to, 0)) {
		return t.Add(-to.Sub(from))
	}
	days := int(math.Round(to.Sub(from).Hours() / 24))
	if t.Equal(from) {
		return Midnight(from, -days)
	}
	return t.In(v.Zone).AddDate(0, 0, -days)
}

// own returns the view of the rows that the viewer may see one by one.
func (v *View) own() *View {
	if !v.OwnOnly() {
		return v
	}
	own := *v
	own.Person = v.viewer.Email
	own.ids = maps.Clone(v.ids)
	own.ids["person_id"] = v.viewer.ID
	return &own
}

// unfiltered returns the view of everything, for looking one thing up.
func (v *View) unfiltered() *View {
	all := *v
	all.Filter = Filter{Zone: v.Zone, After: v.After, Limit: v.Limit}
	return &all
}
