package auth_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

// shipHistory sends one of every kind of event. Each free text in it holds the person's name.
func shipHistory(a *apptest.App, name string) (machine *apptest.Client, events []event.Event) {
	block, dispute, plan := apptest.Block(), apptest.Event(event.TypeDispute), apptest.Event(event.TypePlan)
	handoff, pause, built := apptest.Event(event.TypeHandoff), apptest.Event(event.TypePause), apptest.Stop()
	dispute.Stop, dispute.Sentence = block.ID, name+" says the tests pass"
	plan.Plan = &event.Plan{ID: "plan-of-" + name, Steps: 3, Proved: 2, Open: 1}
	handoff.Handoff, pause.Until = &event.Handoff{To: "next-of-" + name, Context: 9000, Fresh: 1000}, apptest.Now
	events = []event.Event{
		block, apptest.Result(block, event.ResultCaught), dispute, plan, handoff, pause, apptest.Request(name, event.Tokens{Input: 7, Output: 11}),
	}
	for i := range events {
		events[i].Session = "session-of-" + name
	}
	built.Session = handoff.Handoff.To
	events = append(events, built)
	machine = a.Token(name+"@example.com", auth.Ship)
	machine.Machine.Name = name + "-laptop"
	machine.Ship(events...)
	return machine, events
}

func TestAnExportHoldsOnePersonsDataAndNoSecrets(t *testing.T) {
	a := apptest.Start(t)
	browser := withPassword(t, a, "leaver@example.com")
	_, events := shipHistory(a, "leaver")
	shipHistory(a, "stayer")
	browser.PostForm("/blocks/"+events[0].ID+"/review", form("review", "wrong")).Want(303)
	var parts map[string][]map[string]any
	browser.PostForm("/account/export", nil).Want(200).Lacks("stayer").Lacks("argon").Lacks(`"hash"`).
		Has("leaver says the tests pass", "leaver-laptop", apptest.Project, apptest.Model, `"rules": ["unproven-claim"]`).Into(&parts)
	for part, want := range map[string]int{
		"account": 1, "tokens": 1, "machines": 1, "sessions": 2, "events": 7, "requests": 1, "plans": 1, "handoffs": 1, "reviews": 1,
		"daily_stops": 1, "daily_findings": 1, "daily_tokens": 1, "daily_machines": 1, "admin_log": 5,
	} {
		if len(parts[part]) != want {
			t.Errorf("%s has %d rows, want %d", part, len(parts[part]), want)
		}
	}
}

func TestErasureLeavesNoTraceAndEveryTotal(t *testing.T) {
	a := apptest.Start(t)
	admin, reader := a.Browser("lead@example.com", auth.Admin), a.Token("lead@example.com", auth.Read)
	machine, events := shipHistory(a, "leaver")
	browser := a.Browser("leaver@example.com", auth.Admin)
	browser.PostForm("/setup", nil).Want(303)
	browser.PostForm("/blocks/"+events[0].ID+"/review", form("review", "wrong")).Want(303)
	shipHistory(a, "quitter")
	shipHistory(a, "stayer")
	totals := reader.Get("/api/v1/summary").Want(200).Has(`"stops":6`).Body

	leaver, quitter := a.User("leaver@example.com", auth.Admin).ID, a.User("quitter@example.com", auth.Member).ID
	a.Anonymous().PostForm(auth.SignInPath, form("email", "leaver@example.com", "password", "a wrong password")).Want(422)
	erase := func(id int64, typed string) apptest.Answer {
		return admin.PostForm(fmt.Sprintf("/people/%d/erase", id), form("confirm", typed))
	}
	erase(leaver, "stayer@example.com").Want(422).Has("Nothing was erased")
	erase(leaver, "Leaver@example.com").Want(303)
	erase(quitter, "quitter@example.com").Want(303)
	machine.Do(http.MethodPost, event.EventsPath, machine.Batch()).Want(401)

	// Every column of every table is searched, so a new one that keeps a trace fails here.
	rows, _ := a.DB.Query(t.Context(), `SELECT table_name::text, column_name::text FROM information_schema.columns WHERE table_schema = current_schema()`)
	columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Table, Name string }])
	must(t, err)
	for _, c := range columns {
		trace := `~ 'leaver|quitter'`
		switch {
		case c.Table == "admin_log" && c.Name != "detail":
			continue // Its ids now lead nowhere.
		case c.Name == "machine_id":
			trace = `IN ('1', '2')`
		case c.Name == "person_id" || c.Name == "user_id" || c.Name == "author_id" || c.Name == "reviewer_id":
			trace = fmt.Sprintf(`IN ('%d', '%d')`, leaver, quitter)
		}
		storetest.Expect(t, a.DB, fmt.Sprintf(`SELECT %q FROM %q WHERE %[1]q::text %[3]s`, c.Name, c.Table, trace), "")
	}
	storetest.Expect(t, a.DB, `SELECT count(*) FROM attempts WHERE account = sha256('leaver@example.com')`, "(0)")
	storetest.Expect(t, a.DB, `SELECT count(*) FROM events WHERE raw LIKE '%stayer says%'`, "(1)")
	storetest.Expect(t, a.DB, `SELECT count(*) FROM handoffs h JOIN sessions s ON (s.person_id, s.name) = (h.person_id, h.to_session)`, "(3)")
	admin.Get("/admin-log").Has("person.erase", "<td>erased</td>")
	for _, path := range []string{
		"/", "/feed", "/stops", "/blocks", "/blocks/" + events[0].ID, "/sessions", "/sessions/1", "/plans", "/rules", "/usage", "/machines", "/policy/versions",
	} {
		admin.Get(path).Want(200).Lacks("leaver")
	}

	// Someone who comes back and sends their history again is not counted twice, and does not get it back.
	a.Token("leaver@example.com", auth.Ship).Ship(events...)
	storetest.CheckRollups(t, a.DB)
	if after := reader.Get("/api/v1/summary").Body; after != totals {
		t.Errorf("the totals were\n%s\nand are\n%s", totals, after)
	}
	reader.Get("/api/v1/summary?person=leaver@example.com").Has(`"stops":0`)
}
