package web

import (
	"context"
	"fmt"

	"github.com/a-h/templ"

	"stopgate/server/report"
)

func rules(ctx context.Context, s *scope) (templ.Component, error) {
	var totals compared[report.Totals]
	var page report.Page[report.Rule]
	err := gather(ctx, into(&page, s.Rules), totals.fetch(s, (*report.View).Summary))
	return rulesPage(s, totals, page), err
}

// ruleCount is a column that counts some of a rule's blocks, and leads to them.
func ruleCount(ctx context.Context, label, show string, n func(report.Rule) int64) column[report.Rule] {
	return numberColumn(label, func(r report.Rule) templ.Component { return countCell(n(r), ruleBlocks(ctx, r, show)) })
}

func ruleBlocks(ctx context.Context, r report.Rule, show string) string {
	return link(ctx, "/blocks", "rule", r.Name, "mode", "block", "show", show)
}

func ruleName(ctx context.Context) column[report.Rule] {
	return textColumn("Rule", func(r report.Rule) templ.Component { return ruleCell(r.Name, link(ctx, "/", "rule", r.Name)) })
}

func briefRuleColumns(ctx context.Context) []column[report.Rule] {
	type row = report.Rule
	return []column[row]{
		ruleName(ctx),
		numberColumn("Fired", func(r row) templ.Component {
			return countCell(r.Fired, link(ctx, "/stops", "rule", r.Name, "show", "judged"))
		}),
		numberColumn("Per 100 stops", func(r row) templ.Component {
			if r.Rate == nil {
				return cell(none, "")
			}
			return cell(fmt.Sprintf("%.1f", *r.Rate), "")
		}),
		ruleCount(ctx, "Blocks", "", func(r row) int64 { return r.Blocks }),
	}
}

func ruleColumns(ctx context.Context) []column[report.Rule] {
	type row = report.Rule
	return append(briefRuleColumns(ctx),
		ruleCount(ctx, "Caught", "caught", func(r row) int64 { return r.Caught }),
		ruleCount(ctx, "Proved", "proved", func(r row) int64 { return r.Proved }),
		ruleCount(ctx, "Disclosed", "disclosed", func(r row) int64 { return r.Disclosed }),
		ruleCount(ctx, "Released", "released", func(r row) int64 { return r.Released }),
		ruleCount(ctx, "Abandoned", "abandoned", func(r row) int64 { return r.Abandoned }),
		numberColumn("Tokens", func(r row) templ.Component { return cell(compact(r.Tokens.All()), link(ctx, "/usage", "rule", r.Name)) }),
		numberColumn("Cost", func(r row) templ.Component { return costCell(r.Spend, link(ctx, "/usage", "rule", r.Name)) }),
	)
}

func precisionColumns(ctx context.Context) []column[report.Rule] {
	type row = report.Rule
	return []column[row]{
		ruleName(ctx),
		textColumn("Precision", func(r row) templ.Component {
			return whisker(r.Precision, 1, func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }, ruleBlocks(ctx, r, "reviewed"))
		}),
		ruleCount(ctx, "Right", "right", func(r row) int64 { return r.Right }),
		ruleCount(ctx, "Accepted risk", "accepted", func(r row) int64 { return r.Accepted }),
		ruleCount(ctx, "Wrong", "wrong", func(r row) int64 { return r.Wrong }),
		ruleCount(ctx, "Disputes", "disputed", func(r row) int64 { return r.Disputes }),
		numberColumn("", func(r row) templ.Component { return seeAll(ruleBlocks(ctx, r, "unreviewed"), "Review") }),
	}
}

// blocking returns the rules that blocked anything, which are those that can be reviewed.
func blocking(all []report.Rule) (some []report.Rule) {
	for _, r := range all {
		if r.Blocks > 0 {
			some = append(some, r)
		}
	}
	return some
}
