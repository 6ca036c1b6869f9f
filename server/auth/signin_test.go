package auth_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestASignInLinkSurvivesPreviewsAndWorksOnce(t *testing.T) {
	a := apptest.Start(t)
	form := url.Values{"link": {a.Link(a.User("lead@example.com", auth.Admin))}}
	a.Anonymous().Get("/sign-in?" + form.Encode()).Want(200).Has("Sign in as lead@example.com")
	browser := a.Anonymous()
	if cookie := browser.PostForm("/sign-in", form).Want(303).Header.Get("Set-Cookie"); !strings.Contains(cookie, "HttpOnly; SameSite=Lax") {
		t.Errorf("cookie %q, want HttpOnly and SameSite", cookie)
	}
	browser.Get("/").Want(200).Has("lead@example.com")
	a.Anonymous().PostForm("/sign-in", form).Want(410).Has("has been used")
	browser.PostForm("/sign-out", nil).Want(303)
	browser.Get("/").Want(303)
	storetest.Expect(t, a.DB, `SELECT count(*) FROM browser_sessions`, "(0)")
}

func TestLinksAndSessionsExpire(t *testing.T) {
	a := apptest.Start(t)
	browser, link := a.Browser("lead@example.com", auth.Admin), a.Link(a.User("dev@example.com", auth.Member))
	storetest.Exec(t, a.DB, `UPDATE browser_sessions SET expires_at = now(); UPDATE sign_in_links SET expires_at = now()`)
	browser.Get("/").Want(303)
	browser.PostForm("/sign-in", url.Values{"link": {link}}).Want(410)
}

func TestAnInvitationSetsAPasswordOnce(t *testing.T) {
	a := apptest.Start(t)
	admin, guest := a.Browser("lead@example.com", auth.Admin), a.Anonymous()
	replaced := shown(t, admin.PostForm("/people", form("email", "dev@example.com", "role", "member")))
	link := shown(t, admin.PostForm("/people", form("email", " Dev@Example.com ", "role", "member")))
	guest.Get("/invitation?link=" + replaced).Want(410)
	guest.PostForm("/sign-in", form("link", link)).Want(410)
	guest.Get("/invitation?link=" + link).Want(200).Has("dev@example.com")
	for weak, why := range map[string]string{
		"eleven char": "12 to 256", strings.Repeat("long enough ", 22): "12 to 256", "aaaaaaaaaaaaaa": "too easy", "DEV@example.com": "too easy",
	} {
		guest.PostForm("/invitation", form("link", link, "password", weak)).Want(422).Has(why)
	}
	wantLocation(t, guest.PostForm("/invitation", form("link", link, "password", "cafe\u0301 au lait noir")), "/")
	a.Anonymous().PostForm("/invitation", form("link", link, "password", password)).Want(410)
	signIn(a.Anonymous(), "DEV@example.com ", "caf\u00e9 au lait noir").Want(303)
	admin.PostForm("/people", form("email", "dev@example.com", "role", "admin")).Want(422).Has("already in the team")
	admin.PostForm("/people", form("email", "Dev <new@example.com>", "role", "admin")).Want(422).Has("not an e-mail address")
	admin.PostForm("/people", form("email", "new@example.com", "role", "owner")).Want(422).Has("admin or member")
	storetest.Expect(t, a.DB, `SELECT email, role, left(password, 10) FROM users ORDER BY id`, "(lead@example.com,admin,) (dev@example.com,member,$argon2id$)")
}

func TestAWrongPasswordSaysNothingOfTheAccount(t *testing.T) {
	a := apptest.Start(t)
	withPassword(t, a, "dev@example.com")
	a.User("linked@example.com", auth.Member)
	for _, email := range []string{"dev@example.com", "linked@example.com", "nobody@example.com", "", "\x00\xff"} {
		signIn(a.Anonymous(), email, "").Want(422).Has("do not match")
	}
}

func TestChangingAPasswordSignsOtherBrowsersOut(t *testing.T) {
	a := apptest.Start(t)
	here, there := withPassword(t, a, "dev@example.com"), a.Anonymous()
	signIn(there, "dev@example.com", password).Want(303)
	here.PostForm("/account/password", form("current", "not that one", "password", "staple stable table")).Want(422).Has("current password is wrong")
	there.Get("/account").Want(200)
	here.PostForm("/account/password", form("current", password, "password", "staple stable table")).Want(303)
	here.Get("/account").Want(200)
	there.Get("/account").Want(303)
	signIn(there, "dev@example.com", password).Want(422)
	signIn(there, "dev@example.com", "staple stable table").Want(303)
}

func TestSigningInLeadsBackButNeverAway(t *testing.T) {
	a := apptest.Start(t)
	wantLocation(t, a.Anonymous().Get("/join?code=A-B"), "/sign-in?next=%2Fjoin%3Fcode%3DA-B")
	dev := a.User("dev@example.com", auth.Member)
	for next, want := range map[string]string{
		"/join?code=A-B": "/join?code=A-B", "/?days=7": "/?days=7", "": "/",
		"//example.com": "/", `/\example.com`: "/", "/\t/example.com": "/", "https://example.com": "/", "/a/..//example.com": "/",
	} {
		wantLocation(t, a.Anonymous().PostForm("/sign-in", form("link", a.Link(dev), "next", next)), want)
	}
	feed := a.Anonymous()
	feed.Header.Set("HX-Request", "true")
	if got := feed.Get("/").Want(401).Header.Get("HX-Refresh"); got != "true" {
		t.Errorf("HX-Refresh is %q, want true", got)
	}
}

