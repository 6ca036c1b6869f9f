package metrics_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/server/app/apptest"
	"stopgate/server/store/storetest"
)

var rawRows = flag.Int("events", 0, "rows to put in the events table before BenchmarkScrape")

// BenchmarkScrape times a gzipped scrape over HTTP, with every action, verdict
// and rule seen in each of 100 projects, both in time and as a backlog.
func BenchmarkScrape(b *testing.B) {
	m := newTeam(b)
	for p := range 100 {
		var events []event.Event
		for i := range len(event.Actions) * len(event.Verdicts) {
			stop, block := apptest.Stop(), apptest.Block()
			stop.Action, stop.Verdict = event.Actions[i%len(event.Actions)], event.Verdicts[i%len(event.Verdicts)]
			block.Findings[0].Rule = policy.Rules[i%len(policy.Rules)].Name
			request := apptest.Request("", event.Tokens{Input: 10, Output: 500, CacheRead: int64(i) * 9000})
			request.Model = []string{apptest.Model, "claude-opus-4-5", "claude-haiku-4-5", "in-house"}[i%4]
			for _, e := range []event.Event{stop, old(stop), request, old(request), old(block)} {
				e.ID = event.NewID(e.Time)
				events = append(events, e)
			}
			events = append(events, block, apptest.Result(block, event.Results[i%len(event.Results)]))
		}
		for i := range events {
			events[i].Project = fmt.Sprint("example.com/acme/project-", p)
		}
		m.dev.Ship(events...)
	}
	storetest.Exec(b, m.DB, `
		INSERT INTO events (id, time, received_at, wrong_clock, person_id, machine_id, session_id, project_id, model_id,
			type, code, verdict, action, attempt, policy, micros, client, rule_ids, rule_versions, modes, result)
		SELECT lpad(to_hex(n), 32, '0')::uuid, now(), now(), false, 1, 1, 1, 2 + n % 100, 2,
			'stop', '', 'proven', 'allowed', 0, 0, 2000, '', '{}', '{}', '{}', '' FROM generate_series(1, $1::int) n`, *rawRows)
	var text string
	var times []float64
	for b.Loop() {
		start := time.Now()
		text = m.text()
		times = append(times, time.Since(start).Seconds()*1000)
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[0], "best-ms")
	b.ReportMetric(float64(strings.Count(text, "\nstopgate_")), "series")
}
