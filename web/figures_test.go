package web

import (
	"math"
	"testing"
	"time"

	"stopgate/server/store"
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

func TestAStampNamesItsZone(t *testing.T) {
	at := time.Date(2026, 7, 1, 2, 30, 0, 0, time.UTC)
	for name, want := range map[string]string{"America/Sao_Paulo": "Jun 30, 2026, 23:30 UTC-03", "Europe/Berlin": "Jul 1, 2026, 04:30 CEST"} {
		zone, err := store.LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := stamp(&at, zone); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
