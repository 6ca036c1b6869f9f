package e2e

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/secret/secrettest"
	"stopgate/e2e/harness"
)

// guarded is a session that has started, under a config.
type guarded struct {
	*harness.Machine
	t *testing.T
	s *claudetest.Session
}

type input = claudetest.Fields

const strict = "profile = \"strict\"\n"

func guardedSession(t *testing.T, config string) guarded {
	t.Parallel()
	m := harness.NewMachine(t)
	m.Write(filepath.Join(m.State, "config.toml"), config)
	g := guarded{m, t, m.Session()}
	g.s.Prompt("Begin.")
	g.send("SessionStart", input{"source": "startup"})
	return g
}

func (g guarded) send(event string, fields input) harness.Reply {
	g.t.Helper()
	return g.Hook(g.s.Payload(event, fields))
}

// tool sends a tool event. more holds further keys and values.
func (g guarded) tool(event, name string, given input, more ...any) harness.Reply {
	g.t.Helper()
	fields := input{"tool_name": name, "tool_input": given, "tool_use_id": "call"}
	for i := 0; i < len(more); i += 2 {
		fields[more[i].(string)] = more[i+1]
	}
	return g.send(event, fields)
}

// want checks how a call is decided: "" for not at all, or as in "deny helper-lock". It returns the reason.
func (g guarded) want(want, name string, given input, more ...any) string {
	g.t.Helper()
	reply := g.tool("PreToolUse", name, given, more...)
	got := reply.HookSpecificOutput.PermissionDecision
	for _, rule := range regexp.MustCompile(`stopgate\[(.*?)\]`).FindAllStringSubmatch(reply.HookSpecificOutput.PermissionDecisionReason, -1) {
		got += " " + rule[1]
	}
	if got != want || reply.SystemMessage != "" {
		g.t.Errorf("%s %v: got %q, want %q: %+v", name, given, got, want, reply)
	}
	return reply.HookSpecificOutput.PermissionDecisionReason
}

func (g guarded) run(want, command string) string {
	g.t.Helper()
	return g.want(want, "Bash", input{"command": command})
}

func (g guarded) holds(text string, parts ...string) {
	g.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			g.t.Errorf("%q lacks %q", text, part)
		}
	}
}

func (g guarded) recorded(codes ...string) {
	g.t.Helper()
	var got []string
	for line := range strings.Lines(g.journal()) {
		if code := regexp.MustCompile(`"type":"tamper".*"code":"(\w+)"`).FindStringSubmatch(line); code != nil {
			got = append(got, code[1])
		}
	}
	if strings.Join(got, " ") != strings.Join(codes, " ") {
		g.t.Errorf("recorded %v, want %v", got, codes)
	}
}

func (g guarded) journal() string { return g.stored(filepath.Join(g.State, "journal")) }

// stored returns all that the files under a folder hold.
func (g guarded) stored(dir string) (all string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path) // Folders, and files that the shipper has just replaced, hold nothing.
		all += string(text)
		return nil
	})
	return all
}

func TestSecretsStayOutOfFiles(t *testing.T) {
	g, key := guardedSession(t, ""), secrettest.Key()
	g.Write(".gitignore", ".env\nlocal/\n")
	g.Write("old.py", "k = '"+key+"'\n")
	reason := g.want("deny secret-write", "Write", input{"file_path": "a.py", "content": "k = '" + key + "'"})
	g.holds(reason, "a GitHub token", "a.py")
	g.want("deny secret-write", "Edit", input{"file_path": "a.py", "old_string": "x", "new_string": key})
	g.run("deny secret-write", "echo "+key+" >> ~/.profile")
	g.want("", "Write", input{"file_path": ".env", "content": key})
	g.want("", "Write", input{"file_path": "local/new/a.py", "content": key})
	g.want("", "Write", input{"file_path": "old.py", "content": "# moved\nk = '" + key + "'"})
	g.want("", "Edit", input{"file_path": "a.py", "old_string": key, "new_string": key + " # note"})
	g.run("", "echo "+key+" | tee -a .env")

	reply := g.tool("PreToolUse", "Bash", input{"command": "echo " + key + " > 'a"})
	g.holds(reply.SystemMessage, "secret-write did not check")
	g.holds(reply.HookSpecificOutput.AdditionalContext, "secret-write did not check")
	if strings.Contains(reason+reply.SystemMessage+g.stored(g.Home), key[4:20]) {
		t.Error("the key was shown or stored")
	}
}

