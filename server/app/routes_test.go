package app_test

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/report"
)

// Whom a route lets in. Everyone else must be turned away.
const (
	anyone       = "*"
	signedIn     = "member admin"
	admins       = "admin"
	shippers     = "member-ship admin-ship service-ship"
	readTokens   = "member-read admin-read service-read"
	readers      = signedIn + " " + readTokens
	adminReaders = "admin admin-read"
)

// routes has a row for every route. Add yours here.
var routes = map[string]string{
	"GET /healthz":  anyone,
	"GET /readyz":   anyone,
	"GET /static/*": anyone,
	"GET /metrics":  readTokens,

	"GET /install.sh":             anyone,
	"GET /install.ps1":            anyone,
	"GET /download/agents/{file}": anyone,
	"GET /download/release.json":  shippers,

	"POST /api/v1/events":     shippers,
	"GET /api/v1/hello":       shippers,
	"POST /api/v1/join":       anyone,
	"POST /api/v1/join/token": anyone,

	"GET /api/v1/openapi.json":        readers,
	"GET /api/v1/policy":              readers,
	"GET /api/v1/policy.csv":          readers,
	"GET /api/v1/policy-versions":     readers,
	"GET /api/v1/policy-versions.csv": readers,
	"GET /api/v1/tokens":              readers,
	"GET /api/v1/tokens.csv":          readers,
	"GET /api/v1/people":              adminReaders,
	"GET /api/v1/people.csv":          adminReaders,
	"GET /api/v1/policy-preview":      adminReaders,
	"GET /api/v1/policy-preview.csv":  adminReaders,
	"GET /api/v1/admin-log":           adminReaders,
	"GET /api/v1/admin-log.csv":       adminReaders,

	"GET /":                      signedIn,
	"GET /feed":                  signedIn,
	"GET /projects":              signedIn,
	"GET /projects/detail":       signedIn,
	"GET /models":                signedIn,
	"GET /stops":                 signedIn,
	"GET /blocks":                signedIn,
	"GET /blocks/{id}":           signedIn,
	"GET /sessions":              signedIn,
	"GET /sessions/{id}":         signedIn,
	"GET /plans":                 signedIn,
	"GET /rules":                 signedIn,
	"GET /usage":                 signedIn,
	"GET /usage/prices":          signedIn,
	"GET /machines":              signedIn,
	"GET /machines/events":       signedIn,
	"POST /blocks/{id}/review":   signedIn,
	"POST /machines/{id}/revoke": signedIn,
	"POST /usage/prices":         admins,

	"GET /sign-in":               anyone,
	"POST /sign-in":              anyone,
	"GET /sign-in/oidc":          anyone,
	"GET /sign-in/oidc/callback": anyone,
	"GET /invitation":            anyone,
	"POST /invitation":           anyone,
	"POST /sign-out":             signedIn,

	"GET /join":                       signedIn,
	"POST /join":                      signedIn,
	"GET /account":                    signedIn,
	"POST /account/password":          signedIn,
	"POST /account/tokens":            signedIn,
	"POST /account/tokens/revoke":     signedIn,
	"POST /account/export":            signedIn,
	"GET /policy":                     signedIn,
	"GET /policy/versions":            signedIn,
	"GET /policy/versions/{version}":  signedIn,
	"POST /policy":                    admins,
	"POST /policy/versions/{version}": admins,
	"GET /setup":                      admins,
	"POST /setup":                     admins,
	"GET /admin-log":                  admins,
	"GET /people":                     admins,
	"POST /people":                    admins,
	"POST /people/services":           admins,
	"POST /people/figures":            admins,
	"GET /people/{id}":                admins,
	"POST /people/{id}":               admins,
	"POST /people/{id}/export":        admins,
	"POST /people/{id}/erase":         admins,
}

// withTables returns the routes above, and those of every table of package report.
func withTables() map[string]string {
	all := maps.Clone(routes)
	for _, table := range report.Tables {
		all["GET /api/v1/"+table.Name], all["GET /api/v1/"+table.Name+".csv"] = readers, readers
	}
	return all
}

