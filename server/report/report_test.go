package report

import (
	"fmt"
	"net/url"
	"testing"
	"time"
)

func TestMidnightFollowsTheClocks(t *testing.T) {
	for _, tc := range []struct{ zone, now, want string }{
		{"Europe/Berlin", "2026-03-29T12:00:00+02:00", "2026-03-30T00:00:00+02:00"},
		{"America/Santiago", "2026-09-05T12:00:00-04:00", "2026-09-06T01:00:00-03:00"},
		{"Asia/Beirut", "2026-03-28T12:00:00+02:00", "2026-03-29T01:00:00+03:00"},
	} {
		zone, zoneErr := time.LoadLocation(tc.zone)
		now, timeErr := time.Parse(time.RFC3339, tc.now)
		if zoneErr != nil || timeErr != nil {
			t.Fatal(zoneErr, timeErr)
		}
		if got := Midnight(now.In(zone), 1).Format(time.RFC3339); got != tc.want {
			t.Errorf("the day after %s in %s starts at %s, want %s", tc.now, tc.zone, got, tc.want)
		}
	}
}

// Each bound solves (p - bound)² = z² bound (1 - bound) / n.
func TestShareIsTheWilsonInterval(t *testing.T) {
	for _, tc := range []struct {
		part, whole int64
		want        string
	}{{81, 263, "0.2553 0.3662"}, {15, 148, "0.0624 0.1605"}, {0, 20, "0.0000 0.1611"}, {1, 29, "0.0061 0.1718"}, {29, 29, "0.8830 1.0000"}} {
		if s := share(tc.part, tc.whole); fmt.Sprintf("%.4f %.4f", s.Low, s.High) != tc.want {
			t.Errorf("%d of %d: %+v, want %s", tc.part, tc.whole, s, tc.want)
		}
	}
	if s := share(0, 0); s != nil {
		t.Errorf("0 of 0: %+v, want nil", s)
	}
}

func TestThePreviousPeriodEndsAtTheSameTimeOfDay(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 3, 31, 10, 5, 0, 0, berlin) // The clocks went forward two days ago.
	for query, want := range map[string]string{
		"days=7":                        "Mar 18 00:00 to Mar 24 10:15",
		"days=1":                        "Mar 30 00:00 to Mar 30 10:15",
		"from=2026-03-29&to=2026-03-30": "Mar 27 00:00 to Mar 29 00:00",
		"from=2026-03-30T08:00:00Z&to=2026-03-30T09:00:00Z": "Mar 30 09:00 to Mar 30 10:00",
	} {
		values, _ := url.ParseQuery(query)
		f, err := parseFilter(values, berlin, now)
		if err != nil {
			t.Fatal(err)
		}
		p := (&View{Filter: f, Now: now}).PreviousSoFar()
		if got := p.From.In(berlin).Format("Jan 2 15:04 to ") + p.To.In(berlin).Format("Jan 2 15:04"); got != want {
			t.Errorf("%s: compared with %s, want %s", query, got, want)
		}
	}
}

func FuzzAFilterIsRefusedOrHasARange(f *testing.F) {
	for _, seed := range []string{"days=7&tz=Asia/Kolkata", "from=2026-01-31&to=2026-02-01T09:00:00Z", "to=0001-01-01", "from=9999-12-31", "days=3660&limit=1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		values, _ := url.ParseQuery(query)
		now := time.Date(2026, 6, 10, 12, 0, 0, 0, time.UTC)
		filter, err := parseFilter(values, time.UTC, now)
		if err == nil {
			err = filter.bound(now)
		}
		if length := filter.To.Sub(filter.From); err == nil && (length <= 0 || length > (MaxDays+1)*24*time.Hour) {
			t.Errorf("%q has the range %v to %v", query, filter.From, filter.To)
		}
	})
}
