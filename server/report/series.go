package report

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"time"
)

const (
	// hourlySpan is the longest range that is charted by the hour.
	hourlySpan = 49 * time.Hour
	// MaxSeriesDays is ten years, which is more points than a screen has pixels.
	MaxSeriesDays = 3660
)

// Point holds the totals from its time until the next point's.
type Point struct {
	Time time.Time `json:"time"`
	Totals
}

// Series returns the view's totals by hour for a range of up to two days, and else by day, with no gaps.
// The filter must have both bounds.
func (v *View) Series(ctx context.Context) ([]Point, error) {
	span := v.To.Sub(v.From)
	if v.From.IsZero() || v.To.IsZero() {
		return nil, &FilterError{"from", errors.New("a series needs both from and to")}
	}
	if span > MaxSeriesDays*24*time.Hour {
		return nil, &FilterError{"from", fmt.Errorf("a series covers at most %d days", MaxSeriesDays)}
	}
	var points []Point
	for t := v.From.In(v.Zone); t.Before(v.To); {
		points = append(points, Point{Time: t})
		if span <= hourlySpan {
			t = t.Add(time.Hour)
		} else {
			t = Midnight(t, 1)
		}
	}
	fine := span <= hourlySpan || span <= fineSpan && v.Zone.String() != v.teamZone.String()
	buckets, err := totalsBy[time.Time](ctx, v, "bucket", fine)
	for bucket, totals := range buckets {
		next := sort.Search(len(points), func(i int) bool { return points[i].Time.After(bucket) })
		points[next-1].add(totals)
	}
	return points, err
}

func (t *Totals) add(u *Totals) {
	*t = Totals{
		t.Stops + u.Stops, t.Blocks + u.Blocks, t.Releases + u.Releases, t.Caught + u.Caught,
		t.FirstClaims + u.FirstClaims, t.FirstProven + u.FirstProven,
		Tokens{t.Tokens.Requests + u.Tokens.Requests, t.Tokens.Add(u.Tokens.Tokens)}, t.Cost + u.Cost, t.Unpriced + u.Unpriced,
	}
}
