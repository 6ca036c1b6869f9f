package rollout_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/rollout"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type modes = map[string]event.Mode

const (
	claim, change = policy.UnprovenClaim, policy.UnverifiedChange
	app, site     = apptest.Project, "example.com/acme/site"
)

// stop returns a stop some days ago, with findings written as "rule=mode".
func stop(project string, daysAgo int, findings ...string) event.Event {
	e := apptest.Stop()
	e.Project, e.Time = project, apptest.Now.AddDate(0, 0, -daysAgo)
	for _, finding := range findings {
		rule, mode, _ := strings.Cut(finding, "=")
		e.Findings = append(e.Findings, event.Finding{Rule: rule, Version: 1, Mode: event.Mode(mode)})
	}
	return e
}

func TestPreview(t *testing.T) {
	a := apptest.Start(t)
	a.Token("dev@example.com", auth.Ship).Ship(
		stop(app, 0), stop(app, 1, change+"=audit"), stop(app, 29, change+"=audit", change+"=audit"), stop(app, 31, change+"=audit"),
		stop(app, 2, change+"=audit", claim+"=block"), stop(app, 2, claim+"=block"),
		stop(site, 3, change+"=audit"), stop(site, 3, claim+"=audit", "from-a-newer-agent=audit"))
	trial := policy.Team{AuditUntil: apptest.Now.Add(rollout.Trial)}
	for name, c := range map[string]struct {
		current, draft policy.Team
		want           string
	}{
		"nothing":           {want: "{7 0 0 [] []}"},
		"audit to block":    {draft: policy.Team{Rules: modes{change: event.Block}}, want: "{7 3 0 [{unverified-change 4 0 4}] []}"},
		"in one project":    {draft: rollout.WithModes(policy.Team{}, site, modes{change: event.Block}), want: "{7 1 0 [{unverified-change 1 0 1}] []}"},
		"block to warn":     {draft: policy.Team{Rules: modes{claim: event.Warn}}, want: "{7 0 2 [{unproven-claim 3 2 0}] []}"},
		"a default, forced": {draft: policy.Team{Rules: modes{claim: event.Block}}, want: "{7 1 0 [{unproven-claim 3 2 3}] []}"},
		"one for another": {
			draft: policy.Team{Rules: modes{claim: event.Off, change: event.Block}},
			want:  "{7 3 1 [{unproven-claim 3 2 0} {unverified-change 4 0 4}] []}",
		},
		"a project's own mode stands": {
			current: rollout.WithModes(policy.Team{}, site, modes{change: event.Audit}),
			draft:   rollout.WithModes(policy.Team{Rules: modes{change: event.Block}}, site, modes{change: event.Audit}),
			want:    "{7 2 0 [{unverified-change 3 0 3}] []}",
		},
		"a rule that was off": {draft: policy.Team{Rules: modes{policy.PlanSeal: event.Block}}, want: "{7 0 0 [{plan-seal 0 0 0}] []}"},
		"fewer remotes": {
			draft: policy.Team{Remotes: []string{app}, Rules: modes{change: event.Block}},
			want:  "{7 2 0 [{unverified-change 3 0 3}] [example.com/acme/site]}",
		},
		"an audit starts": {draft: trial, want: "{7 0 2 [{unproven-claim 3 2 0}] []}"},
		"an audit ends":   {current: trial, want: "{7 1 0 [{unproven-claim 3 2 3}] []}"},
		"during an audit": {current: trial, draft: rollout.WithModes(trial, "", modes{change: event.Block}), want: "{7 3 0 [{unverified-change 4 0 4}] []}"},
	} {
		preview, err := rollout.Try(t.Context(), a.DB, c.current, c.draft, apptest.Now)
		if got := fmt.Sprint(preview); err != nil || got != c.want {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, c.want)
		}
	}
}

