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
	// Timely is how soon after it happened an event must arrive to count towards alerts.
	Timely = 10 * time.Minute
	// MaxMetricProjects bounds the project label. Later projects count as [Other] in metrics alone.
	MaxMetricProjects = 200
	// LastMetricProject is the highest id of a project with a label of its own.
	LastMetricProject = otherID + MaxMetricProjects
)

// The metrics in metric_counts, with what their label and sublabel hold.
const (
	MetricStops      = "stops"       // action, verdict
	MetricUnchecked  = "unchecked"   // cause
	MetricFindings   = "findings"    // rule, mode
	MetricResults    = "results"     // result
	MetricRuleBlocks = "rule_blocks" // rule: blocked stops on which it fired in block mode
	MetricCost       = "cost"        // model; counts [PerDollar] to a dollar
	MetricUnpriced   = "unpriced"    // counts the tokens that had no price
	MetricEvents     = "events"      // type; no project
	MetricRefused    = "refused"     // reason; no project
	MetricWrongClock = "wrong_clock" // no project
)

// Why a stop went unchecked. Only a fault means that the gate failed.
const (
	CauseFault       = "fault"
	CausePaused      = "paused"
	CauseInterrupted = "interrupted"
)

func uncheckedCause(code event.Code) string {
	switch code {
	case event.FaultPaused:
		return CausePaused
	case event.FaultNoStop, event.FaultAPIError:
		return CauseInterrupted
	default:
		return CauseFault
	}
}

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
		table: "metric_counts", numbers: []string{"project_id", "timely"}, texts: strings.Fields("metric label sublabel"), values: []string{"total"},
	}
	metricTokens = &rollup{table: "metric_tokens", numbers: strings.Fields("project_id timely model_id above fast us"), values: tokenColumns}
)

func metricProject(project int64) int64 {
	if project > LastMetricProject {
		return otherID
	}
	return project
}

func (o *origin) timely(now time.Time) bool { return !o.wrongClock && now.Sub(o.time) <= Timely }

func (s sums) total(project int64, timely bool, metric string, labels ...string) {
	k := keyOf(metricProject(project), bit(timely)).with(metric)
	copy(k.texts[1:], labels)
	s.add(metricCounts, k, 1)
}

func (s sums) observe(h Histogram, timely bool, value int64) {
	label := LabelOverflow
	if i, _ := slices.BinarySearch(h.Bounds, value); i < len(h.Bounds) {
		label = strconv.FormatInt(h.Bounds[i], 10)
	}
	s.total(0, timely, h.Metric, label)
	s.add(metricCounts, keyOf(0, bit(timely)).with(h.Metric, LabelSum), value)
}

// totalArrival counts a new event or request.
func (s sums) totalArrival(o *origin, kind event.Type) {
	timely := o.timely(o.received)
	s.total(0, timely, MetricEvents, known(kind, EventTypes))
	if o.wrongClock {
		s.total(0, timely, MetricWrongClock)
	} else {
		s.observe(IngestLag, timely, max(0, o.received.Sub(o.time).Milliseconds()))
	}
}

// totalJudgement counts a new stop or gate.
func (s sums) totalJudgement(e *eventRow) {
	timely := e.timely(e.received)
	if e.Type == event.TypeStop {
		s.total(e.project, timely, MetricStops, known(e.Action, event.Actions), known(e.Verdict, event.Verdicts))
		if e.Verdict == event.Unchecked {
			s.total(e.project, timely, MetricUnchecked, uncheckedCause(e.Code))
		}
	}
	var blocking []string
	for _, finding := range e.Findings {
		rule := finding.Rule
		if policy.Index(rule) < 0 {
			rule = Other
		}
		s.total(e.project, timely, MetricFindings, rule, known(finding.Mode, event.Modes))
		if e.Type == event.TypeStop && e.Action == event.Blocked && finding.Mode == event.Block && !slices.Contains(blocking, rule) {
			blocking = append(blocking, rule)
			s.total(e.project, timely, MetricRuleBlocks, rule)
		}
	}
	if e.Micros > 0 {
		s.observe(HookLatency, timely, e.Micros)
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
	s.add(metricTokens, keyOf(metricProject(r.project), bit(r.timely(now)), r.model, r.above(), bit(r.fast), bit(r.us)), values...)
}
