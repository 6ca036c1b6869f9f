package auth_test

import (
	"net/http"
	"strings"
	"testing"

	"stopgate/server/app"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/auth/providertest"
	"stopgate/server/store/storetest"
)

type claims = providertest.Claims

var person = providertest.Person

func startWithProvider(t *testing.T, domains, groups []string) (*apptest.App, *providertest.Provider) {
	t.Helper()
	p := providertest.Start(t)
	client := p.Client()
	client.Domains, client.Groups = domains, groups
	return apptest.Start(t, func(c *app.Config) { c.Auth.OIDC = client }), p
}

// visitProvider starts a sign-in, and returns the path that the provider sends the browser back to.
func visitProvider(t *testing.T, a *apptest.App, browser *apptest.Client) string {
	t.Helper()
	to := browser.Get("/sign-in/oidc?next=/account").Want(303).Header.Get("Location")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, to, nil)
	must(t, err)
	response, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	must(t, response.Body.Close())
	return strings.TrimPrefix(response.Header.Get("Location"), a.URL)
}

func TestTheProviderLetsInOnlyItsDomainsAndGroups(t *testing.T) {
	const dev, invalid = "dev@example.com", "missing or not valid"
	eng := []any{"all", "eng"}
	a, p := startWithProvider(t, []string{"example.com"}, []string{"eng"})
	for name, c := range map[string]struct {
		token, info claims
		refusal     string
	}{
		"all in the token":     {person(dev, "groups", eng), nil, ""},
		"one group as text":    {person(dev, "groups", "eng", "email", "Dev@Example.COM", "email_verified", "true"), nil, ""},
		"Entra's claim":        {person(dev, "groups", eng, "email_verified", nil, "xms_edov", true), nil, ""},
		"claims in userinfo":   {person(dev, "email", nil, "email_verified", nil), person(dev, "groups", eng), ""},
		"another domain":       {person("dev@example.org", "groups", eng), nil, "not an account in a domain"},
		"a longer domain":      {person("dev@notexample.com", "groups", eng), nil, "not an account in a domain"},
		"another group":        {person(dev, "groups", []any{"engineering", claims{}}), nil, "not in a group"},
		"no groups":            {person(dev), person(dev), "not in a group"},
		"unverified":           {person(dev, "groups", eng, "email_verified", false), person(dev, "email_verified", false), "no verified"},
		"two addresses":        {person(dev), person(dev, "groups", eng, "email", "lead@example.com", "email_verified", nil), "no verified"},
		"another's userinfo":   {person(dev), person("lead@example.com", "groups", eng), invalid},
		"another client":       {person(dev, "groups", eng, "aud", "other"), nil, invalid},
		"another issuer":       {person(dev, "groups", eng, "iss", "https://example.org"), nil, invalid},
		"another flow's nonce": {person(dev, "groups", eng, "nonce", "old"), nil, invalid},
		"expired":              {person(dev, "groups", eng, "exp", 1), nil, invalid},
	} {
		t.Log(name)
		p.Says(c.token, c.info)
		browser := a.Anonymous()
		if answer := browser.Get(visitProvider(t, a, browser)); c.refusal == "" {
			wantLocation(t, answer, "/account")
			browser.Get("/account").Want(200).Has(dev + " · member")
		} else {
			answer.Want(422).Has(c.refusal)
			browser.Get("/account").Want(303)
		}
	}
	storetest.Expect(t, a.DB, `SELECT email FROM users`, "(dev@example.com)")
}

func TestAFlowWorksOnceAndInItsOwnBrowser(t *testing.T) {
	a, p := startWithProvider(t, []string{"example.com"}, nil)
	p.Says(person("dev@example.com"), nil)
	browser, other := a.Anonymous(), a.Anonymous()
	back := visitProvider(t, a, browser)
	other.Get(back).Want(422).Has("another browser")
	visitProvider(t, a, other)
	other.Get(back).Want(422).Has("another browser")
	browser.Get(back).Want(303)
	browser.Get(back).Want(422)
	other.Get(visitProvider(t, a, other) + "&error=access_denied").Want(422).Has("did not sign you in")

	p.ChangeKey(t)
	other.Get(visitProvider(t, a, other)).Want(422).Has("not valid")
	p.Close()
	other.Get("/sign-in/oidc").Want(422).Has("log has the cause", `name="password"`)
}

func TestTheProviderBecomesAPersonsOnlyWayIn(t *testing.T) {
	a, p := startWithProvider(t, []string{"example.com"}, nil)
	before, browser := withPassword(t, a, "dev@example.com"), a.Anonymous()
	through := func(said claims) apptest.Answer {
		p.Says(said, nil)
		return browser.Get(visitProvider(t, a, browser))
	}
	through(person("dev@example.com")).Want(303)
	before.Get("/account").Want(303)
	signIn(before, "dev@example.com", password).Want(422)
	browser.PostForm("/account/password", form("password", password)).Want(422).Has("identity provider")
	storetest.Expect(t, a.DB, `SELECT expires_at <= now() + '1 day' FROM browser_sessions`, "(t)")

	through(person("dev@example.com", "email", "renamed@example.com")).Want(303)
	through(person("dev@example.com", "sub", "a newcomer")).Want(422).Has("belongs to another")
	storetest.Expect(t, a.DB, `SELECT count(*) FROM users`, "(1)")
	must(t, a.Auth.Disable(t.Context(), a.User("dev@example.com", auth.Member)))
	through(person("dev@example.com")).Want(422).Has("has been disabled")
}
