package web_test

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/demo"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

var (
	reportPaths = strings.Fields("/ /projects /models /blocks /stops /sessions /plans /plans?show=handoffs /rules /usage /usage?by=project /usage?by=person /machines /machines/events")
	markup      = regexp.MustCompile(`(<[^>]*>|\s)+`)
)

// shown returns a page with its text in place of its markup.
func shown(answer apptest.Answer) apptest.Answer {
	answer.Body = html.UnescapeString(markup.ReplaceAllString(answer.Want(200).Body, " "))
	return answer
}

func TestPageTotalsMatchTheRawEvents(t *testing.T) {
	a := apptest.Start(t)
	if _, err := (demo.Scale{People: 3, Projects: 2, Days: 20, Events: 3000}).Fill(t.Context(), a.Auth, a.URL, apptest.Now); err != nil {
		t.Fatal(err)
	}
	raw := func(value, from string) (text string) {
		t.Helper()
		if err := a.DB.QueryRow(t.Context(), "SELECT ("+value+")::text FROM "+from+" time >= '2026-06-01 00:00Z'").Scan(&text); err != nil {
			t.Fatal(err)
		}
		return text
	}
	stops := func(condition string) string {
		return raw("count(*)", "events WHERE type = 'stop' AND "+condition+" AND")
	}
	share := func(part, whole string) string {
		return raw("round(100.0 * count(*) FILTER (WHERE "+part+") / count(*), 1)", "events WHERE type = 'stop' AND "+whole+" AND") + "%"
	}
	millions := func(sum string) string { return raw("round(sum("+sum+") / 1e6, 1)", "requests WHERE") + "M" }
	const first = "attempt = 0 AND verdict NOT IN ('no_claim', 'unchecked')"
	all, blocked, caught := stops("true"), stops("action = 'blocked'"), stops("result = 'caught'")
	proven, tokens := share("verdict = 'proven'", first), millions("input + output + cache_read + cache_write_5m + cache_write_1h")
	headline := []string{
		"Stops " + all + " ", "Proven first time " + proven, "Block rate " + share("action = 'blocked'", "true"), "Defects caught " + caught + " ",
		"Releases " + stops("action = 'released'") + " ", "Tokens " + tokens,
	}
	admin := a.Browser(demo.Lead, auth.Admin)
	for path, want := range map[string][]string{
		"/": headline, "/projects": headline,
		"/models":   {"First claims " + stops(first) + " ", "Unproven " + share("verdict = 'unproven'", first)},
		"/blocks":   {"Blocked stops " + blocked + " ", "Defects caught " + caught + " "},
		"/rules":    {"Blocked stops " + blocked + " ", "unproven-claim " + stops("(SELECT id FROM rules WHERE name = 'unproven-claim') = ANY(rule_ids)") + " "},
		"/sessions": {"Stops " + all + " ", "Tokens " + tokens},
		"/plans":    {"Plans " + raw("count(*)", "events WHERE type = 'plan' AND") + " "},
		"/usage":    {"Cache read " + millions("cache_read"), "Requests"},
		"/machines": {"Unchecked stops " + stops("verdict = 'unchecked'") + " "},
	} {
		shown(admin.Get(path + "?days=10")).Has(want...)
	}
}

func TestFiguresAreComparedWithThePreviousPeriodSoFar(t *testing.T) {
	a := apptest.Start(t)
	earlier, later := apptest.Block(), apptest.Stop()
	earlier.Time, later.Time = apptest.Now.Add(-25*time.Hour), apptest.Now.Add(-20*time.Hour)
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Block(), apptest.Stop(), earlier, later, apptest.Request("m", event.Tokens{Output: 1_500_000}))
	admin := a.Browser("lead@example.com", auth.Admin)
	shown(admin.Get("/?days=1")).Has("Stops 2 ↑ 100% was 1", "Block rate 50.0% ↓ 50 pt was 100.0%", "Tokens 1.5M", "Estimated cost $22.50", "Compared with Jun 9, 2026")
	admin.Get("/?days=1&tz=Asia/Kolkata").Has("[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2,null,", "Jun 10, 17:30", "Asia/Kolkata")
	admin.Get("/?from=0002-01-01").Want(400)
}

