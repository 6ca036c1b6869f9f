package web

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"
	"golang.org/x/sync/errgroup"

	"stopgate/server/auth"
	"stopgate/server/report"
)

const (
	// listRows is a page of a list: about two screens.
	listRows = 50
	// parallelReads leaves most of the pool to other pages and to ingest.
	parallelReads = 3
)

// mountReports adds the pages that show what agents sent.
func (h *Handler) mountReports(r chi.Router) {
	for path, build := range map[string]builder{
		"/": overview, "/projects": projects, projectPath: oneProject, "/models": models, "/blocks": blocks, "/stops": stops,
		"/sessions": sessions, "/plans": plans, "/rules": rules, "/usage": usage, "/machines": machines, machineEventsPath: machineEvents,
	} {
		r.Get(path, h.handle(h.filtered(build)))
	}
	r.Get("/feed", h.handle(h.pollFeed))
	r.Get("/blocks/{id}", h.handle(h.showBlock))
	r.Post("/blocks/{id}/review", h.handle(h.reviewBlock))
	r.Get("/sessions/{id}", h.handle(h.showSession))
	r.Post("/machines/{id}/revoke", h.handle(h.revokeMachine))
	r.Get(pricesPath, h.handle(h.showPrices))
	r.Post(pricesPath, h.handle(h.changePrice))
}

// scope is the view that a page shows, with what its filter offers.
type scope struct {
	*report.View
	choices report.Choices
	// listOnly says that the page has no figure to compare with the previous period.
	listOnly bool
}

// open returns what the request's filter selects, as the signed-in user may see it.
func (h *Handler) open(r *http.Request) (*scope, error) {
	caller := auth.From(r.Context())
	viewer := report.Viewer{ID: caller.ID, Email: caller.Email, SeesEveryone: caller.SeesEveryone()}
	view, err := report.Open(r.Context(), h.DB, viewer, r.URL.RawQuery, h.Now())
	if err != nil {
		return nil, err
	}
	if view.Limit == 0 {
		view.Limit = listRows
	}
	return &scope{View: view}, view.Bound()
}

// builder reads what a page shows.
type builder func(context.Context, *scope) (templ.Component, error)

// filtered serves a page that has the filter bar.
func (h *Handler) filtered(build builder) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		ctx := withAddress(r)
		if r.Header.Get("HX-Request") != "" {
			w.Header().Set("HX-Push-Url", relink(ctx)) // The form sends its empty fields too.
		}
		s, err := h.open(r)
		if err != nil {
			return err
		}
		if s.choices, err = s.Choices(ctx); err != nil {
			return err
		}
		page, err := build(ctx, s)
		if err == nil {
			render(w, r, http.StatusOK, page)
		}
		return err
	}
}

// fetch is one read of a page.
type fetch func(context.Context) error

func into[T any](result *T, read func(context.Context) (T, error)) fetch {
	return func(ctx context.Context) (err error) {
		*result, err = read(ctx)
		return err
	}
}

// gather runs a page's reads side by side.
func gather(ctx context.Context, reads ...fetch) error {
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for _, read := range reads {
		group.Go(func() error { return read(ctx) })
	}
	return group.Wait()
}

// compared holds figures beside those of the previous period.
type compared[T any] struct{ now, before T }

func (c *compared[T]) fetch(s *scope, read func(*report.View, context.Context) (T, error)) fetch {
	return func(ctx context.Context) (err error) {
		if c.now, err = read(s.View, ctx); err == nil {
			c.before, err = read(s.PreviousSoFar(), ctx)
		}
		return err
	}
}

// narrowed reports whether anything but the range is filtered.
func (s *scope) narrowed() bool { return s.Project+s.Person+s.Model+s.Rule != "" }

// fresh reports whether no agent has sent anything yet.
func (s *scope) fresh() bool { return len(s.choices.Projects)+len(s.choices.Models) == 0 }

// download returns the API's query for a table under this page's filter.
func (s *scope) download(ctx context.Context, changes []string) url.Values {
	if s.Days != 0 {
		changes = append(changes, "days", strconv.Itoa(s.Days))
	}
	return changed(filterOf(ctx), append(changes, "limit", strconv.Itoa(report.MaxRows)))
}

// when writes a time in the page's zone, with the year only if it is not near.
func (s *scope) when(t time.Time) string {
	const near = 300 * 24 * time.Hour
	if s.Now.Sub(t).Abs() > near {
		return t.In(s.Zone).Format("Jan 2 2006, 15:04")
	}
	return t.In(s.Zone).Format("Jan 2, 15:04")
}

func wholeDays(from, to time.Time) bool {
	return from.Equal(report.Midnight(from, 0)) && to.Equal(report.Midnight(to, 0))
}

// spanName writes a range for people.
func spanName(v *report.View) string {
	from, to := v.From.In(v.Zone), v.To.In(v.Zone)
	last := to.Add(-1)
	switch {
	case !wholeDays(from, to):
		return from.Format("Jan 2, 15:04") + " – " + to.Format("Jan 2, 15:04")
	case report.Midnight(from, 1).Equal(to):
		return from.Format("Jan 2, 2006")
	case from.Year() != last.Year():
		return from.Format("Jan 2, 2006") + " – " + last.Format("Jan 2, 2006")
	}
	return from.Format("Jan 2") + " – " + last.Format("Jan 2, 2006")
}

// pointRange returns the changes to a link that narrow it to one point of a series.
func (s *scope) pointRange(points []report.Point, i int) []string {
	from, to := points[i].Time.In(s.Zone), s.To.In(s.Zone)
	if i+1 < len(points) {
		to = points[i+1].Time.In(s.Zone)
	}
	return rangeOf(from, to)
}

// rangeOf returns the changes to a link that give it a range.
func rangeOf(from, to time.Time) []string {
	if wholeDays(from, to) {
		return []string{"days", "", "from", from.Format(time.DateOnly), "to", to.Add(-1).Format(time.DateOnly)}
	}
	return []string{"days", "", "from", from.Format(time.RFC3339), "to", to.Format(time.RFC3339)}
}

// carried returns the parameters of this page that a form must send again, but for its own.
func carried(ctx context.Context, own ...string) url.Values {
	query := address(ctx).Query()
	for _, name := range append(own, "after", "mode") {
		query.Del(name)
	}
	return query
}
