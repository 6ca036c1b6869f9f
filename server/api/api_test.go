package api_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestSummaryFilters(t *testing.T) {
	a := apptest.Start(t)
	a.User("lead@example.com", auth.Admin)
	lastNight, elsewhere := apptest.Stop(), apptest.Stop()
	lastNight.Time, elsewhere.Project, elsewhere.Model = apptest.Now.Add(-13*time.Hour), "tools", "us.anthropic.claude-haiku-4-5-20251001-v1:0"
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Block(), lastNight)
	a.Token("lead@example.com", auth.Ship).Ship(elsewhere)
	admin, member := a.Token("lead@example.com", auth.Read), a.Token("dev@example.com", auth.Read)
	for query, want := range map[string]int64{
		"": 3, "project=tools": 1, "project=unheard-of": 0, "model=claude-haiku-4-5": 1, "rule=unproven-claim": 1,
		"person=DEV@example.com": 2, "from=2026-06-10": 2, "to=2026-06-09": 1, "from=2026-06-10&tz=Europe/Berlin": 3,
		"from=2026-06-09T23:10:00Z&to=2026-06-09T23:11:00Z": 1,
	} {
		var got report.Totals
		if admin.Get("/api/v1/summary?" + query).Want(200).Into(&got); got.Stops != want {
			t.Errorf("%s: %d stops, want %d", query, got.Stops, want)
		}
	}
	for _, query := range []string{"from=soon", "tz=Mars", "project=%00", "from=2026-06-10&to=2026-06-01"} {
		admin.Get("/api/v1/summary?" + query).Want(400).Has("bad_filter")
	}
	member.Get("/api/v1/summary").Has(`"stops":3`)
	member.Get("/api/v1/summary?person=dev@example.com").Has(`"stops":2`)
	member.Get("/api/v1/summary?person=lead@example.com").Want(403)
}

func TestEveryRangeCountsEachOfItsDaysOnce(t *testing.T) {
	a := apptest.Start(t)
	const days = 100
	day := func(n int) time.Time { return apptest.Now.AddDate(0, 0, n-days) }
	var stops []event.Event
	for n := range days {
		stop := apptest.Stop()
		stop.Time = day(n)
		stops = append(stops, stop)
	}
	a.Token("dev@example.com", auth.Ship).Ship(stops...)
	reader := a.Token("dev@example.com", auth.Read)
	// Days 29 and 30 end March and start April, and days 90 and 91 end May and start June.
	edges := []int{0, 29, 30, 31, 45, 90, 91, 99}
	for i, first := range edges {
		for _, last := range edges[i:] {
			for _, filter := range []string{"", "project=" + apptest.Project, "person=dev@example.com"} {
				query := fmt.Sprintf("from=%s&to=%s&%s", day(first).Format(time.DateOnly), day(last).Format(time.DateOnly), filter)
				reader.Get("/api/v1/summary?" + query).Has(fmt.Sprintf(`"stops":%d,`, last-first+1))
			}
		}
	}
}

func TestSummaryPricesWhatItCan(t *testing.T) {
	a := apptest.Start(t)
	unknown := apptest.Request("b", event.Tokens{Output: 5})
	unknown.Model = "mystery"
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Request("a", event.Tokens{Input: 1000, Output: 1000}), unknown)
	var got report.Totals
	a.Token("dev@example.com", auth.Read).Get("/api/v1/summary").Has(`"tokens":{"requests":2,"input":1000,"output":1005,`).Into(&got)
	if math.Abs(got.Cost-0.018) > 1e-9 || got.Unpriced != 1 {
		t.Errorf("cost %v with %d unpriced, want 0.018 with 1", got.Cost, got.Unpriced)
	}
}