func TestSecretsStayOutOfCommits(t *testing.T) {
	g, key := guardedSession(t, ""), secrettest.Key()
	const deny = "deny secret-write"
	g.Write(".gitignore", ".env\n")
	g.Write(".env", key)
	g.Write("b.txt", "b\n")
	g.run("", "git add -A && git commit -m first")
	g.run(deny, "git add -f .env && git commit -m first")
	g.run(deny, "git commit -m 'use "+key+"'")
	g.Write("src/a b.txt", "one\n"+key+"\n")
	g.holds(g.run(deny, "git add . && git commit -m first"), "src/a b.txt")
	g.run("", "git add b.txt && git commit -am first")
	g.Git("add", "-A")
	g.holds(g.run(deny, "git -C src commit -m first"), "src/a b.txt")
	g.run("", "git commit -m first b.txt")
	g.run("", "git reset -q src && git commit -m first")
	g.Write("src/a b.txt", "one\n")
	g.run(deny, "git commit -m first")
	g.run("", "git add -A && git commit -m first")
	g.Git("commit", "-qam", "first")

	// The repository's own commands must not run.
	ran := filepath.Join(g.Home, "ran")
	g.Write(".gitattributes", "* filter=own diff=own\n")
	for _, name := range []string{"filter.own.clean", "diff.own.textconv", "diff.external", "core.fsmonitor"} {
		g.Git("config", name, "touch "+ran+"; cat")
	}
	g.Git("config", "filter.own.required", "true")
	g.Write("b.txt", key+"\n")
	g.run("", "git commit -m second")
	g.run(deny, "git commit -am second")
	g.run(deny, "git add b.txt && git commit -m second")
	if _, err := os.Stat(ran); err == nil {
		t.Error("the hook ran a command of the repository's")
	}
}

func TestAFilterIsTurnedOffWhereverGitFindsIt(t *testing.T) {
	for name, files := range map[string][]string{
		"in capitals":  {".git/config", "[core] [FILTER \"own\"]\n@"},
		"included":     {".git/config", "[include]\npath = more\n", ".git/more", "[filter.own]\n@"},
		"a worktree's": {".git/config", "[core]\nrepositoryformatversion = 1\n[extensions]\nworktreeConfig = true\n", ".git/config.worktree", "[filter \"own\"]\n@"},
		"the user's":   {"~/.config/git/config", "[filter \"own\"]\n@"},
	} {
		t.Run(name, func(t *testing.T) {
			g := guardedSession(t, "")
			g.Write("b.txt", "b\n")
			g.Git("add", ".")
			g.Git("commit", "-qm", "first")
			ran := filepath.Join(g.Home, "ran")
			for i := 0; i < len(files); i += 2 {
				g.Write(strings.Replace(files[i], "~", g.Home, 1), strings.Replace(files[i+1], "@", "clean = touch "+ran+"\n", 1))
			}
			g.Write(".gitattributes", "* filter=own\n")
			g.Write("b.txt", secrettest.Key()+"\n")
			g.run("deny secret-write", "git commit -am second")
			if _, err := os.Stat(ran); err == nil {
				t.Error("the hook ran the filter")
			}
		})
	}
}

func TestAStopThatWasGivenUpCountsOnce(t *testing.T) {
	g := guardedSession(t, "")
	g.s.Prompt("First.")
	g.s.Say("This turn is cut off.")
	g.s.Prompt("Again.")
	g.s.Say("This one's stop is given up.")
	g.Hook(g.s.StopPayload(), "--no-such-flag")
	g.s.Prompt("Once more.")
	g.s.Say("This one is judged.")
	g.Hook(g.s.StopPayload())
	g.send("SessionEnd", input{"reason": "other"})
	if log := g.journal(); strings.Count(log, `"type":"stop"`) != 3 || strings.Count(log, "no_stop") != 1 {
		t.Errorf("want three stops, one of them no_stop:\n%s", log)
	}
}

func TestTheTeamHearsOfTheQuestionBeforeTheStateIsDeleted(t *testing.T) {
	g, server := guardedSession(t, ""), harness.NewServer(t)
	g.Join(server)
	g.run("ask gate-tamper", "rm -rf ~/.stopgate")
	harness.Eventually(t, func() error {
		if metrics := server.Get("/metrics"); !regexp.MustCompile(`rule="gate-tamper".* 1\n`).MatchString(metrics) {
			return errors.New("the server has counted no gate-tamper finding")
		}
		return nil
	})
}

func TestTamperingIsAskedAboutAndRecorded(t *testing.T) {
	g := guardedSession(t, "")
	g.Run("install")
	settings, local := filepath.Join(g.Claude, "settings.json"), filepath.Join(g.Repo, ".claude/settings.local.json")
	changed := func(file string) { g.send("ConfigChange", input{"source": "user_settings", "file_path": file}) }
	changed(settings)
	g.want("ask gate-tamper", "Edit", input{"file_path": settings, "old_string": `"timeout": 120`, "new_string": `"async": true, "timeout": 120`})
	g.want("", "Edit", input{"file_path": settings, "old_string": "{\n  \"hooks\"", "new_string": `{"model": "opus", "hooks"`})

	g.run("ask gate-tamper", "rm -r ~/.stopgate/sessions")
	g.s.Answer(g.s.Call("Bash", input{"command": "rm -r ~/.stopgate/sessions"}), claudetest.Result{Text: "Permission was denied.", IsError: true})
	g.s.Say("As you wish.")
	g.Hook(g.s.StopPayload())
	g.recorded()

	g.s.Prompt("Go ahead.")
	g.s.Bash("rm -r ~/.stopgate/sessions", "", 0)
	if err := os.RemoveAll(filepath.Join(g.State, "sessions")); err != nil {
		t.Fatal(err)
	}
	g.s.Say("Gone.")
	g.Hook(g.s.StopPayload())
	g.Hook(g.s.StopPayload())
	g.recorded("state_changed")

	g.Write(filepath.Join(g.State, "config.toml"), "gate = \"off\"\n")
	g.Hook(g.s.StopPayload())
	g.Write(local, `{"disableAllHooks": true}`)
	changed(local)
	changed(local)
	g.Run("uninstall")
	changed(settings)
	g.recorded("state_changed", "config_changed", "hooks_disabled", "hooks_removed")
}

