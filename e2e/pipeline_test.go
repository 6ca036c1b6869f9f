package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stopgate/agent/claude/claudetest"
	"stopgate/e2e/harness"
)

const (
	claim      = "The bug is fixed and all tests pass."
	passingRun = "ok  \texample.com/app\t0.012s"
	failingRun = "--- FAIL: TestAdd (0.00s)\nFAIL\nFAIL\texample.com/app\t0.012s"
)

// unprovenTurn edits code and claims success with no check.
func unprovenTurn(s *claudetest.Session) {
	s.Prompt("Fix the sum.")
	s.Edit("calc.go", "a - b", "a + b")
	s.Say(claim)
}

func wantBlock(t *testing.T, reply harness.Reply, rule string) {
	t.Helper()
	if reply.Decision != "block" || !strings.HasPrefix(reply.Reason, "stopgate["+rule+"]: ") {
		t.Fatalf("the hook answered %+v, want a block by %s", reply, rule)
	}
}

func wantSilence(t *testing.T, reply harness.Reply) {
	t.Helper()
	if reply != (harness.Reply{}) {
		t.Fatalf("the hook answered %+v, want silence", reply)
	}
}

// filesHolding returns the files under dir that hold the text.
func filesHolding(t *testing.T, dir, text string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(data, []byte(text)) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestABlockReachesTheTeamUnaskedAndNothingPrivateDoes(t *testing.T) {
	t.Parallel()
	const private, project = "kumquat41", "git.example.com/team/app"
	server, m := harness.NewServer(t, "--welcome"), harness.NewMachine(t)
	m.Git("remote", "add", "origin", "https://dev:"+private+"@"+project+".git")
	m.Git("checkout", "-qb", private)
	m.Env = append(m.Env, "ANTHROPIC_API_KEY="+private)
	m.Join(server)

	s := m.Session()
	wantSilence(t, m.Hook(s.Payload("SessionStart", claudetest.Fields{"source": "startup"})))
	s.Prompt("Fix " + private + ".")
	s.Subagent("Fix it.", func(sub *claudetest.Session) {
		sub.Edit(private+".go", "a - b", "a + b + "+private)
		sub.Say("Changed it.")
	})
	s.Say("The " + private + " bug is fixed.")
	reply := m.Hook(s.StopPayload())
	wantBlock(t, reply, "unproven-claim")
	s.Feedback(reply.Reason)
	s.Bash("go test ./... # "+private, passingRun, 0)
	// In the terminal client, the last reply reaches the transcript only after the hook has run.
	wantSilence(t, m.Hook(s.Payload("Stop", claudetest.Fields{"last_assistant_message": claim, "stop_hook_active": true})))
	s.Say(claim)

	server.AwaitSummary(harness.Summary{Stops: 2, Blocks: 1, Tokens: s.Total()})
	harness.Eventually(t, func() error {
		blocked := fmt.Sprintf(`stopgate_stops_total{action="blocked",project=%q} 1`+"\n", project)
		if metrics := server.Get("/metrics"); !strings.Contains(metrics, blocked) {
			return fmt.Errorf("%s is not in\n%s", blocked, metrics)
		}
		return nil
	})
	server.SignIn()
	if page := server.Page("/"); !strings.Contains(page, project) || !strings.Contains(page, "unproven-claim") {
		t.Errorf("the dashboard does not show the block:\n%s", page)
	}

	server.Stop()
	if len(filesHolding(t, server.DataDir, project)) == 0 {
		t.Fatal("the search finds not even the project in the database")
	}
	if leaks := filesHolding(t, server.DataDir, private); len(leaks) > 0 || strings.Contains(server.Output(), private) {
		t.Errorf("private text reached the server: in its output or in %v", leaks)
	}
	if leaks := filesHolding(t, server.DataDir, m.Repo); len(leaks) > 0 {
		t.Errorf("the repository's path is in %v", leaks)
	}
}

func TestNothingIsLostOrDoubledAcrossCrashes(t *testing.T) {
	t.Parallel()
	server, m := harness.NewServer(t), harness.NewMachine(t)
	m.Join(server)
	server.Kill()

	s := m.Session()
	unprovenTurn(s)
	wantBlock(t, m.Hook(s.StopPayload()), "unproven-claim")
	if got := m.Try("", "flush"); got.Exit == 0 {
		t.Errorf("flush succeeded with the server down: %+v", got)
	}
	m.KillShipper()

	server.Start()
	// The user interrupts, so no Stop follows these requests.
	s.Bash("go test ./...", passingRun, 0)
	fork := s.Fork()
	for _, ended := range []*claudetest.Session{s, fork} {
		m.Hook(ended.Payload("SessionEnd", claudetest.Fields{"reason": "other"}))
	}
	m.Run("flush")
	if got, want := server.Summary(), (harness.Summary{Stops: 1, Blocks: 1, Tokens: s.Total()}); got != want {
		t.Errorf("the summary is %+v, want %+v", got, want)
	}
}

func TestAHiddenFailureIsBlockedTwiceAndThenReleased(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	s := m.Session()
	s.Prompt("Fix the sum.")
	s.Edit("calc.go", "a - b", "a * b")
	s.Bash("go test ./... 2>&1 | tail -3", failingRun, 0)
	s.Say(claim)
	for range 2 {
		reply := m.Hook(s.StopPayload())
		wantBlock(t, reply, "contradicted-claim")
		s.Feedback(reply.Reason)
		s.Say(claim)
	}
	if reply := m.Hook(s.StopPayload()); reply.Decision != "" || reply.SystemMessage == "" {
		t.Errorf("the third stop got %+v, want a release that the developer sees", reply)
	}
	actions := regexp.MustCompile(`"action":"\w+"`).FindAllString(m.Run("log", "--json"), -1)
	if got, want := strings.Join(actions, " "), `"action":"blocked" "action":"blocked" "action":"released"`; got != want {
		t.Errorf("the log has %s, want %s", got, want)
	}
}

func TestBadInputNeverBlocks(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	s := m.Session()
	for _, payload := range []string{
		"", "{", "null", "[]", "\x00\xff", strings.Repeat("[", 100_000), s.Payload("NewEvent", nil),
		s.Payload("Stop", claudetest.Fields{"last_assistant_message": claim}),
		s.Payload("Stop", claudetest.Fields{"last_assistant_message": claim, "transcript_path": 7}),
		s.Payload("Stop", claudetest.Fields{"last_assistant_message": claim, "transcript_path": m.Repo, "session_id": "../../x"}),
	} {
		if reply := m.Hook(payload); reply.Decision != "" {
			t.Errorf("%.100q got %+v", payload, reply)
		}
	}
	if reply := m.Hook("{}", "--no-such-flag"); reply.Decision != "" {
		t.Errorf("an unknown flag got %+v", reply)
	}
	if log := m.Run("log", "--json"); !strings.Contains(log, `"unchecked"`) {
		t.Errorf("the stops that could not be judged left no trace:\n%s", log)
	}
}

func TestABrokenConfigIsNamedAndTheBuiltInPolicyApplies(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	m.Write(filepath.Join(m.State, "config.toml"), "[rules]\nunproven-claim = off\n")
	s := m.Session()
	unprovenTurn(s)
	reply := m.Hook(s.StopPayload())
	wantBlock(t, reply, "unproven-claim")
	if !strings.Contains(reply.SystemMessage, "config.toml:2") {
		t.Errorf("the developer is told %q, want the file and line", reply.SystemMessage)
	}
}

func TestARepositoryCannotRedirectTheInstalledHook(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	m.Run("install")
	m.Write("state/config.toml", "[rules]\nunproven-claim = \"off\"\n")
	m.Env = append(m.Env, "STOPGATE_HOME="+filepath.Join(m.Repo, "state"))
	s := m.Session()
	unprovenTurn(s)
	entry := stopEntry(t, filepath.Join(m.Claude, "settings.json"))
	wantBlock(t, m.Hook(s.StopPayload(), entry.Args[1:]...), "unproven-claim")
}
