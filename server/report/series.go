package report

import (
	"context"
	"strings"
	"time"
)

const (
	// hourlySpan is the longest range that is charted by the hour.
	hourlySpan = 49 * time.Hour
	// fineSpan is the longest range that is charted from quarter-hour rollups, and so in any zone.
	fineSpan = 14*24*time.Hour + time.Hour
)

// Point holds the totals from its time until the next point's.
type Point struct {
	Time time.Time `json:"time" doc:"The start of the hour or day"`
	Totals
}

// Hourly reports whether [View.Series] has a point for each hour, and not for each day.
func (v *View) Hourly() bool { return v.To.Sub(v.From) <= hourlySpan }

// SeriesZone returns the zone in which [View.Series] cuts its days: the view's own for up to two weeks, and else the team's.
func (v *View) SeriesZone() *time.Location {
	if v.To.Sub(v.From) > fineSpan {
		return v.Team.Zone
	}
	return v.Zone
}

// Series returns the view's totals by hour or by day, oldest first and with no gaps.
func (v *View) Series(ctx context.Context) (Page[Point], error) {
	if err := v.Bound(); err != nil {
		return Page[Point]{}, err
	}
	var points []Point
	for t := v.From.In(v.SeriesZone()); t.Before(v.To); {
		points = append(points, Point{Time: t})
		if v.Hourly() {
			t = t.Add(time.Hour)
		} else {
			t = Midnight(t, 1)
		}
	}
	coarsest := byDay
	if v.Hourly() || v.SeriesZone().String() != v.Team.Zone.String() {
		coarsest = byQuarter
	}
	starts := make([]time.Time, len(points))
	for i, p := range points {
		starts[i] = p.Time
	}
	by := func(q *query, family string) (string, string) {
		source := union(q.inside(coarsest), func(p piece) string { return q.rows(family, q.tables("")[p.grain], p.span) })
		return "width_bucket(bucket, " + q.arg(starts) + "::timestamptz[])", source
	}
	counts, err := countsBy[int](ctx, v, "stops", by)
	if err != nil {
		return Page[Point]{}, err
	}
	var spends map[int]Spend
	if coarsest == byDay {
		// A day's rows have few prices in common, so summing them first would take five times as long as reading them.
		q := v.newQuery()
		point, source := by(q, "tokens")
		spends, err = priced[int](ctx, q, "SELECT model_id, "+point+", above, fast, us, "+strings.ReplaceAll(tokenColumns, " ", ", ")+" FROM "+source)
	} else {
		spends, err = spendBy[int](ctx, v, by)
	}
	if err != nil {
		return Page[Point]{}, err
	}
	for i := range points {
		points[i].Totals = Totals{counts[i+1], spends[i+1]}
	}
	return cut(v, points, func(p Point) string { return p.Time.UTC().Format(time.RFC3339) })
}