func TestAChartSetsEachDayAgainstTheSameWeekday(t *testing.T) {
	a := apptest.Start(t)
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Block())
	admin := a.Browser("lead@example.com", auth.Admin)
	for query, want := range map[string]string{
		"days=30": "May 12 – Jun 10, 2026 Apr 7 – May 6, 2026 (the same weekdays)", "days=7": "Jun 4 – Jun 10, 2026 May 28 – Jun 3, 2026", "days=1": "Jun 10, 2026 Jun 9, 2026",
		// The clocks go forward on March 8.
		"days=90&tz=America/New_York": "Mar 13 – Jun 10, 2026 Dec 12, 2025 – Mar 11, 2026",
	} {
		shown(admin.Get("/?"+query)).Has(want, "Not reported yet 1 100.0%")
	}
}

func TestATimelineNamesTheDayWhereItChangesInThePagesZone(t *testing.T) {
	a := apptest.Start(t)
	stops := []event.Event{apptest.Stop(), apptest.Stop(), apptest.Stop()}
	stops[0].Time, stops[1].Time = apptest.Now.Add(-6*time.Hour), apptest.Now.Add(-time.Hour)
	a.Token("dev@example.com", auth.Ship).Ship(stops...)
	member := a.Browser("dev@example.com", auth.Member)
	shown(member.Get("/sessions/1")).Has("Cost 06:00:00 Stop proven 11:00:00 Stop")
	shown(member.Get("/sessions/1?tz=America/Los_Angeles")).Has("Jun 9, 23:00:00 Stop proven Jun 10, 04:00:00 Stop proven 05:00:00 Stop")
}

func TestTheFiguresOfPlansLeadToTheirPlans(t *testing.T) {
	a := apptest.Start(t)
	agent := a.Token("dev@example.com", auth.Ship)
	for _, plan := range []event.Plan{{ID: "done", Steps: 1, Proved: 1}, {ID: "unfinished", Steps: 2, Open: 2}, {ID: "cut", Steps: 3, Open: 1, Dropped: 2}} {
		e := apptest.Event(event.TypePlan)
		e.Project, e.Plan = "in-"+plan.ID, &plan
		agent.Ship(e)
	}
	member := a.Browser("dev@example.com", auth.Member)
	follow(t, member, "/plans", "Complete").Has("12:00 in-done").Lacks("12:00 in-unfinished").Lacks("12:00 in-cut")
	follow(t, member, "/plans", "Steps dropped").Has("12:00 in-cut").Lacks("12:00 in-unfinished").Lacks("12:00 in-done")
	member.Get("/api/v1/plans?show=open").Has("in-cut", "in-unfinished").Lacks("in-done")
	member.Get("/plans?show=caught").Want(400)
}

