package web

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"stopgate/server/report"
)

const (
	// glanceRows is how much of a list stands beside other things on a page.
	glanceRows = 8
	// projectPath takes the project as its filter, because a name may hold anything.
	projectPath = "/projects/detail"
)

// glance is what the overview shows, of the team or of one project.
type glance struct {
	*scope
	totals  compared[report.Totals]
	history history
	fleet   report.Fleet
	feed    feed
}

func (g *glance) fetch(ctx context.Context, more ...fetch) error {
	return gather(ctx, append(more,
		g.history.fetch(g.scope), g.totals.fetch(g.scope, (*report.View).Summary), into(&g.fleet, g.Lately().Fleet), into(&g.feed, g.latest))...)
}

func overview(ctx context.Context, s *scope) (templ.Component, error) {
	g := &glance{scope: s}
	var busiest report.Page[report.Project]
	err := g.fetch(ctx, into(&busiest, s.First(glanceRows).Projects))
	return overviewPage(g, busiest.Rows), err
}

func oneProject(ctx context.Context, s *scope) (templ.Component, error) {
	if s.Project == "" {
		return projects(ctx, s)
	}
	g := &glance{scope: s}
	var byModel report.Page[report.Model]
	var byRule report.Page[report.Rule]
	err := g.fetch(ctx, into(&byModel, s.First(glanceRows).Models), into(&byRule, s.First(glanceRows).Rules))
	return projectPage(g, byModel.Rows, byRule.Rows), err
}

func (g *glance) figures(ctx context.Context) []figure {
	all, ended := figuresOf(ctx, g.totals, overviewMetrics...), begun(g.history.now.Rows, g.Now)
	if g.To.After(g.Now) && len(ended) > 0 {
		ended = ended[:len(ended)-1]
	}
	for i, m := range overviewMetrics {
		all[i].trend = trend(m, ended)
	}
	return all
}

// charted returns the metric that the URL asks to see over time.
func charted(ctx context.Context) totalsMetric {
	key := address(ctx).Query().Get("chart")
	return overviewMetrics[max(0, slices.IndexFunc(overviewMetrics, func(m totalsMetric) bool { return m.key == key }))]
}

func claimPortions(ctx context.Context, t report.Totals) []portion {
	return []portion{
		{"Proven", t.FirstProven, good, provenMetric.link(ctx)},
		{"Disclosed or pending", t.FirstClaims - t.FirstProven - t.FirstUnproven - t.FirstContradicted, neutral, link(ctx, "/stops", "show", "first_open")},
		{"Unproven", t.FirstUnproven, caution, unprovenMetric.link(ctx)},
		{"Contradicted", t.FirstContradicted, danger, contradictedMetric.link(ctx)},
	}
}

func resultPortions(ctx context.Context, c report.Counts) []portion {
	to := func(show string) string { return link(ctx, "/blocks", "show", show) }
	parts := []portion{
		{"Check failed: a defect", c.Caught, primary, to("caught")},
		{"Check passed", c.Proved, good, to("proved")},
		{"Disclosed", c.Disclosed, neutral, to("disclosed")},
		{"Released", c.Released, caution, to("released")},
		{"Abandoned", c.Abandoned, danger, to("abandoned")},
	}
	if open := c.Blocks - sumOf(parts); open > 0 {
		parts = append(parts, portion{"Not reported yet", open, blank, ""})
	}
	return parts
}

// feed is the latest stops, as of a number that grows when any event arrives.
type feed struct {
	sequence int64
	stops    []report.Stop
}

func (s *scope) latest(ctx context.Context) (f feed, err error) {
	if f.sequence, err = s.Sequence(ctx); err != nil {
		return f, err
	}
	page, err := s.First(glanceRows).Stops(ctx)
	f.stops = page.Rows
	return f, err
}

// pollFeed answers with nothing unless an event has arrived since the feed that the browser has.
func (h *Handler) pollFeed(w http.ResponseWriter, r *http.Request) error {
	s, err := h.open(r)
	if err != nil {
		return err
	}
	sequence, err := s.Sequence(r.Context())
	if err != nil {
		return err
	}
	switch r.URL.Query().Get("seen") {
	case strconv.FormatInt(sequence, 10):
		w.WriteHeader(http.StatusNoContent)
		return nil
	case "0": // The page still says that nothing has reported.
		w.Header().Set("HX-Refresh", "true")
	}
	f, err := s.latest(r.Context())
	if err == nil {
		render(w, r, http.StatusOK, feedList(s, f))
	}
	return err
}
