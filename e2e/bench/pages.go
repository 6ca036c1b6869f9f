package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"stopgate/demo"
	"stopgate/e2e/harness"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

const (
	pageGoal = 100 * time.Millisecond
	// pageRounds puts two answers above the 95th percentile.
	pageRounds = 40
	// finalists is how many of a route's slowest filters are tried again, since one try can be unlucky.
	finalists = 3
	// sessionEvery is about a thousand times the pace at which the large history was made.
	sessionEvery = 100 * time.Millisecond
)

// pages times every route that answers a GET, each with its slowest filter, while sessions arrive.
func pages(b *bench) {
	small := demo.Scale{People: 5, Projects: 3, Days: 30, Events: 10_000, Seed: b.seed}
	rows := b.routeRows(harness.NewServer(b, "--welcome"), small)
	slowest := slices.MaxFunc(rows, func(a, b row) int { return cmp.Compare(a.took, b.took) })
	slowest.work = fmt.Sprintf("The slowest of %d routes: %s", len(rows), slowest.work)
	slowest.within(pageGoal)

	var server *harness.Server
	if b.data == "" {
		server = harness.NewServer(b, "--welcome")
	} else {
		folder, err := filepath.Abs(b.data)
		b.must(err)
		server = harness.NewServerIn(b, folder, "--welcome")
	}
	for _, r := range b.routeRows(server, b.company()) {
		r.within(pageGoal)
	}
}

func (b *bench) routeRows(server *harness.Server, scale demo.Scale) (rows []row) {
	defer server.Stop()
	server.SignIn()
	team := b.load(server, scale)
	stop := b.keepSending(team)
	defer stop()
	s := b.newSite(server, team)
	floor := s.p95(request{path: "/readyz"})
	slowest := map[string]string{}
	for _, r := range s.routes() {
		// A table's CSV runs the same queries as its JSON, which sorts before it.
		if query, known := slowest[strings.TrimSuffix(r.route, ".csv")]; known {
			r.query = query
		} else {
			r = s.slowestOf(s.filtered(r))
			slowest[r.route] = r.query
		}
		peak := server.WatchMemory()
		rows = append(rows, row{
			work: fmt.Sprintf("%s, p95 at %d events", r, team.Events), took: s.p95(r),
			beside: "`/readyz`", other: floor, memory: fmt.Sprintf("%d MiB", peak()),
		})
	}
	return rows
}

// load sends a server a team's history, unless it has one from an earlier run.
func (b *bench) load(server *harness.Server, scale demo.Scale) demo.Filled {
	people := &auth.Service{DB: server.Database(), Log: slog.Default()}
	var stored int
	b.must(people.DB.QueryRow(b.Context(), `SELECT coalesce(sum(total), 0) FROM metric_counts WHERE metric = 'events'`).Scan(&stored))
	if stored > 0 {
		team, err := scale.Join(b.Context(), people, server.URL)
		b.must(err)
		team.Events = stored
		return team
	}
	began := time.Now()
	team, err := scale.Fill(b.Context(), people, server.URL, began)
	b.must(err)
	b.Logf("loaded %d events in %v", team.Events, time.Since(began).Round(time.Second))
	// Over a real year, autovacuum would have kept up.
	storetest.Exec(b, people.DB, "VACUUM ANALYZE")
	return team
}

// keepSending has the team's machines take turns to upload a session.
func (b *bench) keepSending(team demo.Filled) (stop func()) {
	ctx, cancel := context.WithCancel(b.Context())
	var sender errgroup.Group
	sender.Go(func() error {
		sent, began, turns := 0, time.Now(), time.Tick(sessionEvery)
		for n := 0; ctx.Err() == nil; n++ {
			p := team.Team[n%len(team.Team)]
			events := p.Live(<-turns)
			if err := team.Send(b.Context(), p, events); err != nil {
				return err
			}
			sent += len(events)
		}
		b.Logf("%.0f events a second arrived meanwhile", float64(sent)/time.Since(began).Seconds())
		return nil
	})
	return func() {
		cancel()
		b.must(sender.Wait())
	}
}

// slowestOf tries each request, and the slowest few again.
func (s *site) slowestOf(requests []request) request {
	took := map[request]time.Duration{}
	for _, tries := range []int{1, 3} {
		for _, r := range requests {
			took[r] = median(s.times(r, tries))
		}
		slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(took[b], took[a]) })
		requests = requests[:min(finalists, len(requests))]
	}
	return requests[0]
}

func (s *site) p95(r request) time.Duration {
	return slices.Sorted(slices.Values(s.times(r, pageRounds)))[pageRounds*95/100-1]
}

// times runs from the connection's start to the answer's last byte.
func (s *site) times(r request, rounds int) (times []time.Duration) {
	for range rounds {
		began := time.Now()
		_, err := s.get(r)
		times = append(times, time.Since(began))
		s.b.must(err)
	}
	return times
}
