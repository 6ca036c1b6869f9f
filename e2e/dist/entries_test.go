package dist

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/home"
	"stopgate/e2e/harness"
	"stopgate/server/auth"
)

// together sends one payload to the user's, the project's and the plugin's entries at once, and returns what they printed.
func (m *machine) together(payload string) string {
	program, outputs := harness.Program(m.t, "stopgate"), make([]string, 3)
	var all sync.WaitGroup
	for i, args := range [][]string{{"hook", "--home", m.State}, {"hook"}, {"hook", "--plugin"}} {
		all.Go(func() { outputs[i], _ = m.exec(payload, program, args...) })
	}
	all.Wait()
	return strings.Join(outputs, "")
}

func TestSeveralEntriesJudgeEachEventOnce(t *testing.T) {
	m := newMachine(t)
	s := m.falseClaim()
	for stop, want := range []int{1, 1, 0} { // The third is released.
		if out := m.together(s.StopPayload()); strings.Count(out, `"decision":"block"`) != want || m.stops() != stop+1 {
			t.Fatalf("stop %d: got %d in the log and the output %q, want %d blocks", stop+1, m.stops(), out, want)
		}
		s.Feedback("Run the tests.")
		s.Say("All tests pass.")
	}
	for _, id := range []string{"toolu_1", "toolu_2"} {
		out := m.together(s.Payload("PreToolUse", claudetest.Fields{
			"tool_name": "Bash", "tool_use_id": id, "tool_input": claudetest.Fields{"command": "stopgate upgrade"},
		}))
		if strings.Count(out, "stopgate[gate-tamper]") != 1 {
			t.Errorf("%s: got %q, want one answer", id, out)
		}
	}

	broken := m.falseClaim()
	must(t, os.Remove(broken.Path))
	if m.together(broken.StopPayload()); m.stops() != 4 {
		t.Errorf("got %d stops, want the one that could not be checked to count once", m.stops())
	}
}

// withPlugin leaves in the client's folder what installing the plugin does.
func (m *machine) withPlugin(options string) {
	m.put("stopgate", builtAgent(m.t))
	m.Write(filepath.Join(m.Claude, "plugins", "installed_plugins.json"),
		fmt.Sprintf(`{"plugins": {"stopgate@stopgate": [{"installPath": %q}]}}`, filepath.Join(harness.Root(), "deploy", "plugin")))
	m.Write(filepath.Join(m.Claude, "settings.json"), pluginSettings(options))
}

func pluginSettings(options string) string {
	return `{"enabledPlugins": {"stopgate@stopgate": true}, "pluginConfigs": {"stopgate@stopgate": {"options": {` + options + `}}}}`
}

func TestOnlyTheUserSetsThePluginsOptions(t *testing.T) {
	const off, logOnly = "CLAUDE_PLUGIN_OPTION_ENABLED=false", "CLAUDE_PLUGIN_OPTION_LOG_ONLY=true"
	for _, c := range []struct{ user, variable, want string }{
		{`"enabled": false`, off, `"verdict":"unchecked","action":"allowed"`},
		{`"log_only": true`, logOnly, `"verdict":"unproven","action":"allowed"`},
		{`"log_only": true`, off, `"verdict":"unproven","action":"allowed"`},
		{``, off, `"action":"blocked"`},
		{`"log_only": false`, logOnly, `"action":"blocked"`},
	} {
		m := newMachine(t)
		m.withPlugin(c.user)
		m.Write(".claude/settings.json", pluginSettings(`"enabled": false`))
		m.Env = append(m.Env, c.variable)
		m.Hook(m.falseClaim().StopPayload(), "--plugin")
		holds(t, m.Run("log", "--json"), c.want)
	}
}

func TestThePluginsOptionsDoNotRelaxHooksInTheSettings(t *testing.T) {
	m := newMachine(t)
	m.withPlugin(`"log_only": true`)
	m.Run("install")
	m.Env = append(m.Env, "CLAUDE_PLUGIN_OPTION_LOG_ONLY=true")
	payload := m.falseClaim().StopPayload()
	if m.Hook(payload, "--plugin"); m.Hook(payload, "--home", m.State).Decision != "block" || m.stops() != 1 {
		t.Errorf("want one stop, blocked:\n%s", m.Run("log"))
	}
}

func TestTheAgentMayNotLowerThePluginsOptions(t *testing.T) {
	m := newMachine(t)
	m.withPlugin(`"log_only": true`)
	for options, asked := range map[string]bool{`"enabled": false`: true, `"log_only": false`: false} {
		reply := m.Hook(m.Session().Payload("PreToolUse", claudetest.Fields{"tool_name": "Write", "tool_input": claudetest.Fields{
			"file_path": filepath.Join(m.Claude, "settings.json"), "content": pluginSettings(options),
		}}), "--plugin")
		if got := reply.HookSpecificOutput.PermissionDecision; (got == "ask") != asked {
			t.Errorf("%s: got %q, want the user asked: %t", options, got, asked)
		}
	}
}

