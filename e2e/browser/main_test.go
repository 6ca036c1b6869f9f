package browser_test

import (
	"testing"

	"stopgate/e2e/browser"
	"stopgate/e2e/harness"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) {
	defer harness.Prepare()()
	storetest.Main(m)
}

// signedIn returns the browser of a user who has followed a sign-in link.
func signedIn(t *testing.T, a *apptest.App, email string, role auth.Role) *browser.Browser {
	t.Helper()
	b := browser.New(t, a.URL)
	b.SignIn(auth.SignInPath + "?link=" + a.Link(a.User(email, role)))
	return b
}
