package api_test

import (
	"encoding/csv"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/api"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/store/storetest"
)

// work ships one of everything under a person's name, which also names their session, plan and machine.
func work(a *apptest.App, name, project string) {
	block, plan, handoff := apptest.Block(), apptest.Event(event.TypePlan), apptest.Event(event.TypeHandoff)
	plan.Plan, handoff.Handoff = &event.Plan{ID: name, Steps: 2, Proved: 2}, &event.Handoff{To: name, Context: 9000, Fresh: 1000}
	events := []event.Event{block, apptest.Result(block, event.ResultCaught), plan, handoff, apptest.Request(name, event.Tokens{Input: 5, Output: 7})}
	for i := range events {
		events[i].Session, events[i].Project = name, project
	}
	c := a.Token(name+"@example.com", auth.Ship)
	c.Machine.Name = name
	c.Ship(events...)
}

func readCSV(t *testing.T, answer apptest.Answer) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(answer.Want(200).Body, "\ufeff"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

// leaves flattens JSON as the CSV is meant to.
func leaves(prefix string, value any, into map[string]string) {
	switch value := value.(type) {
	case object:
		for name, inner := range value {
			leaves(prefix+"_"+name, inner, into)
		}
	case []any:
		into[prefix[1:]] = strings.Trim(fmt.Sprint(value), "[]")
	case float64:
		into[prefix[1:]] = fmt.Sprintf("%.9f", value)
	case string, bool:
		into[prefix[1:]] = fmt.Sprint(value)
	}
}

func TestEveryTableIsTheSameInJSONAndCSV(t *testing.T) {
	a := apptest.Start(t)
	work(a, "first", apptest.Project)
	work(a, "second", "tools")
	admin := a.Browser("lead@example.com", auth.Admin)
	for _, table := range report.Tables {
		var rows struct{ Rows []object }
		if answer := admin.Get(api.Prefix + table.Name + "?session=1").Want(200); table.Single {
			rows.Rows = make([]object, 1)
			answer.Into(&rows.Rows[0])
		} else {
			answer.Into(&rows)
		}
		records := readCSV(t, admin.Get(api.Prefix+table.Name+".csv?session=1"))
		if len(rows.Rows) == 0 || len(records) != 1+len(rows.Rows) {
			t.Fatalf("%s: %d rows of JSON and %d lines of CSV, want some and one more", table.Name, len(rows.Rows), len(records))
		}
		for i, row := range rows.Rows {
			want := map[string]string{}
			leaves("", row, want)
			for j, name := range records[0] {
				got, number := records[i+1][j], 0.0
				if _, err := fmt.Sscanf(got+"|", "%f|", &number); err == nil && got != want[name] {
					got = fmt.Sprintf("%.9f", number)
				}
				if expected, present := want[name]; got != expected && (present || number != 0) {
					t.Errorf("%s, row %d: %s is %q in CSV and %q in JSON", table.Name, i, name, got, expected)
				}
				delete(want, name)
			}
			if len(want) > 0 {
				t.Errorf("%s: the CSV lacks %v", table.Name, want)
			}
		}
	}
}

func TestAMemberSeesNobodyElseUntilTheTeamOpensItsFigures(t *testing.T) {
	a := apptest.Start(t)
	work(a, "colleague", apptest.Project)
	work(a, "self", apptest.Project)
	member := a.Token("self@example.com", auth.Read)
	for _, table := range report.Tables {
		for _, path := range []string{api.Prefix + table.Name, api.Prefix + table.Name + ".csv"} {
			member.Get(path + "?session=2").Want(200).Lacks("colleague")
			member.Get(path + "?session=2&person=colleague@example.com").Want(403)
			member.Get(path + "?session=2&person=" + report.None).Want(403)
		}
	}
	member.Get(api.Prefix + "timeline?session=1").Want(404)
	member.Get(api.Prefix + "projects").Has(`"stops":2`)
	named := strings.Fields("stops blocks sessions plans handoffs machines usage-by-person")
	for _, table := range named {
		member.Get(api.Prefix + table).Has("self@example.com")
	}
	storetest.Exec(t, a.DB, `UPDATE team SET open_figures = true`)
	for _, table := range named {
		member.Get(api.Prefix + table + "?person=colleague@example.com").Has("colleague@example.com").Lacks("self")
	}
	member.Get(api.Prefix + "timeline?session=1").Want(200)
}

func TestPagesFollowTheLinkHeader(t *testing.T) {
	a := apptest.Start(t)
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Block(), apptest.Block(), apptest.Block(), apptest.Stop(), apptest.Block(), apptest.Block())
	reader, seen := a.Token("dev@example.com", auth.Read), map[string]bool{}
	for path, pages := api.Prefix+"blocks.csv?limit=2", 0; path != ""; pages++ {
		answer := reader.Get(path)
		for _, record := range readCSV(t, answer)[1:] {
			seen[record[0]] = true
		}
		if path, _, _ = strings.Cut(strings.TrimPrefix(answer.Header.Get("Link"), "<"), ">"); pages > 2 {
			t.Fatalf("a fourth page, and then %q", path)
		}
	}
	if len(seen) != 5 {
		t.Errorf("the pages hold %d blocks of one instant, want 5", len(seen))
	}
}

func TestBadParametersAreNamed(t *testing.T) {
	reader := apptest.Start(t).Token("dev@example.com", auth.Read)
	for query, parameter := range map[string]string{
		"blocks?after=x": "after", "sessions?after=1_x": "after", "projects?after=gone": "after", "plans?after=99999999999999999999_a": "after",
		"blocks?limit=0": "limit", "blocks?limit=5001": "limit", "blocks?show=stops": "show", "blocks?mode=block": "mode",
		"summary?days=7&from=2026-01-01": "days", "summary?days=-1": "days", "series?from=2001-01-01": "from", "series?from=2030-01-01": "from",
		"timeline": "session", "summary?project=%zz": "the query",
	} {
		reader.Get(api.Prefix + query).Want(400).Has(`"message":"` + parameter + ":")
	}
	for _, table := range report.Tables {
		for _, query := range []string{"to=0001-01-02", "from=9999-12-31", "from=0000-01-01&to=9999-12-31", "after=288230376151711743_1"} {
			if answer := reader.Get(api.Prefix + table.Name + "?" + query); answer.Status >= 500 {
				t.Errorf("%s?%s: status %d", table.Name, query, answer.Status)
			}
		}
	}
}

func TestTextNeverBecomesAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t\t=1": "\t\t'=1", "\r=1": "\r'=1", "a;=1": "a;'=1", "＝1": "'＝1",
		`a;"=1"`: `a;"'=1"`, "dev@example.com": "dev@example.com", "claude-haiku-4-5": "claude-haiku-4-5",
	} {
		if got := api.Inert(text); got != want {
			t.Errorf("%q is written %q, want %q", text, got, want)
		}
	}
	a := apptest.Start(t)
	const project = `=HYPERLINK("x","é'); DROP TABLE events; --")`
	work(a, "dev", project)
	records := readCSV(t, a.Token("dev@example.com", auth.Read).Get(api.Prefix+"projects.csv?project="+url.QueryEscape(project)))
	if len(records) != 2 || !strings.HasPrefix(records[1][0], `'=HYPERLINK("x","é')`) {
		t.Errorf("the CSV is %q, want the project behind an apostrophe", records)
	}
}