func TestAReleasedStopWasNotBlockedAndWouldNotBe(t *testing.T) {
	a := apptest.Start(t)
	blocked, released := stop(app, 1, claim+"=block"), stop(app, 1, claim+"=block", change+"=audit")
	blocked.Action, released.Action = event.Blocked, event.Released
	a.Token("dev@example.com", auth.Ship).Ship(blocked, released)
	preview, err := rollout.Try(t.Context(), a.DB, policy.Team{}, policy.Team{Rules: modes{claim: event.Warn, change: event.Block}}, apptest.Now)
	if got, want := fmt.Sprint(preview), "{2 0 1 [{unproven-claim 2 1 0} {unverified-change 1 0 0}] []}"; err != nil || got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func TestAnEditLeavesAloneWhatItDoesNotName(t *testing.T) {
	current := policy.Team{Remotes: []string{app}, Rules: modes{claim: event.Warn, change: event.Block, "from-a-newer-server": event.Off}, AuditUntil: apptest.Now}
	// The audit has ended since the form was opened, and must not start again.
	got, err := rollout.Edit(current, url.Values{claim: {""}}, apptest.Now)
	if want := (policy.Team{Remotes: []string{app}, Rules: modes{change: event.Block, "from-a-newer-server": event.Off}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v (%v), want %+v", got, err, want)
	}
}

func TestRemotesAreReadAsPeoplePasteThem(t *testing.T) {
	want := []string{"github.com/acme/*", "gitlab.example.com/tools/app", "scratch pad"}
	for _, text := range []string{
		"github.com/acme/*\ngitlab.example.com/tools/app\nscratch pad",
		"\ufeffGitHub.com/Acme/*\r\n\r\n  git@gitlab.example.com:tools/app.git \r\nScratch Pad\r\n",
		"scratch pad, https://user:secret@gitlab.example.com:8443/tools/app/,\rhttps://github.com/acme/*,github.com/acme/*",
	} {
		if got, err := rollout.ParseRemotes(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q (%v), want %q", text, got, err, want)
		}
	}
	var many strings.Builder
	for i := range rollout.MaxRemotes + 1 {
		fmt.Fprintln(&many, i)
	}
	for text, want := range map[string]string{
		"/home/dev/app": "not one git remote", "a.com/b c.com/d": "not one git remote", "a.com/[": "not a valid pattern",
		"a.com/\x00": "one line", strings.Repeat("a", 301): "at most 300", many.String(): "at most 100",
	} {
		if _, err := rollout.ParseRemotes(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

// The editor shows saved remotes in its form, so reading them again must change nothing.
func FuzzParseRemotes(f *testing.F) {
	for _, seed := range []string{"git@github.com:Acme/*.git\r\napp", "https://u:p@h:1/a/,b", "a.com/b.git.git", "https://host", "a b:c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		remotes, err := rollout.ParseRemotes(text)
		if err != nil {
			return
		}
		if again, err := rollout.ParseRemotes(strings.Join(remotes, "\n")); err != nil || !slices.Equal(again, remotes) {
			t.Errorf("%q reads as %q, and that as %q (%v)", text, remotes, again, err)
		}
	})
}

// wantFetched checks the policy that an agent is given, and the version that its batches are answered with.
func wantFetched(t *testing.T, machine *apptest.Client, want policy.Team) {
	t.Helper()
	var hello event.Hello
	var got policy.Team
	if machine.Get(event.HelloPath).Want(200).Into(&hello); hello.Policy != nil {
		if err := json.Unmarshal(hello.Policy, &got); err != nil {
			t.Fatal(err)
		}
	}
	if ack := machine.ShipRaw(); !reflect.DeepEqual(got, want) || ack.Policy != want.Version {
		t.Errorf("the agent has %+v and is told of version %d, want %+v", got, ack.Policy, want)
	}
}

func TestVersionsFromFirstRunToRollback(t *testing.T) {
	a := apptest.Start(t)
	admin, machine := a.Browser("lead@example.com", auth.Admin), a.Token("dev@example.com", auth.Ship)
	post := func(path, query string) apptest.Answer {
		form, _ := url.ParseQuery(query)
		return admin.PostForm(path, form)
	}
	wantFetched(t, machine, policy.Team{})
	post("/setup", "remotes=/srv/app&audit=on").Want(422).Has("not one git remote", ">/srv/app</textarea>")
	post("/setup", "audit=on&remotes="+strings.Repeat("a", 70_000)).Want(400)
	post("/setup", "remotes=git@example.com:acme/*&audit=on").Want(303)
	first := policy.Team{Version: 1, Remotes: []string{"example.com/acme/*"}, AuditUntil: apptest.Now.Add(rollout.Trial)}
	post("/setup", "").Want(303)
	wantFetched(t, machine, first)

	const edit = "remotes=example.com/acme/*&audit=off&unverified-change=block&note=<b>why"
	post("/policy", edit).Want(200).Has("Save as version 2")
	post("/policy", "remotes=").Want(200).Has("report on every project")
	post("/policy", edit+"&step=edit").Want(200).Has(`name="unverified-change" value="block" checked`)
	post("/policy", edit+"&step=save&base=0").Want(422).Has("saved the policy meanwhile", `name="base" value="1"`)
	post("/policy", "unproven-claim=run+this&step=save&base=1").Want(422).Has("must be off, audit, warn or block")
	post("/policy", "project=example.com/acme/*").Want(422).Has("is a pattern")
	post("/policy", "step=save&base=1&remotes="+strings.Repeat("a", 70_000)).Want(400)
	wantFetched(t, machine, first)
	post("/policy", edit+"&step=save&base=1&command=ls").Want(303)
	post("/policy", "project=https://Example.com/acme/site.git&unverified-change=off&step=save&base=2").Want(303)
	wantFetched(t, machine, policy.Team{
		Version: 3, Remotes: first.Remotes, Rules: modes{change: event.Block}, Projects: map[string]modes{site: {change: event.Off}},
	})
	post("/policy", edit+"&step=save&base=3").Want(200).Has("Nothing differs")

	post("/policy/versions/1", "base=2").Want(422)
	post("/policy/versions/1", "base=3").Want(303)
	first.Version = 4
	wantFetched(t, machine, first)
	member := a.Browser("dev@example.com", auth.Member)
	member.Get("/policy/versions").Has("Rolled back to version 1", "&lt;b&gt;why", "lead@example.com", "unverified-change → off in "+site)
	member.Get("/policy").Want(200).Has("example.com/acme/*").Lacks("Preview")
	member.Get("/policy/versions/3").Want(200).Lacks("Roll back")
	for _, version := range []string{"0", "5", "x", "99999999999"} {
		member.Get("/policy/versions/" + version).Want(404)
	}
	storetest.Expect(t, a.DB, `SELECT count(*) FROM admin_log WHERE action = 'policy.save' AND actor_id = 1`, "(4)")
	if err := rollout.Save(t.Context(), a.DB, policy.Team{Version: 3}, first, ""); !errors.Is(err, rollout.ErrStale) {
		t.Errorf("saving over version 4: got %v, want %v", err, rollout.ErrStale)
	}
}
