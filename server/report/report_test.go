package report

import (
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
