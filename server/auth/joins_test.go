package auth_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

// startJoin returns a code, and a function that asks after it and checks the state.
func startJoin(t *testing.T, machine *apptest.Client) (code string, claim func(event.JoinState) string) {
	t.Helper()
	var offer event.JoinOffer
	machine.Do(http.MethodPost, event.JoinPath, `{"name":"<i>laptop"}`).Want(200).Into(&offer)
	return offer.Code, func(want event.JoinState) string {
		t.Helper()
		var answer event.JoinAnswer
		machine.Do(http.MethodPost, event.JoinTokenPath, machine.Encode(event.JoinClaim{Secret: offer.Secret})).Want(200).Into(&answer)
		if answer.State != want || (answer.Token != "") != (want == event.JoinApproved) {
			t.Fatalf("the answer is %+v, want %s", answer, want)
		}
		return answer.Token
	}
}

func TestAConfirmedCodeGivesOneShipToken(t *testing.T) {
	a := apptest.Start(t)
	dev := a.Browser("dev@example.com", auth.Member)
	code, claim := startJoin(t, from(a, "192.0.2.1"))
	typed := " " + strings.ToLower(strings.ReplaceAll(code, "-", " "))
	dev.Get("/join?code="+url.QueryEscape(typed)).Want(200).Has(code, "&lt;i&gt;laptop", "192.0.2.1", "not this browser")
	claim(event.JoinWaiting)
	dev.PostForm("/join", form("code", code, "answer", "approve")).Want(200)
	a.Browser("other@example.com", auth.Member).PostForm("/join", form("code", code, "answer", "approve")).Want(422)
	machine := bearing(a, claim(event.JoinApproved))
	machine.Get(event.HelloPath).Want(200).Has("dev@example.com")
	machine.Get("/api/v1/summary").Want(403)
	claim(event.JoinExpired)
}

func TestACodeCanBeTurnedDownOrExpire(t *testing.T) {
	a := apptest.Start(t)
	dev := a.Browser("dev@example.com", auth.Member)
	code, claim := startJoin(t, a.Anonymous())
	dev.PostForm("/join", form("code", code, "answer", "deny")).Want(200)
	claim(event.JoinDenied)

	code, claim = startJoin(t, a.Anonymous())
	storetest.Exec(t, a.DB, `UPDATE joins SET expires_at = now()`)
	dev.PostForm("/join", form("code", code, "answer", "approve")).Want(422).Has("No machine is waiting")
	claim(event.JoinExpired)
	storetest.Expect(t, a.DB, `SELECT count(*) FROM tokens`, "(0)")
}

func TestCodesAreLimited(t *testing.T) {
	a := apptest.Start(t)
	dev, machine := a.Browser("dev@example.com", auth.Member), a.Anonymous()
	code, _ := startJoin(t, machine)
	for range 20 {
		dev.Get("/join?code=BBBB-BBBB").Want(422)
	}
	dev.Get("/join?code=" + code).Want(429)
	machine.Do(http.MethodPost, event.JoinPath, `{"name":"a\nb"}`).Want(400).Has("one line")
	storetest.Exec(t, a.DB, `UPDATE attempts SET count = 100`)
	machine.Do(http.MethodPost, event.JoinPath, `{}`).Want(429).Has("too_many_attempts")
}
