package web_test

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/report"
)

// trouble ships one of everything that the machines page counts, on each of some days ago.
func trouble(a *apptest.App, email, machine, project string, daysAgo ...int) {
	agent := a.Token(email, auth.Ship)
	agent.Machine.Name = machine
	for _, days := range daysAgo {
		slow, unchecked, pause := apptest.Stop(), apptest.Stop(), apptest.Event(event.TypePause)
		tamper, fault := apptest.Event(event.TypeTamper), apptest.Event(event.TypeFault)
		at := apptest.Now.AddDate(0, 0, -days)
		slow.Micros, unchecked.Verdict, unchecked.Code = 250_000, event.Unchecked, event.FaultDeadline
		pause.Until, tamper.Code, fault.Code = at.Add(30*time.Minute), event.TamperHooks, event.FaultState
		events := []event.Event{apptest.Stop(), slow, unchecked, pause, tamper, fault, apptest.Request(fmt.Sprint(machine, days), event.Tokens{Output: 1})}
		for i := range events {
			events[i].Time, events[i].Session, events[i].Project = at, machine, project
		}
		agent.Ship(events...)
	}
}

// follow opens the link of the figure with a label.
func follow(t *testing.T, c *apptest.Client, path, label string) apptest.Answer {
	t.Helper()
	match := regexp.MustCompile(`<dt>` + label + `</dt>\s*<dd><a href="([^"]*)`).FindStringSubmatch(c.Get(path).Want(200).Body)
	if match == nil {
		t.Fatalf("%s has no figure %q", path, label)
	}
	return shown(c.Get(html.UnescapeString(match[1])))
}

func TestEveryCountOfMachinesLeadsToItsRows(t *testing.T) {
	a := apptest.Start(t)
	trouble(a, "a@example.com", "desk", "app", 0, 1, 9)
	trouble(a, "a@example.com", "laptop", "app", 2)
	trouble(a, "b@example.com", "other", "site", 0)
	admin := a.Browser("lead@example.com", auth.Admin)
	for _, filter := range []string{"days=30", "days=2", "days=1&tz=Asia/Tokyo", "days=7&project=site", "days=7&person=a@example.com", "to=2026-06-08"} {
		var fleet report.Fleet
		admin.Get("/api/v1/fleet?" + filter).Want(200).Into(&fleet)
		for show, want := range map[string]int64{
			"calls": fleet.HookCalls, "slow": fleet.SlowHooks, "stops": fleet.Stops, "unchecked": fleet.Unchecked,
			"pauses": fleet.Pauses, "tampering": fleet.Tampers, "faults": fleet.Tampers,
		} {
			seen := map[string]bool{}
			for page := (report.Page[report.MachineEvent]{}); ; {
				after := page.Next
				page = report.Page[report.MachineEvent]{}
				admin.Get("/api/v1/machine-events?limit=2&" + filter + "&show=" + show + "&after=" + after).Want(200).Into(&page)
				for _, row := range page.Rows {
					seen[row.ID] = true
				}
				if page.Next == "" {
					break
				}
			}
			if int64(len(seen)) != want || want == 0 {
				t.Errorf("%s, %s: %d rows, want %d and some", filter, show, len(seen), want)
			}
		}
	}
	const path = "/machines?days=3&person=a@example.com"
	follow(t, admin, path, "Pauses").Has("Jun 10, 12:00 30 min desk", "Jun 8, 12:00 30 min laptop").Lacks("Jun 1,")
	follow(t, admin, path, "Tampering").Has("Jun 9, 12:00 hooks removed desk")
	follow(t, admin, path, "Unchecked stops").Has("Jun 9, 12:00 deadline desk")
	follow(t, admin, path, "Hook latency").Has("250.0 ms proven allowed laptop")
	admin.Get(path).Has("/machines/events?days=3&amp;machine=2&amp;person=a%40example.com&amp;show=slow")
	if page := shown(admin.Get("/machines/events?machine=2&show=slow")).Has("Slow hook calls on laptop"); strings.Count(page.Body, "250.0 ms") != 1 {
		t.Errorf("want one slow call in\n%s", page.Body)
	}
	admin.Get("/machines/events?machine=x").Want(400)
	admin.Get("/machines/events?show=blocks").Want(400)

	member := a.Browser("b@example.com", auth.Member)
	member.Get("/api/v1/machine-events?show=pauses").Has("b@example.com").Lacks("a@example.com")
	member.Get("/api/v1/machine-events?machine=1").Has(`{"rows":[]}`)
}

func TestMachineTotalsSingleNobodyOutAndOutliveErasure(t *testing.T) {
	a := apptest.Start(t)
	trouble(a, "a@example.com", "desk", "app", 0, 1, 2)
	trouble(a, "b@example.com", "laptop", "site", 0)
	admin, member := a.Browser("lead@example.com", auth.Admin), a.Browser("dev@example.com", auth.Member)
	shown(admin.Get("/machines?project=site")).Has("Pauses 1 ")
	shown(member.Get("/machines?project=site")).Has("Pauses 4 ", "do not narrow")
	member.Get("/api/v1/fleet?project=site").Has(`"pauses":4`)

	if err := a.Auth.Erase(t.Context(), a.User("a@example.com", auth.Member)); err != nil {
		t.Fatal(err)
	}
	shown(admin.Get("/machines")).Has("Unchecked stops 4 ", "Pauses 4 ")
	admin.Get("/api/v1/fleet?person=b@example.com").Has(`"pauses":1`)
	if rows := strings.Count(follow(t, admin, "/machines", "Tampering").Body, "hooks removed Erased (none)"); rows != 3 {
		t.Errorf("%d rows of the erased person's tampering, want 3", rows)
	}
	member.Get("/api/v1/machine-events?machine=0").Has(`{"rows":[]}`)
}

func TestEndingAPauseIsNoPause(t *testing.T) {
	a := apptest.Start(t)
	pause, end := apptest.Event(event.TypePause), apptest.Event(event.TypePause)
	pause.Until, end.Until = apptest.Now.Add(3*time.Hour), apptest.Now
	a.Token("dev@example.com", auth.Ship).Ship(pause, end)
	admin := a.Browser("lead@example.com", auth.Admin)
	if page := follow(t, admin, "/machines", "Pauses").Has("12:00 3 h"); strings.Count(page.Body, "12:00") != 1 {
		t.Errorf("want one pause in\n%s", page.Body)
	}
}