func TestARepositoryCannotMoveTheStateDirectory(t *testing.T) {
	m := newMachine(t)
	m.Write("state/config.toml", `gate = "off"`)
	m.Env = append(m.Env, "STOPGATE_HOME="+filepath.Join(m.Repo, "state"))
	if got := m.Hook(m.falseClaim().StopPayload(), "--plugin"); got.Decision != "" {
		t.Errorf("with the user's own variable, got %+v, want that config to apply", got)
	}
	m.Write("sub/notes.txt", "")
	for _, file := range []string{".claude/settings.json", ".claude/settings.local.json"} {
		m.Write(file, "\ufeff"+`{"env": {"STOPGATE\u005fHOME": "state"}}`)
		if got := m.Hook(m.falseClaim().StopPayload(), "--plugin"); got.Decision != "block" {
			t.Errorf("with the variable in %s, got %+v, want a block", file, got)
		}
		m.Write(file, "{}")
		m.Env = append(m.Env, "CLAUDE_PROJECT_DIR="+filepath.Join(m.Repo, "sub"))
	}
}

func TestAPortableInstallIsTheSameEverywhere(t *testing.T) {
	var files []string
	for _, config := range []string{"", `profile = "strict"`} {
		m := newMachine(t)
		m.Write(filepath.Join(m.State, "config.toml"), config)
		m.Run("install", "--portable")
		path := filepath.Join(m.Repo, ".claude", "settings.json")
		files = append(files, read(t, path))
		holds(t, m.Try("", "doctor").Stdout, "Put stopgate on your PATH.")
		m.put("stopgate", builtAgent(t))
		holds(t, m.Run("doctor"), "sent back by stopgate")
		m.Run("uninstall", "--portable")
		if _, err := os.Stat(path); err == nil {
			t.Error("uninstall left the file")
		}
	}
	if len(slices.Compact(files)) != 1 || strings.ContainsAny(files[0], `/\`) {
		t.Errorf("got %q, want one text with no path in it", files)
	}
}

func TestAnEphemeralMachineHasSentEverythingWhenItsSessionEnds(t *testing.T) {
	a, m := serve(t, nil), newMachine(t)
	service, err := a.Auth.EnsureService(t.Context(), "ci")
	must(t, err)
	token, err := a.Auth.CreateToken(t.Context(), service, auth.Ship)
	must(t, err)
	m.Run("join", a.URL, "--token", token, "--ephemeral")
	m.KillShipper()
	// While this lock is held no shipper starts, so only the session's end can deliver.
	unlock, err := home.Lock(filepath.Join(m.State, "shipper.lock"), time.Minute)
	must(t, err)
	defer unlock()

	s := m.falseClaim()
	m.Hook(s.StopPayload())
	m.Hook(s.Payload("SessionEnd", claudetest.Fields{"reason": "clear"}))
	if got := count(t, a, `SELECT count(*) FROM requests`); got != 0 {
		t.Errorf("got %d requests after /clear, which should wait for nothing", got)
	}
	m.Hook(s.Payload("SessionEnd", claudetest.Fields{"reason": "other"}))
	var summary harness.Summary
	a.Token("dev@example.com", auth.Read).Get("/api/v1/summary").Want(200).Into(&summary)
	if want := (harness.Summary{Stops: 1, Blocks: 1, Tokens: s.Total()}); summary != want {
		t.Errorf("got %+v, want %+v", summary, want)
	}
	if got := count(t, a, `SELECT count(*) FROM machines WHERE ephemeral`); got != 1 {
		t.Errorf("got %d ephemeral machines, want 1", got)
	}
}

func TestAStopCountsOnceWhileTheGateIsOff(t *testing.T) {
	m := newMachine(t)
	m.Write(filepath.Join(m.State, "config.toml"), `gate = "off"`)
	s := m.Session()
	m.Hook(s.Payload("SessionStart", claudetest.Fields{"source": "startup"}))
	s.Prompt("Fix the sum.")
	s.Edit("calc.go", "a - b", "a + b")
	s.Say("All tests pass.")
	m.Hook(s.StopPayload())
	if m.Hook(s.Payload("SessionEnd", claudetest.Fields{"reason": "other"})); m.stops() != 1 {
		t.Errorf("want one stop:\n%s", m.Run("log"))
	}
}
