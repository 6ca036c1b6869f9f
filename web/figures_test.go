package web

import (
	"math"
	"testing"
)

func TestAChangeAgreesWithTheFiguresAsShown(t *testing.T) {
	for _, c := range []struct {
		unit        unit
		now, before float64
		want        string
	}{
		{inPercent, 2.36, 2.44, "no change"},
		{inPercent, 13.04, 16.26, "↓ 3.3 pt"},
		{inMillis, 5.46, 5.54, "no change"},
		{inCount, 1003, 1000, ""},
		{inCount, 3, 0, ""},
		{inCount, 0, 0, "no change"},
		{inCount, 3, 2, "↑ 50%"},
		{inPercent, 50, math.NaN(), ""},
	} {
		if got, _ := change(c.unit, c.now, c.before); got != c.want {
			t.Errorf("%s, from %v to %v: got %q, want %q", c.unit, c.before, c.now, got, c.want)
		}
	}
}
