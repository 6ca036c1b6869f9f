package store

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
)

const (
	// Prompt is how soon after it happened an event must arrive to count towards alerts.
	Prompt = 10 * time.Minute
	// MaxMetricProjects bounds the project label. Later projects count as [Other] in metrics alone.
	MaxMetricProjects = 200
)

// The metrics in metric_counts, with what their label and sublabel hold.
const (
	MetricStops      = "stops"       // action, verdict
	MetricFindings   = "findings"    // rule, mode
	MetricResults    = "results"     // result
	MetricRuleBlocks = "rule_blocks" // rule: blocked stops on which it fired in block mode
	MetricEvents     = "events"      // type; no project
	MetricRefused    = "refused"     // reason; no project
	MetricWrongClock = "wrong_clock" // no project
)

// The labels of a histogram are each bucket's upper bound in [Histogram.Unit]s, and these two.
const (
	LabelOverflow = "+Inf"
	LabelSum      = "sum"
)

// Histogram describes the buckets of a metric. Stored buckets are not cumulative.
type Histogram struct {
	Metric string
	Unit   time.Duration
	Bounds []int64
}

// The histograms.
var (
	HookLatency = Histogram{"hook_latency", time.Microsecond, []int64{1e3, 2.5e3, 5e3, 10e3, 25e3, 50e3, 100e3, 250e3, 1e6, 5e6}}
	IngestLag   = Histogram{"ingest_lag", time.Millisecond, []int64{1e3, 5e3, 15e3, 60e3, 600e3, 3600e3, 86400e3, 7 * 86400e3}}
)

// EventTypes lists the types that this server understands.
var EventTypes = []event.Type{
	event.TypeSession, event.TypeStop, event.TypeGate, event.TypeResult, event.TypeDispute, event.TypeRequest,
	event.TypePlan, event.TypeHandoff, event.TypePause, event.TypeTamper, event.TypeFault,
}

var (
	metricCounts = &rollup{
		table: "metric_counts", numbers: []string{"project_id", "prompt"}, texts: strings.Fields("metric label sublabel"), values: []string{"total"},
	}
	metricTokens = &rollup{table: "metric_tokens", numbers: strings.Fields("project_id prompt model_id above fast us"), values: tokenColumns}
)

func metricProject(project int64) int64 {
	if project > otherID+MaxMetricProjects {
		return otherID
	}
	return project
}

func (o *origin) prompt(now time.Time) bool { return !o.wrongClock && now.Sub(o.time) <= Prompt }

func (s sums) total(project int64, prompt bool, metric string, labels ...string) {
	k := keyOf(metricProject(project), bit(prompt)).with(metric)
	copy(k.texts[1:], labels)
	s.add(metricCounts, k, 1)
}

func (s sums) observe(h Histogram, prompt bool, value int64) {
	label := LabelOverflow
	if i, _ := slices.BinarySearch(h.Bounds, value); i < len(h.Bounds) {
		label = strconv.FormatInt(h.Bounds[i], 10)
	}
	s.total(0, prompt, h.Metric, label)
	s.add(metricCounts, keyOf(0, bit(prompt)).with(h.Metric, LabelSum), value)
}

// totalArrival counts a new event or request.
func (s sums) totalArrival(o *origin, kind event.Type) {
	prompt := o.prompt(o.received)
	s.total(0, prompt, MetricEvents, known(kind, EventTypes))
	if o.wrongClock {
		s.total(0, prompt, MetricWrongClock)
	} else {
		s.observe(IngestLag, prompt, max(0, o.received.Sub(o.time).Milliseconds()))
	}
}

// totalJudgement counts a new stop or gate.
func (s sums) totalJudgement(e *eventRow, findings []event.Finding) {
	prompt := e.prompt(e.received)
	if e.kind == event.TypeStop {
		s.total(e.project, prompt, MetricStops, known(e.action, event.Actions), known(e.verdict, event.Verdicts))
	}
	var blocking []string
	for _, finding := range findings {
		rule := finding.Rule
		if policy.Index(rule) < 0 {
			rule = Other
		}
		s.total(e.project, prompt, MetricFindings, rule, known(finding.Mode, event.Modes))
		if e.kind == event.TypeStop && e.action == event.Blocked && finding.Mode == event.Block && !slices.Contains(blocking, rule) {
			blocking = append(blocking, rule)
			s.total(e.project, prompt, MetricRuleBlocks, rule)
		}
	}
	if e.micros > 0 {
		s.observe(HookLatency, prompt, e.micros)
	}
}

// totalTokens counts what a request has gained over before, which is nil for a new one.
func (s sums) totalTokens(r, before *requestRow, now time.Time) {
	values := tokenValues(1, r.tokens)
	if before != nil {
		for i, old := range tokenValues(1, before.tokens) {
			values[i] -= old
		}
	}
	s.add(metricTokens, keyOf(metricProject(r.project), bit(r.prompt(now)), r.model, r.above(), bit(r.fast), bit(r.us)), values...)
}
