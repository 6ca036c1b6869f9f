package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

// history returns random events, in which a request is seen several times with different counts, and their true totals.
func history(r *rand.Rand, n int) (events []event.Event, want report.Totals) {
	largest := map[string]event.Tokens{}
	for range n {
		e := apptest.Event(pick(r, event.TypeStop, event.TypeStop, event.TypeGate, event.TypeSession, event.TypeRequest, event.TypeRequest))
		e.Time = apptest.Now.Add(-time.Duration(r.Int64N(int64(72 * time.Hour))))
		e.Session, e.Project, e.Model = pick(r, "", "a", "b", "c"), pick(r, "", "x", "y"), pick(r, "", "m", apptest.Model)
		switch e.Type {
		case event.TypeRequest:
			e.ID = event.HashID(fmt.Sprint(r.IntN(n / 10)))
			e.Request = &event.Request{
				Tokens: event.Tokens{Input: r.Int64N(99), Output: r.Int64N(99), CacheRead: r.Int64N(250_000), CacheWrite5m: r.Int64N(9), CacheWrite1h: r.Int64N(9)},
				Fast:   r.IntN(9) == 0, US: r.IntN(9) == 0, BlockedBy: pick(r, "", "", policy.PlanDrift),
			}
			largest[e.ID] = largest[e.ID].Max(e.Request.Tokens)
		case event.TypeStop, event.TypeGate:
			e.Verdict, e.Action, e.Attempt, e.Micros = pick(r, event.Verdicts...), pick(r, event.Actions...), r.IntN(2), r.Int64N(9000)
			for range r.IntN(4) {
				e.Findings = append(e.Findings, event.Finding{Rule: pick(r, policy.Rules[:3]...).Name, Mode: pick(r, event.Modes...)})
			}
		default:
		}
		events = append(events, e)
		if e.Type == event.TypeStop {
			if want.Stops++; e.Action == event.Blocked {
				result := pick(r, event.Results...)
				events, want.Blocks = append(events, apptest.Result(e, result)), want.Blocks+1
				if result == event.ResultCaught {
					want.Caught++
				}
			}
		}
	}
	for _, tokens := range largest {
		want.Tokens = report.Tokens{Requests: want.Tokens.Requests + 1, Tokens: want.Tokens.Add(tokens)}
	}
	return events, want
}

func TestRollupsEqualRawRowsUnderConcurrentReplicas(t *testing.T) {
	for seed, zoneName := range []string{"Asia/Kathmandu", "America/St_Johns"} {
		t.Run(zoneName, func(t *testing.T) {
			r, url := rand.New(rand.NewPCG(uint64(seed), 0)), storetest.URL(t)
			replicas := []*apptest.App{apptest.StartOn(t, url), apptest.StartOn(t, url)}
			events, want := history(r, 600)
			// Every event is sent twice, in a random order, by any of six machines.
			events = append(events, events...)
			r.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			zone, err := store.LoadZone(zoneName)
			if err != nil {
				t.Fatal(err)
			}
			var senders sync.WaitGroup
			for i := range 6 {
				c, share := replicas[i%2].Token("dev@example.com", auth.Ship), events[i*len(events)/6:(i+1)*len(events)/6]
				senders.Go(func() {
					for batch := range slices.Chunk(share, 40) {
						c.Ship(batch...)
					}
					if i == 0 {
						if err := replicas[0].DB.SetZone(t.Context(), zone); err != nil {
							t.Error(err)
						}
					}
				})
			}
			senders.Wait()
			var got report.Totals
			replicas[1].Token("dev@example.com", auth.Read).Get("/api/v1/summary").Into(&got)
			if got.Stops != want.Stops || got.Blocks != want.Blocks || got.Caught != want.Caught || got.Tokens != want.Tokens {
				t.Errorf("seed %d:\n got %+v\nwant %+v", seed, got, want)
			}
			replicas[1].Token("other@example.com", auth.Ship).Ship(apptest.Block(), apptest.Request("theirs", event.Tokens{Input: 1}))
			storetest.CheckRollups(t, replicas[0].DB)
		})
	}
}
