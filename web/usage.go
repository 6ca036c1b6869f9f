package web

import (
	"context"
	"slices"

	"github.com/a-h/templ"

	"stopgate/server/report"
)

// usageReport is the usage page, with its table by whatever the URL asks for.
type usageReport struct {
	*scope
	by      grouping
	totals  compared[report.Totals]
	history history
	rows    []usageRow
	next    string
}

// grouping is one of the usage page's tables.
type grouping struct{ key, label, table string }

var groupings = []grouping{{"model", "Model", "models"}, {"project", "Project", "projects"}, {"person", "Person", "usage-by-person"}, {"day", "Day", "series"}}

type usageRow struct {
	name string
	// narrow changes a link to one about this row.
	narrow []string
	report.Spend
}

func usage(ctx context.Context, s *scope) (templ.Component, error) {
	key := address(ctx).Query().Get("by")
	u := &usageReport{scope: s, by: groupings[max(0, slices.IndexFunc(groupings, func(g grouping) bool { return g.key == key }))]}
	var rows fetch
	switch u.by.key {
	case "model":
		rows = usageRows(u, s.Models, func(m report.Model) usageRow { return u.named(m.Name, m.Spend) })
	case "project":
		rows = usageRows(u, s.Projects, func(p report.Project) usageRow { return u.named(p.Name, p.Spend) })
	case "person":
		rows = usageRows(u, s.People, func(p report.Person) usageRow { return u.named(p.Email, p.Spend) })
	default:
		rows = func(context.Context) error { return nil } // The charts' series has them.
	}
	err := gather(ctx, rows, u.history.fetch(s), u.totals.fetch(s, (*report.View).Summary))
	if u.by.key == "day" {
		u.addDays()
	}
	return usagePage(u), err
}

func (u *usageReport) named(name string, spend report.Spend) usageRow {
	return usageRow{nameOr(name), []string{u.by.key, nameOr(name)}, spend}
}

func usageRows[R any](u *usageReport, read func(context.Context) (report.Page[R], error), row func(R) usageRow) fetch {
	return func(ctx context.Context) error {
		page, err := read(ctx)
		for _, r := range page.Rows {
			u.rows = append(u.rows, row(r))
		}
		u.next = page.Next
		return err
	}
}

func (u *usageReport) addDays() {
	form := "Mon, Jan 2, 2006"
	if u.Hourly() {
		form = "Jan 2, 15:04"
	}
	for i, p := range slices.Backward(begun(u.history.now.Rows, u.Now)) {
		if p.Tokens.Requests > 0 {
			u.rows = append(u.rows, usageRow{p.Time.Format(form), u.pointRange(u.history.now.Rows, i), p.Spend})
		}
	}
}

// tokenClasses are the five that are priced apart.
var tokenClasses = []totalsMetric{
	tokenClass("Input", func(t report.Tokens) int64 { return t.Input }),
	tokenClass("Output", func(t report.Tokens) int64 { return t.Output }),
	tokenClass("Cache read", func(t report.Tokens) int64 { return t.CacheRead }),
	tokenClass("Cache write, 5 min", func(t report.Tokens) int64 { return t.CacheWrite5m }),
	tokenClass("Cache write, 1 h", func(t report.Tokens) int64 { return t.CacheWrite1h }),
}

func tokenClass(label string, of func(report.Tokens) int64) totalsMetric {
	return totalsMetric{label: label, hint: "Tokens", unit: inTokens, path: "/sessions", value: func(t report.Totals) float64 { return float64(of(t.Tokens)) }}
}

// usageCost leads on to sessions, since this page is where the cost leads from others.
func usageCost() totalsMetric {
	m := costMetric
	m.path = "/sessions"
	return m
}

func usageMetrics() []totalsMetric {
	return slices.Concat(tokenClasses, []totalsMetric{cacheMetric, usageCost()})
}

func (u *usageReport) columns(ctx context.Context) []column[usageRow] {
	name := textColumn(u.by.label, func(r usageRow) templ.Component { return nameCell(r.name, link(ctx, "/usage", r.narrow...)) })
	of := func(r usageRow) (report.Totals, []string) { return report.Totals{Spend: r.Spend}, r.narrow }
	return slices.Concat([]column[usageRow]{name}, metricColumns(ctx, of, requestsMetric), metricColumns(ctx, of, usageMetrics()...))
}
