package web

import (
	"context"
	"math"
	"time"

	"stopgate/server/report"
)

// history is a view's series beside that of the previous period.
type history struct{ now, before report.Page[report.Point] }

func (h *history) fetch(s *scope) fetch {
	return func(ctx context.Context) (err error) {
		if h.now, err = s.First(report.MaxRows).Series(ctx); err == nil {
			h.before, err = s.alongside().First(report.MaxRows).Series(ctx)
		}
		return err
	}
}

// alongside returns the period that a chart draws behind this one: the previous, moved back until
// their weekdays match, so that a Saturday does not stand in front of a Thursday.
func (s *scope) alongside() *report.View {
	before := s.Previous()
	from, to := before.From.In(s.Zone), before.To.In(s.Zone)
	if !s.Hourly() && wholeDays(from, to) {
		back := int(from.Weekday()-s.From.In(s.Zone).Weekday()+7) % 7
		before.From, before.To = report.Midnight(from, -back), report.Midnight(to, -back)
	}
	return before
}

// begun returns the points that have started by a time.
func begun(points []report.Point, now time.Time) []report.Point {
	for len(points) > 0 && points[len(points)-1].Time.After(now) {
		points = points[:len(points)-1]
	}
	return points
}

// chart is what charts.js draws. A nil value is a gap.
type chart struct {
	Label    string     `json:"label"`
	Unit     unit       `json:"unit"`
	Zone     string     `json:"zone"`
	Hourly   bool       `json:"hourly"`
	Times    []int64    `json:"times"`
	Values   []*float64 `json:"values"`
	Previous []*float64 `json:"previous"`
	// PreviousTimes may be one more or fewer than Times, where the clocks changed.
	PreviousTimes []int64 `json:"previousTimes"`
	// Links lead to the rows behind each value.
	Links []string `json:"links"`
}

func (h *history) chart(ctx context.Context, s *scope, m totalsMetric) chart {
	c := chart{Label: m.label, Unit: m.unit, Zone: s.SeriesZone().String(), Hourly: s.Hourly()}
	valueAt := func(points []report.Point, i int) *float64 {
		if i >= len(points) || math.IsNaN(m.value(points[i].Totals)) {
			return nil
		}
		return new(math.Round(1e4*m.value(points[i].Totals)) / 1e4)
	}
	past := begun(h.now.Rows, s.Now)
	for i, p := range h.now.Rows {
		c.Times, c.Links = append(c.Times, p.Time.Unix()), append(c.Links, m.link(ctx, s.pointRange(h.now.Rows, i)...))
		c.Values, c.Previous = append(c.Values, valueAt(past, i)), append(c.Previous, valueAt(h.before.Rows, i))
	}
	for _, p := range h.before.Rows {
		c.PreviousTimes = append(c.PreviousTimes, p.Time.Unix())
	}
	return c
}
