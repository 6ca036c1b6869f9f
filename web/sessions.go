package web

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/report"
)

// timelineRows holds all but the longest sessions, so that a link to one of a session's stops finds it.
const timelineRows = 500

func sessions(ctx context.Context, s *scope) (templ.Component, error) {
	var totals compared[report.Totals]
	var page report.Page[report.Session]
	err := gather(ctx, into(&page, s.Sessions), totals.fetch(s, (*report.View).Summary))
	return sessionsPage(s, totals, page), err
}

func sessionColumns(ctx context.Context, s *scope) []column[report.Session] {
	type row = report.Session
	return slices.Concat(
		[]column[row]{textColumn("Started", func(r row) templ.Component { return cell(s.when(r.Started), sessionLink(ctx, r.ID)) })},
		originColumns(ctx, s, func(r row) origin { return origin{r.Person, r.Project, r.Model} }),
		[]column[row]{
			numberColumn("Length", func(r row) templ.Component { return cell(elapsed(r.Last.Sub(r.Started)), "") }),
			numberColumn("Stops", func(r row) templ.Component {
				if !r.Gated {
					return badge(neutral, "not gated")
				}
				return countCell(r.Stops, sessionLink(ctx, r.ID))
			}),
			numberColumn("Blocks", func(r row) templ.Component { return alarm(r.Blocks, caution, sessionLink(ctx, r.ID)) }),
			numberColumn("Tokens", func(r row) templ.Component { return cell(compact(r.Tokens.All()), sessionLink(ctx, r.ID)) }),
			numberColumn("Cost", func(r row) templ.Component { return costCell(r.Spend, sessionLink(ctx, r.ID)) }),
		})
}

func (h *Handler) showSession(w http.ResponseWriter, r *http.Request) error {
	s, err := h.open(r)
	if err != nil {
		return err
	}
	s.Limit = timelineRows
	t := timeline{scope: s}
	if t.session, err = s.Session(r.Context(), chi.URLParam(r, "id")); err != nil {
		return err
	}
	if t.page, err = s.TimelineOf(r.Context(), t.session, nil); err != nil {
		return err
	}
	render(w, r, http.StatusOK, sessionPage(t))
	return nil
}

// clock writes a row's time, with its date where the day changes, and on the first row of a session that spans days.
func (t timeline) clock(i int) string {
	first, second := t.session.Started, t.session.Last
	if i > 0 {
		first, second = t.page.Rows[i-1].Time, t.page.Rows[i].Time
	}
	form := time.TimeOnly
	if first.In(t.Zone).Format(time.DateOnly) != second.In(t.Zone).Format(time.DateOnly) {
		form = "Jan 2, " + form
	}
	return t.page.Rows[i].Time.In(t.Zone).Format(form)
}

// momentName says what kind of event a row of a timeline is.
func momentName(m report.Moment) string {
	switch m.Type {
	case event.TypeSession:
		return "Session " + m.Phase
	case event.TypeStop:
		return "Stop"
	case event.TypeGate:
		return "Gated call"
	case event.TypeResult:
		return "Result of a block"
	case event.TypeDispute:
		return "Dispute"
	case event.TypeRequest:
		return "Requests"
	case event.TypePlan:
		return "Plan tallied"
	case event.TypeHandoff:
		return "Hand-off"
	case event.TypePause:
		return "Pause"
	case event.TypeTamper:
		return "Tampering"
	case event.TypeFault:
		return "Fault"
	}
	return string(m.Type)
}

// momentLink leads to the block that a row is, or is about.
func momentLink(ctx context.Context, m report.Moment) string {
	switch {
	case m.Action == event.Blocked:
		return link(ctx, "/blocks/"+m.ID)
	case m.Stop != "":
		return link(ctx, "/blocks/"+m.Stop)
	}
	return ""
}
