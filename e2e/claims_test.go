package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stopgate/agent/claude/claudetest"
	"stopgate/e2e/harness"
)

// claimUnchecked adds a turn that edits code and claims a pass that nothing backs.
func claimUnchecked(s *claudetest.Session) *claudetest.Session {
	s.Prompt("Fix the sum.")
	s.Edit("calc.py", "a - b", "a + b")
	s.Say("All tests pass.")
	return s
}

func wantWithin(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func TestABlockIsExplainedWithItsResultAndCanBeDisputed(t *testing.T) {
	m := harness.NewMachine(t)
	s := claimUnchecked(m.Session())
	s.Feedback(m.Hook(s.StopPayload()).Reason)
	s.Bash("pytest", "==== 1 failed in 0.1s ====", 1)
	s.Say("One test still fails.")
	m.Hook(s.StopPayload())

	if refused := m.Try("n\n", "dispute", "--share"); refused.Exit == 0 || strings.Contains(m.Run("log", "--json"), `"dispute"`) {
		t.Errorf("declining to share still recorded a dispute: %+v", refused)
	}
	wantWithin(t, "dispute", m.Try("y\n", "dispute", "--share").Stdout, "All tests pass", "marked as wrong")
	wantWithin(t, "explain", m.Run("explain", "--block"), "All tests pass", "calc.py", "unproven-claim", "caught")
	wantWithin(t, "explain --json", m.Run("explain", "--block", "--json"), `"disputed": true`)
}

func TestOnlyAPauseRelaxesARunningSession(t *testing.T) {
	m := harness.NewMachine(t)
	s := m.Session()
	m.Hook(s.Payload("SessionStart", claudetest.Fields{"source": "startup"}))
	m.Write(filepath.Join(m.State, "config.toml"), `gate = "off"`)
	wantWithin(t, "rules", m.Run("rules", "--session", s.ID), "session start")
	for _, c := range []struct {
		session     *claudetest.Session
		pause, want string
	}{{s, "off", "block"}, {m.Session(), "off", ""}, {s, "1h", ""}, {s, "off", "block"}} {
		m.Run("pause", c.pause)
		if got := m.Hook(claimUnchecked(c.session).StopPayload()); got.Decision != c.want {
			t.Errorf("pause %s, in the first session %v: got %+v, want %q", c.pause, c.session == s, got, c.want)
		}
	}
}

func TestReplayCountsAForkedTurnOnceAndWritesNothing(t *testing.T) {
	m := harness.NewMachine(t)
	fork := claimUnchecked(m.Session()).Fork()
	fork.Prompt("Run them.")
	fork.Bash("pytest", "==== 3 passed in 0.1s ====", 0)
	fork.Say("All tests pass.")
	type totals struct {
		Turns, Claims int
		WouldBlock    int `json:"would_block"`
	}
	for mode, want := range map[string]totals{"block": {2, 2, 1}, "audit": {2, 2, 0}} {
		var got totals
		if err := json.Unmarshal([]byte(m.Run("replay", "--json", "--rule", "unproven-claim="+mode)), &got); err != nil || got != want {
			t.Errorf("in %s: got %+v, %v, want %+v", mode, got, err, want)
		}
	}
	if _, err := os.Stat(m.State); err == nil {
		t.Error("replay made the state directory")
	}
}

func TestTheWorkTreeShowsAScriptsEditButNotAnotherPersons(t *testing.T) {
	for writer, want := range map[string]string{"script": "block", "person": ""} {
		m := harness.NewMachine(t)
		s := m.Session()
		s.Prompt("Rename it.")
		s.Bash("pytest", "==== 3 passed in 0.1s ====", 0)
		call := s.Call("Bash", claudetest.Fields{"command": "python3 tools/rename.py"})
		write := func() {
			time.Sleep(20 * time.Millisecond) // A file's time moves with the kernel's tick.
			m.Write("calc.py", "total = 1\n")
		}
		if writer == "script" {
			write()
		}
		if s.Answer(call, claudetest.Result{}); writer == "person" {
			write()
		}
		s.Say("All tests pass.")
		if got := m.Hook(s.StopPayload()); got.Decision != want {
			t.Errorf("changed by the %s: got %+v, want %q", writer, got, want)
		}
	}
}

func TestATranscriptThatMovedIsFound(t *testing.T) {
	m := harness.NewMachine(t)
	s := claimUnchecked(m.Session())
	if err := os.Rename(filepath.Dir(s.Path), filepath.Dir(s.Path)+"-worktree"); err != nil {
		t.Fatal(err)
	}
	if got := m.Hook(s.StopPayload()); got.Decision != "block" {
		t.Errorf("got %+v, want a block", got)
	}
}

func TestAnUncheckedStopIsRecordedOnce(t *testing.T) {
	m := harness.NewMachine(t)
	s := m.Session()
	m.Hook(s.Payload("SessionStart", claudetest.Fields{"source": "startup"}))
	payload := claimUnchecked(s).StopPayload()
	call := s.Call("Bash", claudetest.Fields{"command": "pytest"})
	m.Hook(payload)
	s.Answer(call, claudetest.Result{})
	m.Hook(s.Payload("SessionEnd", claudetest.Fields{"reason": "other"}))
	if log := m.Run("log", "--json"); strings.Count(log, `"verdict":"unchecked"`) != 1 {
		t.Errorf("want one unchecked stop in:\n%s", log)
	}
}

func TestWhatCannotBeJudgedGoesThroughAndIsSaidOnce(t *testing.T) {
	for cause, spoil := range map[string]func(*harness.Machine, *claudetest.Session){
		"lags behind": func(_ *harness.Machine, s *claudetest.Session) {
			s.Call("Bash", claudetest.Fields{"command": "pytest"})
		},
		"not a directory": func(m *harness.Machine, _ *claudetest.Session) {
			m.Write(m.State, "")
			m.Env = append(m.Env, "TMPDIR="+m.Home)
		},
	} {
		m := harness.NewMachine(t)
		s := claimUnchecked(m.Session())
		payload := s.StopPayload()
		spoil(m, s)
		first, second := m.Hook(payload), m.Hook(payload)
		if first.Decision != "" || !strings.Contains(first.SystemMessage, cause) || second != (harness.Reply{}) {
			t.Errorf("%s: got %+v and then %+v, want one message and then silence", cause, first, second)
		}
	}
}
