package app_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestEveryRouteLetsInOnlyItsCallers(t *testing.T) {
	// A route that is not listed is for signed-in browsers.
	allowed := map[string]string{
		"/healthz": "all", "/readyz": "all", "/static/*": "all", auth.SignInPath: "all",
		event.EventsPath: "ship", event.HelloPath: "ship", "/api/v1/summary": "read", "/metrics": "read",
	}
	a := apptest.Start(t)
	revoked, forged := a.Token("dev@example.com", auth.Read), a.Anonymous()
	if err := a.Auth.RevokeToken(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	forged.Header.Set("Authorization", "Bearer made-up")
	forged.Header.Set("Cookie", "stopgate_session=made-up")
	err := chi.Walk(a.Routes, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if allowed[route] == "all" {
			return nil
		}
		for who, c := range map[string]*apptest.Client{
			"anonymous": a.Anonymous(), "revoked": revoked, "forged": forged, "": a.Browser("lead@example.com", auth.Admin),
			"ship": a.Token("dev@example.com", auth.Ship), "read": a.Token("dev@example.com", auth.Read),
		} {
			answer := c.Do(method, route, "")
			sentAway := answer.Header.Get("Location") == auth.SignInPath && answer.Header.Get("Set-Cookie") == ""
			if refused := sentAway || slices.Contains([]int{401, 403}, answer.Status); refused == (who == allowed[route]) {
				t.Errorf("%s %s as %q: status %d", method, route, who, answer.Status)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWithoutItsDatabaseTheServerIsAliveButNotReady(t *testing.T) {
	a := apptest.Start(t)
	reader, shipper := a.Token("dev@example.com", auth.Read), a.Token("dev@example.com", auth.Ship)
	a.Anonymous().Get("/readyz").Want(200)
	a.DB.Close()
	a.Anonymous().Get("/healthz").Want(200)
	a.Anonymous().Get("/readyz").Want(503)
	reader.Get("/metrics").Want(200).Has("stopgate_database_up 0")
	shipper.Do(http.MethodPost, event.EventsPath, shipper.Batch()).Want(503).Has(`"code":"unavailable"`)
}

func TestAnotherSiteCannotActInABrowser(t *testing.T) {
	browser := apptest.Start(t).Browser("lead@example.com", auth.Admin)
	browser.Header.Set("Sec-Fetch-Site", "cross-site")
	browser.PostForm("/sign-out", nil).Want(403)
	if policy := browser.Get("/").Want(200).Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("Content-Security-Policy is %q, want a strict one", policy)
	}
}
