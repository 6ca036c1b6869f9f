package auth_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestAdminActionsTakeEffectAtOnceAndAreLogged(t *testing.T) {
	a := apptest.Start(t)
	admin, dev := a.Browser("lead@example.com", auth.Admin), withPassword(t, a, "dev@example.com")
	machine := a.Token("dev@example.com", auth.Ship)
	storetest.Exec(t, a.DB, `DELETE FROM admin_log`)
	act := func(pairs ...string) apptest.Answer { return admin.PostForm("/people/2", form(pairs...)) }

	act("action", "role", "role", "admin").Want(303)
	dev.Get("/people").Want(200)
	act("action", "role", "role", "member").Want(303)
	dev.Get("/people").Want(403)

	link := shown(t, act("action", "link"))
	act("action", "disable").Want(303)
	dev.Get("/").Want(303)
	machine.Get(event.HelloPath).Want(401)
	signIn(dev, "dev@example.com", password).Want(422)
	dev.Get("/invitation?link=" + link).Want(410)
	act("action", "link").Want(422).Has("cannot sign in")
	act("action", "enable").Want(303)
	machine.Get(event.HelloPath).Want(200)

	act("action", "rename", "email", "lead@example.com").Want(422).Has("already in the team")
	act("action", "rename", "email", "New@example.com").Want(303)
	signIn(dev, "new@example.com", password).Want(303)
	act("action", "token", "scope", "read").Want(422)
	act("action", "revoke", "token", "1").Want(303)
	machine.Get(event.HelloPath).Want(401)
	dev.Get("/api/v1/summary?person=lead@example.com").Want(403)
	admin.PostForm("/people/figures", form("open", "on")).Want(303)
	dev.Get("/api/v1/summary?person=lead@example.com").Want(200)
	dev.Get("/account").Has("every member can see yours")

	storetest.Expect(t, a.DB, `SELECT string_agg(action, ' ' ORDER BY id) FROM admin_log WHERE actor_id = 1`,
		`("person.role person.role link.create person.disable person.enable person.rename token.revoke figures.open")`)
	admin.Get("/admin-log").Want(200).Has("person.disable", "new@example.com", "to admin")
	for _, path := range []string{"/people/9", "/people/x", "/people/99999999999", "/people/-1"} {
		admin.Get(path).Want(404)
	}
}

func TestTheTeamAlwaysKeepsAnAdmin(t *testing.T) {
	a := apptest.Start(t)
	admin := a.Browser("lead@example.com", auth.Admin)
	admin.PostForm("/people/1", form("action", "role", "role", "member")).Want(422).Has("no admin")
	admin.PostForm("/people/1", form("action", "disable")).Want(422).Has("no admin")
	admin.PostForm("/people/1/erase", form("confirm", "lead@example.com")).Want(422).Has("no admin")

	for range 10 {
		one, other := a.User("lead@example.com", auth.Admin), a.User("second@example.com", auth.Admin)
		var first, second error
		var both sync.WaitGroup
		both.Go(func() { first = a.Auth.SetRole(t.Context(), one, auth.Member) })
		both.Go(func() { second = a.Auth.SetRole(t.Context(), other, auth.Member) })
		if both.Wait(); (first == nil) == (second == nil) || !errors.Is(errors.Join(first, second), auth.ErrLastAdmin) {
			t.Fatalf("two admins stepping down at once: %v and %v, want one refused", first, second)
		}
	}
}

func TestPeopleManageTheirOwnTokensOnly(t *testing.T) {
	a := apptest.Start(t)
	dev, other := a.Browser("dev@example.com", auth.Member), a.Browser("other@example.com", auth.Member)
	token := shown(t, dev.PostForm("/account/tokens", form("name", "<b>laptop</b>", "scope", "ship")))
	dev.Get("/account").Has("&lt;b&gt;laptop").Lacks("<b>laptop").Lacks(token)
	other.Get("/account").Lacks("laptop")
	other.PostForm("/account/tokens/revoke", form("token", "1")).Want(422)
	bearing(a, token).Get(event.HelloPath).Want(200).Has("dev@example.com")
	dev.PostForm("/account/tokens/revoke", form("token", "1")).Want(303)
	bearing(a, token).Get(event.HelloPath).Want(401)

	dev.PostForm("/account/tokens", form("name", "a\x00b", "scope", "ship")).Want(422).Has("one line")
	dev.PostForm("/account/tokens", form("scope", "admin")).Want(422).Has("ship or read")
	storetest.Exec(t, a.DB, `INSERT INTO tokens (hash, user_id, scope) SELECT int4send(n), 1, 'read' FROM generate_series(1, 200) n`)
	dev.PostForm("/account/tokens", form("scope", "read")).Want(422).Has("at most 200")
}

func TestAServiceShipsFromEphemeralMachinesAndNeverSignsIn(t *testing.T) {
	a := apptest.Start(t)
	admin := a.Browser("lead@example.com", auth.Admin)
	bearing(a, shown(t, admin.PostForm("/people/services", form("service", "GitHub-Actions", "scope", "ship")))).Ship(apptest.Stop())
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Stop())
	storetest.Expect(t, a.DB, `SELECT email, ephemeral FROM machines m JOIN users u ON u.id = m.person_id ORDER BY 1`, "(dev@example.com,f) (github-actions,t)")
	admin.PostForm("/people/services", form("service", "dev@example.com", "scope", "ship")).Want(422)
	admin.PostForm("/people/2", form("action", "link")).Want(422).Has("cannot sign in")
	admin.PostForm("/people/2", form("action", "role", "role", "admin")).Want(422)
	shown(t, admin.PostForm("/people/2", form("action", "token", "scope", "read")))
}

func TestTheAdminLogIsPaged(t *testing.T) {
	a := apptest.Start(t)
	admin := a.Browser("lead@example.com", auth.Admin)
	for i := range 60 {
		must(t, auth.Record(t.Context(), a.DB, auth.Entry{Action: "test", Detail: fmt.Sprintf("<%d>", i)}))
	}
	admin.Get("/admin-log").Has("&lt;59&gt;", "&lt;10&gt;", "command line", "/admin-log?before=12").Lacks("&lt;9&gt;")
	admin.Get("/admin-log?before=12").Has("&lt;9&gt;", "&lt;0&gt;").Lacks("Older")
}
