package metrics

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/server/store"
)

// counter is one view of a stored metric: its sums by up to two dimensions.
type counter struct {
	name, help string
	metric     string
	by         []dimension
	// timely leaves out the events that came as a backlog.
	timely bool
	// perUnit is how many stored units make one exported, if not 1.
	perUnit float64
}

// dimension is a label.
type dimension struct {
	name string
	of   func(total) string
	// values lists those that get a series before they are first counted, so that the first is an increase.
	values func(totals) []string
}

func label(t total) string    { return t.labels[0] }
func sublabel(t total) string { return t.labels[1] }

func fixed[T ~string](words []T, more ...string) func(totals) []string {
	for _, word := range words {
		more = append(more, string(word))
	}
	return func(totals) []string { return more }
}

func counters(refusals []string) []counter {
	var rules []string
	for _, rule := range policy.Rules {
		rules = append(rules, rule.Name)
	}
	classes := fixed([]string{"input", "output", "cache_read", "cache_write_5m", "cache_write_1h"})
	var (
		project = dimension{"project", func(t total) string { return t.project }, func(t totals) []string { return t.projects }}
		action  = dimension{"action", label, fixed(event.Actions, store.Other)}
		verdict = dimension{"verdict", sublabel, fixed(event.Verdicts, store.Other)}
		cause   = dimension{"cause", label, fixed([]string{store.CauseFault, store.CausePaused, store.CauseInterrupted})}
		rule    = dimension{"rule", label, fixed(rules, store.Other)}
		mode    = dimension{"mode", sublabel, fixed([]event.Mode{event.Audit, event.Warn, event.Block}, store.Other)}
		result  = dimension{"result", label, fixed(event.Results, store.Other)}
		model   = dimension{"model", label, func(t totals) []string { return t.models }}
	)
	by := func(dimensions ...dimension) []dimension { return dimensions }
	return []counter{
		{name: "stops", metric: store.MetricStops, by: by(project, action), help: "Attempts to end a turn, by what the hook did about them."},
		{name: "verdicts", metric: store.MetricStops, by: by(project, verdict), help: "Stops, by what the evidence said of their claims."},
		{name: "findings", metric: store.MetricFindings, by: by(rule, mode), help: "Times that a rule fired, on a stop or a tool call."},
		{name: "block_results", metric: store.MetricResults, by: by(project, result), help: "Blocked stops, by what followed."},
		{name: "tokens", metric: metricTokens, by: by(project, dimension{"class", label, classes}), help: "Tokens in model requests, by the class in which they are priced."},
		{name: "model_tokens", metric: metricModelTokens, by: by(model, dimension{"class", sublabel, classes}), help: "Tokens in model requests, by model."},
		{name: "cost_dollars", metric: store.MetricCost, by: by(project), perUnit: store.PerDollar, help: "Estimated cost in US dollars, at the prices in force when each request arrived."},
		{name: "model_cost_dollars", metric: store.MetricCost, by: by(model), perUnit: store.PerDollar, help: "Estimated cost in US dollars, by model."},
		{name: "unpriced_tokens", metric: store.MetricUnpriced, by: by(project), help: "Tokens of models that had no price when they arrived, which are in no cost."},

		{name: "timely_stops", metric: store.MetricStops, by: by(project, action), timely: true, help: "Stops that arrived within 10 minutes, by action."},
		{name: "timely_verdicts", metric: store.MetricStops, by: by(project, verdict), timely: true, help: "Stops that arrived within 10 minutes, by verdict."},
		{name: "timely_unchecked", metric: store.MetricUnchecked, by: by(project, cause), timely: true, help: "Unchecked stops that arrived within 10 minutes, by cause."},
		{name: "timely_rule_blocks", metric: store.MetricRuleBlocks, by: by(project, rule), timely: true, help: "Blocked stops that arrived within 10 minutes, once for each rule that blocked them."},
		{name: "timely_cost_dollars", metric: store.MetricCost, by: by(project), timely: true, perUnit: store.PerDollar, help: "Estimated cost in US dollars of the requests that arrived within 10 minutes."},
		{name: "timely_unpriced_tokens", metric: store.MetricUnpriced, by: by(project), timely: true, help: "Tokens without a price that arrived within 10 minutes."},

		{name: "ingest_events", metric: store.MetricEvents, by: by(dimension{"type", label, fixed(store.EventTypes, store.Other)}), help: "Events stored, each counted once however often it was sent."},
		{name: "ingest_refused_events", metric: store.MetricRefused, by: by(dimension{"reason", label, fixed(refusals)}), help: "Events refused one by one from a batch that was stored."},
		{name: "ingest_wrong_clock_events", metric: store.MetricWrongClock, help: "Events stored at their time of arrival because their own was implausible."},
	}
}

func (c counter) samples(stored totals) samples {
	var names []string
	values := [2][]string{{""}, {""}}
	for i, d := range c.by {
		names, values[i] = append(names, d.name), d.values(stored)
	}
	sums := make(map[[2]string]float64, len(values[0])*len(values[1]))
	for _, first := range values[0] {
		for _, second := range values[1] {
			sums[[2]string{first, second}] = 0
		}
	}
	for _, t := range stored.byMetric[c.metric] {
		var labels [2]string
		for i, d := range c.by {
			labels[i] = cmp.Or(d.of(t), unnamed)
		}
		if t.timely || !c.timely {
			sums[labels] += t.value
		}
	}
	desc := prometheus.NewDesc("stopgate_"+c.name+"_total", c.help, names, nil)
	all := make(samples, 0, len(sums))
	for labels, sum := range sums {
		all = append(all, prometheus.MustNewConstMetric(desc, prometheus.CounterValue, sum/cmp.Or(c.perUnit, 1), labels[:len(names)]...))
	}
	return all
}
