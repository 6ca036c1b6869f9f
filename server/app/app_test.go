package app_test

import (
	"net/http"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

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
