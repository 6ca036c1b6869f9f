package policy

import (
	"flag"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stopgate/agent/event"
)

func TestLayers(t *testing.T) {
	const project = "example.com/team/app"
	now, at := time.Unix(1e9, 0), Index(UnprovenClaim)
	says := func(mode event.Mode) map[string]event.Mode { return map[string]event.Mode{UnprovenClaim: mode} }
	for name, c := range map[string]struct {
		user, repo, ceiling, first event.Mode
		team                       Team
		want                       event.Mode
		from                       Source
	}{
		"built in":                  {want: event.Block, from: FromProfile},
		"the user lowers":           {user: event.Audit, want: event.Audit, from: FromUser},
		"a repository raises":       {user: event.Audit, repo: event.Warn, want: event.Warn, from: FromRepo},
		"a repository cannot lower": {repo: event.Off, want: event.Block, from: FromProfile},
		"the ceiling":               {repo: event.Block, ceiling: event.Audit, want: event.Audit, from: FromGate},
		"a session keeps its start": {user: event.Off, first: event.Block, want: event.Block, from: FromSession},
		"the team raises":           {ceiling: event.Off, team: Team{Version: 1, Rules: says(event.Block)}, want: event.Block, from: FromTeam},
		"the team relaxes":          {first: event.Block, team: Team{Version: 1, Rules: says(event.Off)}, want: event.Off, from: FromTeam},
		"a project's mode": {
			team: Team{Version: 1, Rules: says(event.Off), Projects: map[string]map[string]event.Mode{project: says(event.Warn)}},
			want: event.Warn, from: FromTeam,
		},
		"a newer server's mode": {team: Team{Version: 1, Rules: says("shout")}, want: event.Block, from: FromProfile},
		"not the team's":        {team: Team{Version: 1, Rules: says(event.Off), Remotes: []string{"example.org/*"}}, want: event.Block, from: FromProfile},
		"a trial":               {team: Team{Version: 1, AuditUntil: now.Add(time.Hour)}, want: event.Audit, from: FromTrial},
		"a trial that is over":  {team: Team{Version: 1, AuditUntil: now}, want: event.Block, from: FromProfile},
	} {
		user, repo, first := BuiltinUser(), Repo{}, Modes{}
		if user.Rules[at], repo.Rules[at], first[at] = c.user, c.repo, c.first; c.ceiling != "" {
			user.Ceiling = c.ceiling
		}
		if p := Local(user, repo).Pinned(first).Under(c.team, project, now); p.Modes[at] != c.want || p.Sources[at] != c.from {
			t.Errorf("%s: got %s from %s, want %s from %s", name, p.Modes[at], p.Sources[at], c.want, c.from)
		}
	}
}

func TestNeitherARepositoryNorALaterEditRelaxesARule(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	layers := rapid.Custom(func(t *rapid.T) (l Layer) {
		l.Profile = rapid.SampledFrom([]Profile{"", Default, Strict}).Draw(t, "profile")
		for i := range l.Rules {
			l.Rules[i] = rapid.SampledFrom(append([]event.Mode{""}, event.Modes...)).Draw(t, "mode")
		}
		return l
	})
	rapid.Check(t, func(t *rapid.T) {
		first, later := User{Layer: layers.Draw(t, "first"), Ceiling: event.Block}, User{Layer: layers.Draw(t, "later"), Ceiling: event.Off}
		alone := Local(first, Repo{})
		text, _ := Local(first, Repo{Layer: layers.Draw(t, "repo")}).Modes.MarshalText()
		var stored Modes
		_ = stored.UnmarshalText(text)
		got := Local(later, Repo{}).Pinned(stored)
		for i, rule := range Rules {
			if Stricter(alone.Modes[i], got.Modes[i]) {
				t.Fatalf("%s fell from %s to %s", rule.Name, alone.Modes[i], got.Modes[i])
			}
		}
	})
}

func TestRemote(t *testing.T) {
	for want, urls := range map[string][]string{
		"example.com/team/app": {
			"git@example.com:team/app.git", "ssh://git@example.com:2222/team/app", "https://Example.com/Team/App.git/",
			"https://me:p@ss/w#rd@example.com/team/app", "https://example.com/team/app?token=abc", " example.com/team/app\r",
		},
		"": {"", "/srv/app.git", "../app", "~/app", "file:///srv/app", `C:\src\app`, "C:/src/app"},
	} {
		for _, url := range urls {
			if got := Remote(url); got != want {
				t.Errorf("Remote(%q) = %q, want %q", url, got, want)
			}
		}
	}
}

func TestMatchAny(t *testing.T) {
	for project, want := range map[string]bool{
		"example.com/team/app": true, "Example.com/Team/group/app": true, "example.org/lib": true, "example.org/lib/x": true,
		"example.com/team": false, "example.com/teams/app": false, "example.org/library": false, "app": false, "": false,
	} {
		if got := MatchAny([]string{"example.com/team/*", "example.org/lib/"}, project); got != want {
			t.Errorf("%q: got %v, want %v", project, got, want)
		}
	}
}
