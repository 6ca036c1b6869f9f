package deploy

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
)

// Each step goes to the other replica than the step before it.
func TestSigningInAndJoiningCrossReplicasThroughPgBouncer(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	startPgBouncer(t, startPostgres(t), address, "example")
	pooled := "postgres://stopgate:example@" + address + "/stopgate?sslmode=disable"
	one, other := apptest.StartOn(t, pooled), apptest.StartOn(t, pooled)

	_, link, err := one.Auth.Invite(t.Context(), "dev@example.com", auth.Member)
	must(t, err)
	_, secret, _ := strings.Cut(link, "link=")
	const password = "correct horse battery"
	cookie := other.Anonymous().PostForm("/invitation", url.Values{"link": {secret}, "password": {password}}).Want(303).Header.Get("Set-Cookie")
	browser := one.Anonymous()
	browser.Header.Set("Cookie", strings.Split(cookie, ";")[0])

	var offer event.JoinOffer
	machine := other.Anonymous()
	machine.Do(http.MethodPost, event.JoinPath, "{}").Want(200).Into(&offer)
	browser.PostForm(event.JoinPage, url.Values{"code": {offer.Code}, "answer": {"approve"}}).Want(200)
	machine.Do(http.MethodPost, event.JoinTokenPath, machine.Encode(event.JoinClaim{Secret: offer.Secret})).Want(200).Has("sg_ship_")
	browser.PostForm("/account/export", nil).Want(200).Has("dev@example.com")

	for i := range 10 {
		[]*apptest.App{one, other}[i%2].Anonymous().PostForm("/sign-in", url.Values{"email": {"dev@example.com"}, "password": {"a mistake"}}).Want(422)
	}
	one.Anonymous().PostForm("/sign-in", url.Values{"email": {"dev@example.com"}, "password": {password}}).Want(429)

	admin := other.Browser("lead@example.com", auth.Admin)
	admin.PostForm("/setup", url.Values{"remotes": {"example.com/acme/*"}}).Want(303)
	one.Token("dev@example.com", auth.Ship).Get(event.HelloPath).Has("example.com/acme/*")
	admin.PostForm("/people/1/erase", url.Values{"confirm": {"dev@example.com"}}).Want(303)
	browser.Get("/account").Want(303)
}