func TestBehindHTTPSTheCookieIsSecureAndBoundToTheHost(t *testing.T) {
	a := apptest.Start(t)
	link := a.Link(a.User("dev@example.com", auth.Member))
	must(t, a.DB.SetURL(t.Context(), "https://stopgate.example.com"))
	cookie, err := http.ParseSetCookie(a.Anonymous().PostForm("/sign-in", form("link", link)).Want(303).Header.Get("Set-Cookie"))
	must(t, err)
	if !cookie.Secure || !cookie.HttpOnly || cookie.Name != "__Host-stopgate_session" {
		t.Errorf("the cookie is %v, want it Secure, HttpOnly and under __Host-", cookie)
	}
	for name, status := range map[string]int{cookie.Name: 200, "stopgate_session": 303} {
		c := a.Anonymous()
		c.Header.Set("Cookie", name+"="+cookie.Value)
		c.Get("/account").Want(status)
	}
}

// from returns a client whose requests come through a proxy on loopback.
func from(a *apptest.App, address string) *apptest.Client {
	c := a.Anonymous()
	c.Header.Set("X-Forwarded-For", address)
	return c
}

func TestReplicasShareTheLimitOnSigningIn(t *testing.T) {
	database := storetest.URL(t)
	replicas := []*apptest.App{apptest.StartOn(t, database), apptest.StartOn(t, database)}
	a := replicas[0]
	withPassword(t, a, "dev@example.com")
	var checked atomic.Int64
	var all sync.WaitGroup
	for i := range 16 {
		c := from(replicas[i%2], fmt.Sprintf("198.51.100.%d, 2001:db8::%d", i, i+1))
		all.Go(func() {
			if signIn(c, "dev@example.com", "a mistake").Status == 422 {
				checked.Add(1)
			}
		})
	}
	if all.Wait(); checked.Load() != 10 {
		t.Errorf("%d of 16 passwords sent at once were checked, want 10", checked.Load())
	}
	limited := signIn(from(a, "2001:db8::99"), "dev@example.com", password).Want(429).Has("Too many attempts")
	if limited.Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	signIn(from(a, "192.0.2.1"), "dev@example.com", password).Want(303)
	storetest.Exec(t, a.DB, `UPDATE attempts SET resets_at = now()`)
	signIn(from(a, "2001:db8::99"), "dev@example.com", password).Want(303)
	storetest.Expect(t, a.DB, `SELECT sum(count) FROM attempts`, "(0)")
}

func TestAnAccountAndANetworkHaveLimitsOfTheirOwn(t *testing.T) {
	a := apptest.Start(t)
	withPassword(t, a, "dev@example.com")
	signIn(from(a, "192.0.2.1"), "dev@example.com", "a mistake").Want(422)
	storetest.Exec(t, a.DB, `UPDATE attempts SET count = CASE account WHEN sha256('dev@example.com') THEN 30 ELSE 100 END`)
	signIn(from(a, "192.0.2.1"), "other@example.com", password).Want(429)
	signIn(from(a, "192.0.2.2"), "other@example.com", password).Want(422)
	signIn(from(a, "192.0.2.2"), "dev@example.com", password).Want(429)

	link, err := a.Auth.Recover(t.Context(), a.User("dev@example.com", auth.Member))
	must(t, err)
	a.Anonymous().PostForm("/invitation", form("link", link[strings.Index(link, "=")+1:], "password", "staple stable table")).Want(303)
	recovered := from(a, "192.0.2.2")
	signIn(recovered, "dev@example.com", "staple stable table").Want(303)
	recovered.Get("/people").Want(200)
}

func TestClientAddress(t *testing.T) {
	named := auth.Options{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("203.0.113.7/32")}}
	for _, c := range []struct {
		options               auth.Options
		peer, forwarded, want string
	}{
		{auth.Options{}, "192.0.2.1:1", "198.51.100.1", "192.0.2.1"},
		{auth.Options{}, "127.0.0.1:1", "", "127.0.0.1"},
		{auth.Options{}, "[::1]:1", "198.51.100.1, 192.0.2.1", "192.0.2.1"},
		{auth.Options{}, "10.0.0.1:1", "198.51.100.1, 10.1.1.1", "10.1.1.1"},
		{auth.Options{}, "[::ffff:10.0.0.1]:1", "198.51.100.1\n192.0.2.1:4711", "192.0.2.1"},
		{auth.Options{}, "10.0.0.1:1", "198.51.100.1, unknown", "10.0.0.1"},
		{named, "10.0.0.1:1", "198.51.100.1, 192.0.2.1, 203.0.113.7", "192.0.2.1"},
		{named, "10.0.0.1:1", "10.0.0.3,10.0.0.2", "10.0.0.3"},
		{named, "127.0.0.1:1", "198.51.100.1", "127.0.0.1"},
	} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = c.peer, strings.Split(c.forwarded, "\n")
		if got := c.options.ClientAddress(r).String(); got != c.want {
			t.Errorf("from %s for %q, trusting %v: got %s, want %s", c.peer, c.forwarded, c.options.TrustedProxies, got, c.want)
		}
	}
}

func TestAFormPassesAProxyThatRewritesTheHost(t *testing.T) {
	a := apptest.Start(t)
	must(t, a.DB.SetURL(t.Context(), "http://stopgate.example.com"))
	guarded := a.Auth.SameOrigin(http.NotFoundHandler())
	for origin, want := range map[string]int{"http://stopgate.example.com": 404, "http://other.example.com": 403} {
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://backend:8420/", nil), httptest.NewRecorder()
		r.Header.Set("Origin", origin)
		if guarded.ServeHTTP(w, r); w.Code != want {
			t.Errorf("from %s: status %d, want %d", origin, w.Code, want)
		}
	}
}
