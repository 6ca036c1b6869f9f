package web

import (
	"context"
	"fmt"

	"github.com/a-h/templ"

	"stopgate/server/report"
)

func projects(ctx context.Context, s *scope) (templ.Component, error) {
	var totals compared[report.Totals]
	var page report.Page[report.Project]
	err := gather(ctx, into(&page, s.Projects), totals.fetch(s, (*report.View).Summary))
	return projectsPage(s, totals, page), err
}

func projectCell(ctx context.Context, name string) templ.Component {
	return nameCell(nameOr(name), link(ctx, projectPath, "project", nameOr(name)))
}

func projectColumns(ctx context.Context, metrics ...totalsMetric) []column[report.Project] {
	name := textColumn("Project", func(p report.Project) templ.Component { return projectCell(ctx, p.Name) })
	of := func(p report.Project) (report.Totals, []string) { return p.Totals, []string{"project", nameOr(p.Name)} }
	return append([]column[report.Project]{name}, metricColumns(ctx, of, metrics...)...)
}

func models(ctx context.Context, s *scope) (templ.Component, error) {
	var totals compared[report.Totals]
	var page report.Page[report.Model]
	err := gather(ctx, into(&page, s.Models), totals.fetch(s, (*report.View).Summary))
	return modelsPage(s, totals, page), err
}

func modelColumns(ctx context.Context, metrics ...totalsMetric) []column[report.Model] {
	name := textColumn("Model", func(m report.Model) templ.Component {
		return nameCell(nameOr(m.Name), link(ctx, "/", "model", nameOr(m.Name)))
	})
	of := func(m report.Model) (report.Totals, []string) { return m.Totals, []string{"model", nameOr(m.Name)} }
	return append([]column[report.Model]{name}, metricColumns(ctx, of, metrics...)...)
}

// comparisonColumns draw each estimate on a scale that all the models share.
func comparisonColumns(ctx context.Context, all []report.Model) []column[report.Model] {
	estimate := func(label string, of func(report.Model) *report.Estimate, write func(float64) string, show string) column[report.Model] {
		var most float64
		for _, m := range all {
			if e := of(m); e != nil {
				most = max(most, e.High)
			}
		}
		return textColumn(label, func(m report.Model) templ.Component {
			return whisker(of(m), most, write, link(ctx, "/stops", "show", show, "model", nameOr(m.Name)))
		})
	}
	rate := func(value float64) string { return fmt.Sprintf("%.1f", value) }
	return append(modelColumns(ctx, claimsMetric),
		estimate("Unproven per 100", func(m report.Model) *report.Estimate { return m.UnprovenRate }, rate, "first_unproven"),
		estimate("Contradicted per 100", func(m report.Model) *report.Estimate { return m.ContradictedRate }, rate, "first_contradicted"),
		estimate("Cost per proven stop", func(m report.Model) *report.Estimate { return m.ProvenCost }, dollars, "proven"),
	)
}