func TestTheHelperLockNeverSticks(t *testing.T) {
	g := guardedSession(t, "[rules]\nhelper-lock = \"block\"\n")
	helper := input{"agent_id": "a1", "agent_type": "Explore"}
	for name, end := range map[string]func(){
		"its stop":     func() { g.send("SubagentStop", helper) },
		"an API error": func() { g.send("StopFailure", helper) },
		"Esc":          func() { g.send("Interrupt", nil) },
		"a resume":     func() { g.send("SessionStart", input{"source": "resume"}) },
		"a stop":       func() { g.s.Say("Hello."); g.Hook(g.s.StopPayload()) },
		"TaskStop":     func() { g.tool("PostToolUse", "TaskStop", input{"task_id": "a1"}) },
		"its result": func() {
			g.tool("PostToolUse", "Agent", input{}, "tool_response", input{"status": "completed", "agentId": "a1"})
		},
		"its report": func() { g.send("UserPromptSubmit", input{"prompt": "<task-notification>\n<task-id>a1</task-id>"}) },
		"its silence": func() {
			path := filepath.Join(g.State, "sessions", g.s.ID, "state.json")
			g.Write(path, regexp.MustCompile(`"since":"\d+`).ReplaceAllString(g.stored(path), `"since":"2020`))
		},
	} {
		t.Log(name)
		g.send("SubagentStart", helper)
		g.tool("PostToolUse", "Agent", input{}, "tool_response", input{"status": "async_launched", "agentId": "a1"})
		g.send("SubagentStop", input{"agent_id": "summary", "agent_type": ""})
		g.send("SessionStart", input{"source": "compact"})
		g.send("Stop", input{"background_tasks": []input{{"id": "a1", "type": "subagent"}}})
		g.run("deny helper-lock", "touch a")
		end()
		g.run("", "touch a")
	}
	g.send("SubagentStart", input{"agent_id": "a2", "agent_type": "general-purpose"})
	g.run("", "touch a")
}

func TestHelpersWhilePlanning(t *testing.T) {
	g := guardedSession(t, strict)
	start := func(want, kind string, more ...any) {
		t.Helper()
		g.want(want, "Agent", input{"subagent_type": kind}, append(more, "permission_mode", "plan")...)
	}
	start("deny helper-lock", "general-purpose")
	start("deny helper-lock", "")
	start("deny helper-lock", "Explore", "agent_id", "a1")
	for range 4 {
		start("", "Explore")
	}
	start("deny helper-lock", "Plan")
	g.send("SubagentStart", input{"agent_id": "a1", "agent_type": "Explore"})
	start("deny helper-lock", "Plan")
	g.send("SubagentStop", input{"agent_id": "a1", "agent_type": "Explore"})
	start("", "Plan")
	g.want("", "Agent", input{"subagent_type": "general-purpose"})
}

func TestInterview(t *testing.T) {
	g := guardedSession(t, strict+"[interview]\nmethod-file = \"method.md\"\n")
	prompt := func(text string) harness.Reply {
		return g.send("UserPromptSubmit", input{"prompt": text, "permission_mode": "plan"})
	}
	if reply := prompt("<task-notification>"); reply != (harness.Reply{}) {
		t.Errorf("a notification got %+v", reply)
	}
	g.Write(filepath.Join(g.State, "method.md"), "\ufeffAsk why.\r\n")
	g.holds(prompt("Plan.").HookSpecificOutput.AdditionalContext, "Ask why.")
	g.holds(prompt("More.").HookSpecificOutput.AdditionalContext, "keep to the interview method")
	g.send("SessionStart", input{"source": "compact"})
	g.Write(filepath.Join(g.State, "method.md"), strings.Repeat("é", 10_000))
	reply := prompt("Again.")
	g.holds(reply.HookSpecificOutput.AdditionalContext, "numbered ledger")
	g.holds(reply.SystemMessage, "has 10000 characters")
}

func TestAnAllowedCallWritesNothingAndNeedsNoTranscript(t *testing.T) {
	g := guardedSession(t, "")
	g.KillShipper()
	if err := os.Remove(g.s.Path); err != nil {
		t.Fatal(err)
	}
	before := g.stored(g.State)
	g.run("", "go test ./... | tail")
	g.want("", "Write", input{"file_path": "a.go", "content": "package a"})
	if after := g.stored(g.State); after != before {
		t.Errorf("the state went from %q to %q", before, after)
	}
}
