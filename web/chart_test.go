package web_test

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/store"
)

// Santiago repeats 23:00 on April 4, Havana skips the midnight of March 8, and Lord Howe goes back half an hour on April 5.
func TestEachBarLeadsToWhatItCountsWhereTheClocksChange(t *testing.T) {
	a := apptest.Start(t)
	zone, err := store.LoadZone("America/Santiago")
	if err == nil {
		err = a.DB.SetZone(t.Context(), zone)
	}
	if err != nil {
		t.Fatal(err)
	}
	var stops []event.Event
	for _, day := range []time.Time{time.Date(2026, 3, 7, 0, 0, 0, 0, time.UTC), time.Date(2026, 4, 3, 0, 0, 0, 0, time.UTC)} {
		for at := day; at.Before(day.AddDate(0, 0, 4)); at = at.Add(37 * time.Minute) {
			stops = append(stops, apptest.Stop())
			stops[len(stops)-1].Time = at
		}
	}
	a.Token("dev@example.com", auth.Ship).Ship(stops...)
	member := a.Browser("dev@example.com", auth.Member)
	total := func(query string) int64 {
		var totals report.Totals
		member.Get("/api/v1/summary?" + query).Want(200).Into(&totals)
		return totals.Stops
	}
	for _, query := range []string{
		"days=1&to=2026-04-04", "days=4&to=2026-04-06", "days=4&to=2026-03-10&tz=America/Havana",
		"days=1&to=2026-04-05&tz=Australia/Lord_Howe", "days=16&to=2026-04-05&tz=Asia/Kathmandu",
	} {
		var chart struct {
			Values []int64
			Links  []string
		}
		data := regexp.MustCompile(`data-chart="([^"]*)`).FindStringSubmatch(member.Get("/?" + query).Want(200).Body)
		if err := json.Unmarshal([]byte(html.UnescapeString(data[1])), &chart); err != nil {
			t.Fatal(err)
		}
		var sum int64
		for i, link := range chart.Links {
			if behind := total(strings.TrimPrefix(link, "/stops?")); behind != chart.Values[i] {
				t.Errorf("%s: a bar of %d leads to %d stops at %s", query, chart.Values[i], behind, link)
			}
			sum += chart.Values[i]
		}
		if want := total(query); sum != want || want == 0 {
			t.Errorf("%s: the bars add up to %d, want %d and some", query, sum, want)
		}
	}
}
