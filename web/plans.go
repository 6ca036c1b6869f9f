package web

import (
	"context"
	"slices"

	"github.com/a-h/templ"

	"stopgate/server/report"
)

// planList is a page of plans or, if the URL asks for them, of hand-offs.
type planList struct {
	*scope
	showHandoffs bool
	subset       report.Subset
	totals       compared[report.PlanTotals]
	plans        report.Page[report.Plan]
	handoffs     report.Page[report.Handoff]
}

func plans(ctx context.Context, s *scope) (_ templ.Component, err error) {
	l := &planList{scope: s, showHandoffs: address(ctx).Query().Get("show") == "handoffs"}
	rows := into(&l.plans, s.Plans)
	if l.showHandoffs {
		rows = into(&l.handoffs, s.Handoffs)
	} else if l.subset, err = s.Subset(report.PlanSubsets); err != nil {
		return nil, err
	}
	return plansPage(l), gather(ctx, l.totals.fetch(s, (*report.View).PlanSummary), rows)
}

var planMetrics = []metric[report.PlanTotals]{
	{
		label: "Plans", hint: "Plans last tallied in this range", unit: inCount, path: "/plans",
		value: func(t report.PlanTotals) float64 { return float64(t.Plans) },
	}, {
		label: "Complete", hint: "Plans with no open step", unit: inPercent, better: 1, path: "/plans", show: "complete",
		value: func(t report.PlanTotals) float64 { return 100 * ratio(t.Complete, t.Plans) },
	}, {
		label: "Steps proved", hint: "The share of all steps", unit: inPercent, better: 1, path: "/plans",
		value: func(t report.PlanTotals) float64 { return 100 * ratio(t.Proved, t.Steps) },
	}, {
		label: "Steps dropped", hint: "Steps that were given up", unit: inCount, better: -1, path: "/plans", show: "dropped",
		value: func(t report.PlanTotals) float64 { return float64(t.Dropped) },
	}, {
		label: "Hand-offs", hint: "Plans that were built in a fresh session", unit: inCount, path: "/plans", show: "handoffs",
		value: func(t report.PlanTotals) float64 { return float64(t.Handoffs) },
	}, {
		label: "Tokens saved", hint: "The context left behind, times the building session's requests", unit: inTokens, path: "/plans", show: "handoffs",
		value: func(t report.PlanTotals) float64 { return float64(t.Tokens) },
	}, {
		label: "Cost saved", hint: "Those tokens at the price of cache reads", unit: inDollars, path: "/plans", show: "handoffs",
		value: func(t report.PlanTotals) float64 { return t.Cost },
	},
}

func (l *planList) planColumns(ctx context.Context) []column[report.Plan] {
	type row = report.Plan
	return slices.Concat(
		[]column[row]{textColumn("Last tallied", func(r row) templ.Component { return cell(l.when(r.Time), sessionLink(ctx, r.Session)) })},
		originColumns(ctx, l.scope, func(r row) origin { return origin{r.Person, r.Project, r.Model} }),
		[]column[row]{
			textColumn("Progress", func(r row) templ.Component {
				return bar([]portion{{"Proved", r.Proved, good, ""}, {"Manual", r.Manual, primary, ""}, {"Dropped", r.Dropped, caution, ""}, {"Open", r.Open, neutral, ""}})
			}),
			countColumn("Steps", func(r row) int64 { return r.Steps }),
			countColumn("Proved", func(r row) int64 { return r.Proved }),
			countColumn("Manual", func(r row) int64 { return r.Manual }),
			countColumn("Dropped", func(r row) int64 { return r.Dropped }),
			countColumn("Open", func(r row) int64 { return r.Open }),
		})
}

func (l *planList) handoffColumns(ctx context.Context) []column[report.Handoff] {
	type row = report.Handoff
	return slices.Concat(
		[]column[row]{textColumn("Time", func(r row) templ.Component { return cell(l.when(r.Time), sessionLink(ctx, r.Session)) })},
		originColumns(ctx, l.scope, func(r row) origin { return origin{r.Person, r.Project, r.Model} }),
		[]column[row]{
			numberColumn("Context", func(r row) templ.Component { return cell(compact(r.Context)+" → "+compact(r.Fresh), "") }),
			numberColumn("Requests since", func(r row) templ.Component { return countCell(r.Requests, sessionLink(ctx, r.Builder)) }),
			numberColumn("Tokens saved", func(r row) templ.Component { return cell(compact(r.Tokens), "") }),
			numberColumn("Cost saved", func(r row) templ.Component {
				if r.Cost == 0 && r.Tokens > 0 {
					return cell("unpriced", "")
				}
				return cell(dollars(r.Cost), "")
			}),
		})
}
