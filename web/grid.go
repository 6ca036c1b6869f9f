package web

import (
	"context"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"stopgate/agent/event"
	"stopgate/server/report"
)

// column is one column of a table of rows of some type.
type column[R any] struct {
	heading
	cell func(R) templ.Component
}

func textColumn[R any](label string, cell func(R) templ.Component) column[R] {
	return column[R]{heading{Label: label}, cell}
}

func numberColumn[R any](label string, cell func(R) templ.Component) column[R] {
	return column[R]{numberHeading(label), cell}
}

func countColumn[R any](label string, n func(R) int64) column[R] {
	return numberColumn(label, func(r R) templ.Component { return countCell(n(r), "") })
}

func costCell(s report.Spend, href string) templ.Component {
	if s.Tokens.Requests == 0 {
		return cell(none, "")
	}
	return cell(cost(s), href)
}

func headingsOf[R any](columns []column[R]) []heading {
	all := make([]heading, len(columns))
	for i, c := range columns {
		all[i] = c.heading
	}
	return all
}

// metricColumns make each figure of a row lead to the rows behind it. Of a row, of returns its totals and what narrows a link to it.
func metricColumns[R any](ctx context.Context, of func(R) (report.Totals, []string), metrics ...totalsMetric) []column[R] {
	var columns []column[R]
	for _, m := range metrics {
		columns = append(columns, numberColumn(m.label, func(r R) templ.Component {
			totals, narrow := of(r)
			return cell(m.text(totals), m.link(ctx, narrow...))
		}))
	}
	return columns
}

// origin is who and what a row is about.
type origin struct{ person, project, model string }

// originColumns narrow this page to a row's project, person or model. One that would say the same in every row is left out.
func originColumns[R any](ctx context.Context, s *scope, of func(R) origin) []column[R] {
	var columns []column[R]
	add := func(label, parameter string, same bool, name func(origin) string) {
		if !same {
			columns = append(columns, column[R]{heading{Label: label, Minor: parameter != "project"}, func(r R) templ.Component {
				return nameCell(nameOr(name(of(r))), relink(ctx, parameter, nameOr(name(of(r)))))
			}})
		}
	}
	add("Project", "project", s.Project != "", func(o origin) string { return o.project })
	add("Person", "person", s.Person != "" || s.OwnOnly(), func(o origin) string { return o.person })
	add("Model", "model", s.Model != "", func(o origin) string { return o.model })
	return columns
}

// sessionLink is empty for an event that had no session.
func sessionLink(ctx context.Context, id int64) string {
	if id == 0 {
		return ""
	}
	return link(ctx, "/sessions/"+strconv.FormatInt(id, 10))
}

// stopLink leads to a block's own page, and to any other stop's place in its session.
func stopLink(ctx context.Context, stop report.Stop) string {
	if stop.Action == event.Blocked {
		return link(ctx, "/blocks/"+stop.ID)
	}
	return momentAnchor(ctx, stop.Session, stop.ID)
}

// momentAnchor leads to an event's place in its session, if it had one.
func momentAnchor(ctx context.Context, session int64, id string) string {
	if session == 0 {
		return ""
	}
	return sessionLink(ctx, session) + "#e" + id
}

// toneOf colours a verdict, an action, a result, a review or a machine's state.
func toneOf[T ~string](word T) tone {
	switch word {
	case "proven", "proved", "right", "healthy":
		return good
	case "unproven", "warned", "released", "paused", "outdated", "losing_events", "disputed", "unpriced":
		return caution
	case "contradicted", "blocked", "wrong", "silent", "tampered":
		return danger
	case "caught", "override":
		return primary
	}
	return neutral
}

// rulesOf returns the rules that fired, each once, with the mode of any that did not block.
func rulesOf(j report.Judgement) []string {
	var names []string
	for i, name := range j.Rules {
		if j.Modes[i] != event.Block {
			name += " (" + string(j.Modes[i]) + ")"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
