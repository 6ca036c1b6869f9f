package main

import (
	"html"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/policy"
	"stopgate/demo"
	"stopgate/e2e/harness"
	"stopgate/server/api"
	"stopgate/server/app"
	"stopgate/server/report"
)

// site is a loaded server, as its admin reads it.
type site struct {
	b      *bench
	server *harness.Server
	team   demo.Filled
	// tokens are tried in turn on each route. The first, which is empty, stands for the browser's session.
	tokens []string
	// filters are ranges and dimensions, and session is the id of a long one.
	filters []string
	session string
}

// request is one way to call a route.
type request struct{ route, path, query, token string }

func (r request) String() string {
	query, _ := url.QueryUnescape(r.query) // It was escaped here.
	return "`" + strings.TrimSuffix(r.route+"?"+query, "?") + "`"
}

func (s *site) get(r request) (string, error) { return s.server.Try(r.path+"?"+r.query, r.token) }

// read is [site.get] for a request that must succeed.
func (s *site) read(r request) string {
	body, err := s.get(r)
	s.b.must(err)
	return body
}

func both(query, more string) string { return strings.Trim(query+"&"+more, "&") }

func (b *bench) newSite(server *harness.Server, scale demo.Scale) *site {
	server.SignIn()
	team := b.load(server, scale)
	s := &site{b: b, server: server, team: team, tokens: []string{"", server.Token(demo.Lead, "read"), team.Tokens[team.Team[0].Email]}}
	b.must(server.Database().QueryRow(b.Context(), `SELECT id::text FROM sessions ORDER BY events DESC LIMIT 1`).Scan(&s.session))
	// These are the busiest of their kinds, and then a rare rule.
	project, person := "project="+url.QueryEscape(demo.ProjectName(0)), "person="+url.QueryEscape(team.Team[0].Email)
	model, rule := "model=synthetic-medium", "rule="+policy.UnprovenClaim
	s.filters = []string{"", "days=1", "days=14&tz=Asia/Kolkata"}
	for _, dimensions := range []string{"", project, person, model, rule, both(model, rule), both(project, rule), "rule=" + policy.WeakenedTests} {
		s.filters = append(s.filters, both("days=365", dimensions))
	}
	s.filters = append(s.filters, both("days=14&tz=Asia/Kolkata", project), "days=180", both("days=180", rule))
	return s
}

// routes asks the server's own router for its GET routes, and returns a plain call of each that answers one.
func (s *site) routes() (calls []request) {
	var routes, left []string
	router := app.New(app.Config{DB: s.server.Database(), Log: slog.Default(), Now: time.Now})
	s.b.must(chi.Walk(router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if method == http.MethodGet {
			routes = append(routes, route)
		}
		return nil
	}))
	slices.Sort(routes)
	for _, route := range routes {
		r := request{route: route, path: s.example(route)}
		if strings.HasPrefix(route, api.Prefix+"timeline") {
			r.query = "session=" + s.session
		}
		answers := func(token string) bool {
			r.token = token
			_, err := s.get(r)
			return err == nil
		}
		if slices.ContainsFunc(s.tokens, answers) {
			calls = append(calls, r)
		} else {
			left = append(left, route)
		}
	}
	s.b.Logf("not timed, since they answer no plain GET here: %s", strings.Join(left, " "))
	return calls
}

// example fills a route's parameter in, from a link on the page above it.
func (s *site) example(route string) string {
	i := strings.IndexAny(route, "{*")
	if i < 0 {
		return route
	}
	for _, above := range []string{route[:i-1], "/"} {
		page, _ := s.server.Try(above, "") // There may be no such page.
		for _, link := range links(page) {
			if strings.HasPrefix(link.Path, route[:i]) {
				return link.Path
			}
		}
	}
	return route
}

var href = regexp.MustCompile(`href="(/[^"]*)"`)

func links(page string) (found []*url.URL) {
	for _, match := range href.FindAllStringSubmatch(page, -1) {
		if link, err := url.Parse(html.UnescapeString(match[1])); err == nil {
			found = append(found, link)
		}
	}
	return found
}

// filtered returns a call under every filter, and each of the route's own options over a year, with and without a rule.
func (s *site) filtered(r request) []request {
	if _, err := s.get(request{r.route, r.path, both(r.query, "days=none"), r.token}); err == nil {
		return []request{r} // A route that takes a filter would have refused that one.
	}
	queries := slices.Clone(s.filters)
	for _, option := range s.options(r) {
		queries = append(queries, both("days=365", option), both("days=365&rule="+policy.UnprovenClaim, option))
	}
	var calls []request
	for _, query := range queries {
		calls = append(calls, request{r.route, r.path, both(r.query, query), r.token})
	}
	return calls
}

// options returns what a table declares that it can show, or what a page offers in its links to itself.
func (s *site) options(r request) (options []string) {
	for _, table := range report.Tables {
		for _, p := range table.Parameters {
			if r.route == api.Prefix+table.Name && p.Name == "show" {
				for _, value := range p.Values {
					options = append(options, p.Name+"="+value)
				}
			}
		}
	}
	for _, link := range links(s.read(r)) {
		for _, name := range []string{"show", "by"} {
			if value := link.Query().Get(name); link.Path == r.path && value != "" {
				options = append(options, name+"="+value)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(options)))
}
