package web

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"stopgate/server/report"
)

// metric is a figure of some totals.
type metric[T any] struct {
	// key names it in a URL.
	key, label, hint string
	unit             unit
	// value is NaN where there is none.
	value func(T) float64
	// better is 1 if more is better, -1 if less is, and 0 if neither.
	better int
	// path and show lead to the rows behind it.
	path, show string
}

func (m metric[T]) text(totals T) string {
	if t, hasSpend := any(totals).(report.Totals); hasSpend && m.key == costKey {
		return cost(t.Spend)
	}
	return m.unit.format(m.value(totals))
}

func (m metric[T]) link(ctx context.Context, changes ...string) string {
	return link(ctx, m.path, slices.Concat([]string{"show", m.show}, changes)...)
}

type totalsMetric = metric[report.Totals]

var (
	stopsMetric = totalsMetric{
		"stops", "Stops", "Attempts to end a turn", inCount,
		func(t report.Totals) float64 { return float64(t.Stops) }, 0, "/stops", "",
	}
	claimsMetric = totalsMetric{
		"claims", "First claims", "Stops with a claim, before any block in their turn", inCount,
		func(t report.Totals) float64 { return float64(t.FirstClaims) }, 0, "/stops", "first_claims",
	}
	provenMetric = totalsMetric{
		"proven", "Proven first time", "Claims that had their proof before any block", inPercent,
		func(t report.Totals) float64 { return 100 * ratio(t.FirstProven, t.FirstClaims) }, 1, "/stops", "first_proven",
	}
	unprovenMetric = totalsMetric{
		"unproven", "Unproven", "First claims with no check behind them", inPercent,
		func(t report.Totals) float64 { return 100 * ratio(t.FirstUnproven, t.FirstClaims) }, -1, "/stops", "first_unproven",
	}
	contradictedMetric = totalsMetric{
		"contradicted", "Contradicted", "First claims whose last check had failed", inPercent,
		func(t report.Totals) float64 { return 100 * ratio(t.FirstContradicted, t.FirstClaims) }, -1, "/stops", "first_contradicted",
	}
	blocksMetric = totalsMetric{
		"blocks", "Blocked stops", "Stops that were sent back", inCount,
		func(t report.Totals) float64 { return float64(t.Blocks) }, 0, "/blocks", "blocks",
	}
	refusalsMetric = totalsMetric{
		"refusals", "Refused calls", "Tool calls and other hook events that a rule blocked", inCount,
		func(t report.Totals) float64 { return float64(t.GateBlocks) }, 0, "/blocks", "gate_blocks",
	}
	blockRateMetric = totalsMetric{
		"rate", "Block rate", "The share of stops that were sent back", inPercent,
		func(t report.Totals) float64 { return 100 * ratio(t.Blocks, t.Stops) }, -1, "/blocks", "blocks",
	}
	caughtMetric = totalsMetric{
		"caught", "Defects caught", "Blocks whose check then failed", inCount,
		func(t report.Totals) float64 { return float64(t.Caught) }, 0, "/blocks", "caught",
	}
	releasesMetric = totalsMetric{
		"releases", "Releases", "Stops let through because the block budget ran out", inCount,
		func(t report.Totals) float64 { return float64(t.Releases) }, -1, "/stops", "releases",
	}
	requestsMetric = totalsMetric{
		"requests", "Requests", "Requests to a model", inTokens,
		func(t report.Totals) float64 { return float64(t.Tokens.Requests) }, 0, "/sessions", "",
	}
	tokensMetric = totalsMetric{
		"tokens", "Tokens", "All five classes", inTokens,
		func(t report.Totals) float64 { return float64(t.Tokens.All()) }, 0, "/usage", "",
	}
	cacheMetric = totalsMetric{
		"cache", "Cache hit rate", "The share of prompt tokens that were read from the cache", inPercent,
		func(t report.Totals) float64 { return 100 * ratio(t.Tokens.CacheRead, t.Tokens.Prompt()) }, 1, "/sessions", "",
	}
	costMetric = totalsMetric{
		costKey, "Estimated cost", "At today's prices. A plus means that unpriced requests are left out", inDollars,
		func(t report.Totals) float64 { return t.Cost }, 0, "/usage", "",
	}

	overviewMetrics = []totalsMetric{stopsMetric, provenMetric, blockRateMetric, caughtMetric, releasesMetric, tokensMetric, costMetric}
)

const costKey = "cost"

// figure is a metric as a page shows it.
type figure struct {
	label, hint, text, href string
	// change and before compare it with the previous period.
	change, before string
	tone           tone
	// trend holds the points of a small line in a 100 by 20 drawing, if it has one.
	trend string
}

func figuresOf[T comparable](ctx context.Context, totals compared[T], metrics ...metric[T]) []figure {
	var nothing T
	if totals.now == nothing && totals.before == nothing {
		return nil // A row of zeros would only push down what to do next.
	}
	all := make([]figure, len(metrics))
	for i, m := range metrics {
		all[i] = figure{label: m.label, hint: m.hint, text: m.text(totals.now), href: m.link(ctx), before: none}
		if totals.before == nothing { // Nothing had reported yet, which is no zero to have risen from.
			continue
		}
		var direction int
		all[i].before = m.text(totals.before)
		all[i].change, direction = change(m.unit, m.value(totals.now), m.value(totals.before))
		all[i].tone = []tone{danger, neutral, good}[1+direction*m.better]
	}
	return all
}

// change writes how a figure moved, in points for a share, and returns its sign. It agrees with the two figures as they are shown.
func change(u unit, now, before float64) (string, int) {
	if u == inPercent || u == inMillis {
		now, before = tenths(now), tenths(before)
	}
	amount, suffix := math.Round(100*(now-before)/before), "%"
	if u == inPercent {
		amount, suffix = math.Round(10*(now-before))/10, " pt"
	}
	switch {
	case amount == 0 && u.format(now) != u.format(before):
		return "", 0
	case now == before || amount == 0:
		return "no change", 0
	case math.IsNaN(amount) || math.IsInf(amount, 0):
		return "", 0
	case amount > 0:
		return fmt.Sprintf("↑ %.9g%s", amount, suffix), 1
	}
	return fmt.Sprintf("↓ %.9g%s", -amount, suffix), -1
}

// trendPoints is about as many as a small line can show, and more than any series by the hour has.
const trendPoints = 50

// trend draws a metric over the points that have ended, summed by the week if there are many, so that weekends do not make it a saw.
func trend(m totalsMetric, ended []report.Point) string {
	run := 1
	if len(ended) > trendPoints {
		run = 7
	}
	var values []float64
	low, high := math.Inf(1), math.Inf(-1)
	for points := range slices.Chunk(ended[len(ended)%run:], run) {
		var sum report.Totals
		for _, p := range points {
			sum.Add(p.Totals)
		}
		if value := m.value(sum); !math.IsNaN(value) {
			values, low, high = append(values, value), min(low, value), max(high, value)
		}
	}
	if len(values) < 2 {
		return ""
	}
	var line strings.Builder
	for i, value := range values {
		height := 0.0
		if high > low {
			height = (value - low) / (high - low)
		}
		fmt.Fprintf(&line, "%.1f,%.1f ", 100*float64(i)/float64(len(values)-1), 19-18*height)
	}
	return line.String()
}

// portion is one part of a whole, in a bar and its legend.
type portion struct {
	label string
	count int64
	tone  tone
	href  string
}

func sumOf(parts []portion) (total int64) {
	for _, p := range parts {
		total += p.count
	}
	return total
}

// position writes a place along a drawing as a percentage.
func position(value, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.2f%%", 100*value/whole)
}