// callers returns every kind of caller by name. Those that no row names get in only where anyone does.
func callers(t *testing.T, a *apptest.App) map[string]*apptest.Client {
	t.Helper()
	bearing := func(token string, err error) *apptest.Client {
		if err != nil {
			t.Fatal(err)
		}
		c := a.Anonymous()
		c.Header.Set("Authorization", "Bearer "+token)
		return c
	}
	all := map[string]*apptest.Client{
		"anonymous": a.Anonymous(), "made-up": bearing("made-up", nil),
		"member": a.Browser("dev@example.com", auth.Member), "admin": a.Browser("lead@example.com", auth.Admin),
		"disabled": a.Browser("gone@example.com", auth.Admin),
	}
	all["made-up"].Header.Set("Cookie", "stopgate_session=made-up")
	service, err := a.Auth.EnsureService(t.Context(), "ci")
	if err != nil {
		t.Fatal(err)
	}
	for _, scope := range []auth.Scope{auth.Ship, auth.Read} {
		for name, email := range map[string]string{"member": "dev", "admin": "lead", "disabled": "gone", "revoked": "lost"} {
			all[name+"-"+string(scope)] = a.Token(email+"@example.com", scope)
		}
		all["service-"+string(scope)] = bearing(a.Auth.CreateToken(t.Context(), service, scope))
	}
	tokens, err := a.Auth.Tokens(t.Context(), a.User("lost@example.com", auth.Admin).ID)
	for _, token := range tokens {
		err = cmp.Or(err, a.Auth.RevokeToken(t.Context(), 0, token.ID))
	}
	if err := cmp.Or(err, a.Auth.Disable(t.Context(), a.User("gone@example.com", auth.Admin))); err != nil {
		t.Fatal(err)
	}
	return all
}

// mounted returns the router's routes, with signing out last, since it ends the sessions.
func mounted(t *testing.T, a *apptest.App) []string {
	t.Helper()
	var all, last []string
	err := chi.Walk(a.Routes, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if route == "/sign-out" {
			last = append(last, method+" "+route)
		} else {
			all = append(all, method+" "+route)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(all)
	return append(all, last...)
}

var parameter = regexp.MustCompile(`\{[^}]*\}|\*`)

// try sends an empty request, with 1 for each parameter. Past its guard, a route may well answer 400 or 404.
func try(c *apptest.Client, route string) apptest.Answer {
	method, path, _ := strings.Cut(route, " ")
	return c.Do(method, parameter.ReplaceAllString(path, "1"), "")
}

func turnedAway(answer apptest.Answer) bool {
	toSignIn := strings.HasPrefix(answer.Header.Get("Location"), auth.SignInPath) && answer.Header.Get("Set-Cookie") == ""
	return toSignIn || answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden
}

func TestEveryRouteLetsInOnlyItsCallers(t *testing.T) {
	a := apptest.Start(t)
	all, unused := callers(t, a), withTables()
	for _, route := range mounted(t, a) {
		allowed, listed := unused[route]
		if delete(unused, route); !listed {
			t.Errorf("%q has no row in routes: add one that says whom it lets in", route)
			continue
		}
		for _, who := range slices.Sorted(maps.Keys(all)) {
			answer, want := try(all[who], route), allowed == anyone || slices.Contains(strings.Fields(allowed), who)
			if turnedAway(answer) == want || answer.Status >= http.StatusInternalServerError {
				t.Errorf("%s as %s: status %d, want to be let in: %t", route, who, answer.Status, want)
			}
			if csp := answer.Header.Get("Content-Security-Policy"); !strings.HasPrefix(csp, "default-src 'none'") || strings.Contains(csp, "unsafe") {
				t.Errorf("%s as %s: Content-Security-Policy is %q, want a strict one", route, who, csp)
			}
		}
	}
	for route := range unused {
		t.Errorf("%q has a row in routes, and is not mounted", route)
	}
}

func TestNoRouteTakesAChangeFromAnotherSite(t *testing.T) {
	a := apptest.Start(t)
	admin := a.Browser("lead@example.com", auth.Admin)
	for _, header := range []http.Header{{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"http://other.example.com"}}} {
		admin.Header = header
		for _, route := range mounted(t, a) {
			if !strings.HasPrefix(route, "GET ") {
				try(admin, route).Want(http.StatusForbidden).Has("cross_origin")
			}
		}
	}
}
