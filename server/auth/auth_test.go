package auth_test

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const password = "correct horse battery"

// form takes pairs of a name and a value.
func form(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shown returns the secret of the link, or the token, that a page reveals.
func shown(t *testing.T, page apptest.Answer) string {
	t.Helper()
	match := regexp.MustCompile(`<pre>(?:\S+link=)?(\w{26,})</pre>`).FindStringSubmatch(page.Want(200).Body)
	if match == nil {
		t.Fatalf("no secret in\n%s", page.Body)
	}
	return match[1]
}

func wantLocation(t *testing.T, answer apptest.Answer, want string) {
	t.Helper()
	if got := answer.Want(303).Header.Get("Location"); got != want {
		t.Errorf("sent to %q, want %q", got, want)
	}
}

// withPassword returns the browser of a member who has accepted an invitation.
func withPassword(t *testing.T, a *apptest.App, email string) *apptest.Client {
	t.Helper()
	_, link, err := a.Auth.Invite(t.Context(), email, auth.Member)
	must(t, err)
	_, secret, _ := strings.Cut(link, "link=")
	browser := a.Anonymous()
	browser.PostForm("/invitation", form("link", secret, "password", password)).Want(303)
	return browser
}

func signIn(c *apptest.Client, email, password string) apptest.Answer {
	return c.PostForm("/sign-in", form("email", email, "password", password))
}

func bearing(a *apptest.App, token string) *apptest.Client {
	c := a.Anonymous()
	c.Header.Set("Authorization", "Bearer "+token)
	return c
}
