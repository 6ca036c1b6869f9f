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
			h.before, err = s.Previous().First(report.MaxRows).Series(ctx)
		}
		return err
	}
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
	return c
}