func TestEveryLinkOfEveryPageWorksAndNamesStayText(t *testing.T) {
	a := apptest.Start(t)
	const hostile = `"><script>alert(1)</script>/../%&#?`
	block, dispute, plan, bare := apptest.Block(), apptest.Event(event.TypeDispute), apptest.Event(event.TypePlan), apptest.Block()
	block.Project, block.Model, block.Session, block.Client, block.Findings[0].Rule = hostile, "<img src=x>", hostile, hostile, hostile
	dispute.Stop, dispute.Sentence, plan.Plan = block.ID, hostile+"\x00", &event.Plan{ID: hostile}
	bare.Project, bare.Model, bare.Session = "", "", ""
	agent := a.Token("dev@example.com", auth.Ship)
	agent.Machine.Name = hostile
	agent.Ship(block, dispute, plan, bare, apptest.Request("m", event.Tokens{Output: 1}))
	admin, seen := a.Browser("lead@example.com", auth.Admin), map[string]bool{}
	links := regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`)
	for _, path := range append([]string{"/blocks/" + block.ID, "/blocks/" + bare.ID}, reportPaths...) {
		for _, match := range links.FindAllStringSubmatch(admin.Get(path).Want(200).Body, -1) {
			if target := html.UnescapeString(match[1]); !seen[target] && !strings.Contains(target, "days=") {
				if answer := admin.Get(target).Want(200); !strings.HasPrefix(target, "/api/") {
					answer.Lacks("<script>alert").Lacks("<img src=x")
				}
				seen[target] = true
			}
		}
	}
	shown(admin.Get("/projects/detail?project="+url.QueryEscape(hostile))).Has("Stops 1 ", hostile)
	shown(admin.Get("/projects/detail?project=(none)")).Has("Stops 1 ")
	shown(admin.Get("/blocks/" + block.ID)).Has("sentence: " + hostile)
}

func TestAMemberSeesTotalsAndTheirOwnDetail(t *testing.T) {
	a := apptest.Start(t)
	block := apptest.Block()
	a.Token("colleague@example.com", auth.Ship).Ship(block, apptest.Request("m", event.Tokens{Output: 1}))
	member := a.Browser("dev@example.com", auth.Member)
	for _, path := range append([]string{"/feed"}, reportPaths...) {
		member.Get(path).Want(200).Lacks("colleague").Lacks(block.ID)
	}
	shown(member.Get("/blocks")).Has("Blocked stops 1 ", "These rows are your own")
	member.Get("/?person=colleague@example.com").Want(403)
	member.Get("/blocks/" + block.ID).Want(404)
	member.Get("/sessions/1").Want(404)
	member.PostForm("/blocks/"+block.ID+"/review", url.Values{"review": {"wrong"}}).Want(404)
	member.PostForm("/machines/1/revoke", nil).Want(404)
	storetest.Exec(t, a.DB, `UPDATE team SET open_figures = true`)
	member.PostForm("/blocks/"+block.ID+"/review", url.Values{"review": {"wrong"}}).Want(303)
	member.Get("/machines").Has("colleague").Lacks("Revoke")
}

func TestReviewsAndDisputesMakePrecision(t *testing.T) {
	a := apptest.Start(t)
	blocks, agent := []event.Event{apptest.Block(), apptest.Block(), apptest.Block(), apptest.Block()}, a.Token("dev@example.com", auth.Ship)
	dispute := func(block event.Event) event.Event {
		e := apptest.Event(event.TypeDispute)
		e.Stop = block.ID
		return e
	}
	agent.Ship(append(blocks, dispute(blocks[0]), dispute(blocks[0]), dispute(blocks[1]))...)
	a.Token("other@example.com", auth.Ship).Ship(dispute(blocks[3])) // Not theirs to dispute.
	member := a.Browser("dev@example.com", auth.Member)
	review := func(i int, review string) apptest.Answer {
		return member.PostForm("/blocks/"+blocks[i].ID+"/review", url.Values{"review": {review}})
	}
	shown(member.Get("/rules")).Has("unproven-claim 0% 0%–66% 0 0 2 2 Review")
	review(1, "wrong").Want(303)
	review(1, "right").Want(303)
	review(2, "accepted").Want(303)
	review(3, "perhaps").Want(400)
	shown(member.Get("/rules")).Has("unproven-claim 67% 21%–94% 1 1 1 2 Review")
	for show, want := range map[string]int{"right": 1, "accepted": 1, "wrong": 1, "disputed": 2, "reviewed": 3, "unreviewed": 2} {
		if got := strings.Count(member.Get("/api/v1/blocks?rule=unproven-claim&mode=block&show="+show).Body, `"id"`); got != want {
			t.Errorf("%s: %d blocks, want %d", show, got, want)
		}
	}
	a.Browser("lead@example.com", auth.Admin).PostForm("/blocks/"+blocks[2].ID+"/review", nil).Want(303)
	storetest.Expect(t, a.DB, `SELECT right(detail, 7) FROM admin_log WHERE action = 'block.review'`, "(cleared)")
	shown(member.Get("/rules")).Has("unproven-claim 50% 9%–91% 1 0 1 2 Review")
	shown(member.Get("/rules?to=2026-06-09")).Has("No findings")
}

func TestAnOverrideRepricesHistory(t *testing.T) {
	a := apptest.Start(t)
	request := apptest.Request("m", event.Tokens{Input: 1_000_000, Output: 1_000_000})
	request.Model = "in-house"
	a.Token("dev@example.com", auth.Ship).Ship(request)
	admin := a.Browser("lead@example.com", auth.Admin)
	shown(admin.Get("/usage")).Has("leaves out 1 request ", "Estimated cost unpriced")
	form := url.Values{"name": {" In-House "}, "input": {"$2"}, "cache_read": {"0"}, "cache_write_5m": {"0"}, "cache_write_1h": {"0"}}
	for _, bad := range []string{"", "-1", "NaN", "Inf", "1e9", "3,75"} {
		form.Set("output", bad)
		admin.PostForm("/usage/prices", form).Want(400).Has("Give a number", `value="$2"`)
	}
	form.Set("output", "10.5")
	admin.PostForm("/usage/prices", form).Want(303)
	shown(admin.Get("/usage")).Has("Estimated cost $12.50").Lacks("leaves out")
	admin.Get("/usage/prices?edit=in-house").Has(`value="10.5"`)
	admin.Get("/usage/prices?edit=claude-sonnet-4-5").Has(`value="200000" selected`, `value="22.5"`)
	form.Set("long_above", "200000")
	for _, class := range strings.Fields("input output cache_read cache_write_5m cache_write_1h") {
		form.Set("long_"+class, "20")
	}
	admin.PostForm("/usage/prices", form).Want(303)
	shown(admin.Get("/usage")).Has("Estimated cost $40.00")
	admin.PostForm("/usage/prices", url.Values{"name": {"in-house"}, "reset": {"1"}}).Want(303)
	shown(admin.Get("/usage")).Has("Estimated cost unpriced")
	storetest.Expect(t, a.DB, `SELECT action FROM admin_log WHERE action LIKE 'price%' ORDER BY id`, "(price.set) (price.set) (price.reset)")
}

func TestAMachineThatStopsReportingStopsStandsOutAndCanBeRevoked(t *testing.T) {
	a := apptest.Start(t)
	healthy, broken, old := a.Token("a@example.com", auth.Ship), a.Token("b@example.com", auth.Ship), apptest.Stop()
	healthy.Ship(apptest.Stop())
	old.Time = apptest.Now.AddDate(0, 0, -3)
	broken.Ship(old)
	admin := a.Browser("lead@example.com", auth.Admin)
	for n := range 3 {
		admin.Get("/machines").Lacks("no stop is reported")
		start := apptest.Event(event.TypeSession)
		start.Session, start.Phase = fmt.Sprint("quiet-", n), "start"
		broken.Ship(start)
	}
	shown(admin.Get("/machines")).Has("no stop is reported on 1 machine.", "Actions Machine 2 b@example.com silent", "a@example.com healthy")
	shown(admin.Get("/")).Has("1 of 2 machines", "Stops 2 nothing to compare")
	a.Browser("a@example.com", auth.Member).Get("/machines").Lacks("no stop is reported")
	a.Browser("b@example.com", auth.Member).Get("/machines").Has("no stop is reported on 1 machine")
	admin.PostForm("/machines/2/revoke", nil).Want(303)
	shown(admin.Get("/machines")).Has("b@example.com revoked").Lacks("no stop is reported")
	broken.Do("POST", event.EventsPath, broken.Batch()).Want(401)
}
