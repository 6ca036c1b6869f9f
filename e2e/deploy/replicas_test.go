package deploy

import (
	"errors"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/demo"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

// cluster is the servers on one database, each with an admin's browser and a token of each scope.
type cluster struct {
	servers []*apptest.App
	callers [][]*apptest.Client
	tokens  map[string]string
}

func newCluster(t *testing.T, team []*demo.Person, urls ...string) *cluster {
	c := &cluster{tokens: map[string]string{}}
	for _, url := range urls {
		a := apptest.StartOn(t, url)
		const lead = "lead@example.com"
		c.servers = append(c.servers, a)
		c.callers = append(c.callers, []*apptest.Client{a.Browser(lead, auth.Admin), a.Token(lead, auth.Read), a.Token(lead, auth.Ship)})
	}
	for _, p := range team {
		c.tokens[p.Email] = strings.TrimPrefix(c.servers[0].Token(p.Email, auth.Ship).Header.Get("Authorization"), "Bearer ")
	}
	storetest.Exec(t, c.servers[0].DB, `INSERT INTO policies (version, body, note) VALUES (1, '{}', '')`)
	for model, prices := range demo.Prices() {
		must(t, c.servers[0].DB.SetPrice(t.Context(), model, prices))
	}
	return c
}

// ship sends the same events to every server at once, as retries behind a load balancer would.
func (c *cluster) ship(t *testing.T, p *demo.Person, events []event.Event) {
	faults := make([]error, len(c.servers))
	var senders sync.WaitGroup
	for i, a := range c.servers {
		senders.Go(func() { faults[i] = demo.Sender{URL: a.URL, Tokens: c.tokens}.Send(t.Context(), p, events) })
	}
	senders.Wait()
	must(t, errors.Join(faults...))
}

var ownFigures = regexp.MustCompile(`(?m)^(# \w+ )?(go|process|stopgate_http|stopgate_pool)_.*\n`)

// fetch gets a path from one server, as the first caller who is let in. It leaves out a replica's own metrics.
func (c *cluster) fetch(server int, path string) (answer apptest.Answer) {
	for _, caller := range c.callers[server] {
		if answer = caller.Get(path); answer.Status != http.StatusUnauthorized && answer.Status != http.StatusForbidden {
			break
		}
	}
	if path == "/metrics" {
		answer.Body = ownFigures.ReplaceAllString(answer.Body, "")
	}
	return answer
}

// agree returns the body at a path, which every server must answer alike.
func (c *cluster) agree(t *testing.T, path string) string {
	t.Helper()
	want := c.fetch(0, path)
	if want.Status >= http.StatusInternalServerError {
		t.Errorf("%s: status %d", path, want.Status)
	}
	for i := 1; i < len(c.servers); i++ {
		if got := c.fetch(i, path); got.Status != want.Status || got.Body != want.Body {
			t.Errorf("%s differs on server %d: status %d, want %d; %s", path, i, got.Status, want.Status, difference(got.Body, want.Body))
		}
	}
	return want.Body
}

func difference(got, want string) string {
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	around := func(text string) string { return text[max(0, at-100):min(len(text), at+100)] }
	return "got\n" + around(got) + "\nwant\n" + around(want)
}

// crawl compares every route without a parameter, and then some of the links to each route. It returns the paths.
func (c *cluster) crawl(t *testing.T) (paths []string) {
	const perRoute = 3
	routes, visits := c.servers[0].Routes, map[string]int{}
	must(t, chi.Walk(routes, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		// The agent's binaries are part of the program, and no page links to them.
		if method == http.MethodGet && !strings.HasPrefix(route, event.AgentPath) {
			if visits[route] = 0; !strings.ContainsAny(route, "{*") {
				paths, visits[route] = append(paths, route), 1
			}
		}
		return nil
	}))
	link := regexp.MustCompile(`(?:href|src|hx-get|data-[a-z-]+)="(/[^"#]*)`)
	for i := 0; i < len(paths); i++ {
		for _, match := range link.FindAllStringSubmatch(c.agree(t, paths[i]), -1) {
			page := html.UnescapeString(match[1])
			for _, path := range []string{page, "/api/v1" + page} { // No page links to its twin in the API.
				bare, _, _ := strings.Cut(path, "?")
				if route := routes.Find(chi.NewRouteContext(), http.MethodGet, bare); route != "" && visits[route] < perRoute && !slices.Contains(paths, path) {
					paths = append(paths, path)
					visits[route]++
				}
			}
		}
	}
	for route, count := range visits {
		if count == 0 {
			t.Errorf("no page links to %s, so it was not compared", route)
		}
	}
	return paths
}

func TestReplicasAnswerAsOneServerDoesAlsoThroughPgBouncer(t *testing.T) {
	t.Parallel()
	scale := demo.Scale{People: 4, Projects: 3, Days: 20, Events: 3000, Seed: 1}
	team, direct, address := scale.Team(), startPostgres(t), freeAddress(t)
	startPgBouncer(t, direct, address, "example")
	pooled := "postgres://stopgate:example@" + address + "/stopgate?sslmode=disable"
	// The first to start migrates, and so does that through PgBouncer.
	replicas, alone := newCluster(t, team, pooled, pooled, direct), newCluster(t, team, startPostgres(t))
	for p, events := range scale.History(team, apptest.Now) {
		replicas.ship(t, p, events)
		alone.ship(t, p, events)
	}
	paths := replicas.crawl(t)

	// What one replica takes in, the others show at once, also to a feed that began elsewhere.
	feed := regexp.MustCompile(`/feed\?[^"]+`).FindString(replicas.fetch(0, "/").Body)
	replicas.fetch(1, feed).Want(http.StatusNoContent)
	live := team[0].Live(apptest.Now)
	must(t, demo.Sender{URL: replicas.servers[1].URL, Tokens: replicas.tokens}.Send(t.Context(), team[0], live))
	alone.ship(t, team[0], live)
	replicas.fetch(0, feed).Want(http.StatusOK)
	for _, path := range append(paths, feed) {
		replicas.agree(t, path)
	}
	for _, path := range []string{"/metrics", "/api/v1/summary"} {
		if got, want := replicas.agree(t, path), alone.fetch(0, path).Want(http.StatusOK).Body; got != want {
			t.Errorf("%s differs from that of a server with its own database: %s", path, difference(got, want))
		}
	}
}
