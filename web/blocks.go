package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/server/auth"
	"stopgate/server/report"
)

// stopList is a page of stops or of blocks.
type stopList struct {
	*scope
	title, table string
	metrics      []totalsMetric
	subset       report.Subset
	totals       compared[report.Totals]
	page         report.Page[report.Stop]
}

func blocks(ctx context.Context, s *scope) (templ.Component, error) {
	list := stopList{scope: s, title: "Blocks", table: "blocks", metrics: []totalsMetric{blocksMetric, blockRateMetric, caughtMetric, releasesMetric, refusalsMetric}}
	return list.build(ctx, true, s.Blocks)
}

func stops(ctx context.Context, s *scope) (templ.Component, error) {
	list := stopList{scope: s, title: "Stops", table: "stops", metrics: []totalsMetric{stopsMetric, claimsMetric, provenMetric, blockRateMetric, releasesMetric}}
	return list.build(ctx, false, s.Stops)
}

func (l *stopList) build(ctx context.Context, blocks bool, read func(context.Context) (report.Page[report.Stop], error)) (_ templ.Component, err error) {
	if l.subset, err = l.Subset(report.SubsetsOf(blocks)); err != nil {
		return nil, err
	}
	return stopListPage(l), gather(ctx, into(&l.page, read), l.totals.fetch(l.scope, (*report.View).Summary))
}

func (l *stopList) heading(ctx context.Context) string {
	if mode := address(ctx).Query().Get("mode"); mode != "" {
		return l.subset.Title + " where " + l.Rule + " fired in " + mode + " mode"
	}
	return l.subset.Title
}

func (l *stopList) columns(ctx context.Context) []column[report.Stop] {
	type row = report.Stop
	when := textColumn("Time", func(r row) templ.Component { return cell(l.when(r.Time), stopLink(ctx, r)) })
	rules := textColumn("Rules", func(r row) templ.Component { return cell(strings.Join(rulesOf(r.Judgement), ", "), stopLink(ctx, r)) })
	from := originColumns(ctx, l.scope, func(r row) origin { return origin{r.Person, r.Project, r.Model} })
	if l.subset.Blocks {
		return append([]column[row]{
			when, rules,
			textColumn("What followed", func(r row) templ.Component { return word(r.Result) }),
			textColumn("Review", func(r row) templ.Component { return word(opinionOf(r)) }),
		}, from...)
	}
	return append([]column[row]{
		when,
		textColumn("Verdict", func(r row) templ.Component { return word(r.Verdict) }),
		textColumn("Action", func(r row) templ.Component { return actionCell(r.Judgement) }),
		rules,
	}, from...)
}

func opinionOf(stop report.Stop) string {
	if stop.Review == "" && stop.Disputed {
		return "disputed"
	}
	return string(stop.Review)
}

// timeline is a page of a session's events. Its session's id is 0 if there is none.
type timeline struct {
	*scope
	session report.Session
	page    report.Page[report.Moment]
	// marked is the id of the event that the page is about.
	marked string
}

func (h *Handler) showBlock(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	s, err := h.open(r)
	if err != nil {
		return err
	}
	block, err := s.Block(ctx, chi.URLParam(r, "id"))
	if err != nil {
		return err
	}
	t := timeline{scope: s, marked: block.ID}
	if t.session, err = s.Session(ctx, strconv.FormatInt(block.Session, 10)); err == nil {
		t.page, err = s.TimelineOf(ctx, t.session, &block.Stop)
	}
	if err != nil && !errors.Is(err, report.ErrNotFound) {
		return err
	}
	render(w, r, http.StatusOK, blockPage(block, t))
	return nil
}

func (h *Handler) reviewBlock(w http.ResponseWriter, r *http.Request) error {
	s, err := h.open(r)
	if err != nil {
		return err
	}
	ctx, review := withAddress(r), r.PostFormValue("review")
	block, err := s.Block(ctx, chi.URLParam(r, "id"))
	if err != nil {
		return err
	}
	if err := s.SetReview(ctx, block.ID, report.Review(review)); err != nil {
		return err
	}
	if isAdmin(ctx) && block.Person != auth.From(ctx).Email {
		if err := auth.Record(ctx, h.DB, auth.Entry{Action: "block.review", Detail: block.ID + ": " + cmp.Or(review, "cleared")}); err != nil {
			return err
		}
	}
	http.Redirect(w, r, link(ctx, "/blocks/"+block.ID), http.StatusSeeOther)
	return nil
}

// ruleHelp says when a rule fires, if this server knows it.
func ruleHelp(name string) string {
	if i := policy.Index(name); i >= 0 {
		return "Fires when " + policy.Rules[i].Fires + "."
	}
	return ""
}

func resultHelp(result event.Result) string {
	return map[event.Result]string{
		event.ResultProved:    "The agent ran the check, and it passed.",
		event.ResultCaught:    "The agent ran the check, and it failed: a real defect.",
		event.ResultDisclosed: "The agent said what was unverified.",
		event.ResultReleased:  "The block budget ran out, and the turn was let through.",
		event.ResultAbandoned: "The turn was given up.",
	}[result]
}
