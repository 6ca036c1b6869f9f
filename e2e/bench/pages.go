package main

import (
	"cmp"
	"context"
	"errors"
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
	// finalists is how many of a route's slowest filters are tried again, since one try can be unlucky,
	// and how many of the slowest routes are timed again in a flood.
	finalists = 3
	// sessionEvery is about a thousand times the pace at which the large history was made.
	sessionEvery = 100 * time.Millisecond
	// floodEvents keep a server at its limit for longer than one route is timed.
	floodEvents = 1_000_000
)

// pages times the forms, and every route that answers a GET with its slowest filter, while sessions arrive.
func pages(b *bench) {
	small := b.newSite(harness.NewServer(b, "--welcome"), demo.Scale{People: 5, Projects: 3, Days: 30, Events: 10_000, Seed: b.seed})
	all := slowestFirst(append(small.timeForms(), small.timeRoutes()...))
	all[0].work = fmt.Sprintf("The slowest of %d routes and forms: %s", len(all), all[0].work)
	all[0].within(pageGoal)
	small.server.Stop()

	large := b.newSite(b.largeServer(), b.company())
	// Forms come first, because they make the policy's versions, which have a route.
	forms, routes := large.timeForms(), large.timeRoutes()
	for _, r := range slices.Concat(routes, forms) {
		r.within(pageGoal)
	}
	large.timeSlowForms(b.company())
	for _, r := range slowestFirst(routes)[:finalists] {
		large.timeInFlood(r.request).within(pageGoal)
	}
}

func (b *bench) largeServer() *harness.Server {
	if b.data == "" {
		return harness.NewServer(b, "--welcome")
	}
	folder, err := filepath.Abs(b.data)
	b.must(err)
	return harness.NewServerIn(b, folder, "--welcome")
}

// timed is a request's row.
type timed struct {
	row
	request request
}

func slowestFirst(all []timed) []timed {
	return slices.SortedFunc(slices.Values(all), func(a, b timed) int { return cmp.Compare(b.took, a.took) })
}

func (s *site) timeRoutes() (all []timed) {
	stop := s.b.keepSending(s.team)
	defer stop()
	queries := map[string]string{}
	for _, r := range s.routes() {
		// A table's CSV runs the same queries as its JSON, which sorts before it.
		if query, known := queries[strings.TrimSuffix(r.route, ".csv")]; known {
			r.query = query
		} else {
			r = s.slowestOf(s.filtered(r))
			queries[r.route] = r.query
		}
		all = append(all, s.timeRoute(r))
	}
	return all
}

func (s *site) timeRoute(r request) timed { return timed{s.time(r.String(), func() { s.read(r) }), r} }

func (s *site) time(what string, ask func()) row {
	peak := s.server.WatchMemory()
	took := p95(ask)
	return s.row(what+", p95", took, peak())
}

func (s *site) row(work string, took time.Duration, mib int) row {
	return row{
		work: fmt.Sprintf("%s at %d events", work, s.team.Events), took: took, memory: fmt.Sprintf("%d MiB", mib),
		beside: "`/readyz`", other: p95(func() { s.read(request{path: "/readyz"}) }),
	}
}

// timeInFlood times a request while the server stores all that it can.
func (s *site) timeInFlood(r request) timed {
	uploads := s.b.pack(liveTraffic(s.b.company(), s.team.Team), floodEvents)
	ctx, cancel := context.WithCancel(s.b.Context())
	defer cancel()
	var sender errgroup.Group
	sent, began := 0, time.Now()
	sender.Go(func() (err error) {
		if sent, err = s.b.flood(ctx, s.team, uploads); err == nil && ctx.Err() == nil {
			err = errors.New("the flood ended before the timing did")
		}
		return err
	})
	result := s.timeRoute(r)
	cancel()
	s.b.must(sender.Wait())
	result.work += fmt.Sprintf(", with ingest at its limit of %.0f a second", float64(sent)/time.Since(began).Seconds())
	return result
}

// load sends a server a team's history, unless it has one from an earlier run.
func (b *bench) load(server *harness.Server, scale demo.Scale) demo.Filled {
	people := &auth.Service{DB: server.Database(), Log: slog.Default()}
	var stored, machines int
	b.must(people.DB.QueryRow(b.Context(), `
		SELECT coalesce(sum(total), 0), (SELECT count(*) FROM machines) FROM metric_counts WHERE metric = 'events'`).Scan(&stored, &machines))
	if stored > 0 {
		if machines != scale.People {
			b.Fatalf("%s holds a team of %d and not %d: give each scale and seed a folder of its own", server.DataDir, machines, scale.People)
		}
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
			took[r] = median(times(tries, func() { s.read(r) }))
		}
		slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(took[b], took[a]) })
		requests = requests[:min(finalists, len(requests))]
	}
	return requests[0]
}

func p95(ask func()) time.Duration {
	return slices.Sorted(slices.Values(times(pageRounds, ask)))[pageRounds*95/100-1]
}

// times runs from the connection's start to the answer's last byte.
func times(rounds int, ask func()) (all []time.Duration) {
	for range rounds {
		began := time.Now()
		ask()
		all = append(all, time.Since(began))
	}
	return all
}
