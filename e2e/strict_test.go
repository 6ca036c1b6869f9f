package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stopgate/agent/usage"
	"stopgate/e2e/harness"
)

const walkAwayPlan = "# Sum\n\n## Intent\nSums must be right for billing.\n\n## From zero\n- `calc.go`: keep\n\n" +
	"## Steps\n1. Fix `calc.go` $(touch owned); it's \"wrong\". Proof: `go test ./...`\n\nExecution: walk away\n"

func (g guarded) planFile() string { return filepath.Join(g.Claude, "plans", "sum.md") }

func (g guarded) choose(answer string) {
	box := input{"questions": []input{{"question": "How?", "options": []input{{"label": "Watch"}, {"label": "Walk away"}}}}}
	g.tool("PostToolUse", "AskUserQuestion", box, "tool_response", input{"answers": input{"How?": answer}})
}

func (g guarded) exit(want, plan string) string {
	g.t.Helper()
	g.Write(g.planFile(), plan)
	return g.want(want, "ExitPlanMode", input{"plan": plan, "planFilePath": g.planFile()}, "permission_mode", "plan")
}

// approve reports whether the approval of a call starts a hand-off.
func (g guarded) approve(call string) bool {
	reply := g.tool("PostToolUse", "ExitPlanMode", input{}, "tool_use_id", call, "tool_response", input{"plan": walkAwayPlan, "filePath": g.planFile()})
	return strings.Contains(reply.HookSpecificOutput.AdditionalContext, "stopgate plan handoff")
}

func TestSavingAPlanListsWhatTheExitWouldRefuse(t *testing.T) {
	g := guardedSession(t, strict)
	const draft = "1. Fix `calc.go`. Proof: `go test | tail`\n2. Change `b.go`\n"
	g.Write(g.planFile(), draft)
	saved := g.tool("PostToolUse", "Edit", input{"file_path": g.planFile(), "old_string": "a", "new_string": "b"}, "permission_mode", "plan").Reason
	faults := regexp.MustCompile(`\n- (.*)`).FindAllStringSubmatch(g.exit("deny plan-proofs plan-seal", draft), -1)
	checked := g.Try("", "plan", "check", g.planFile())
	for _, fault := range faults {
		if g.holds(saved, fault[1]); !strings.Contains(fault[1], "The user has not") {
			g.holds(checked.Stdout, fault[1])
		}
	}
	if len(faults) != 6 || checked.Exit != 1 {
		t.Errorf("the exit listed %q, and plan check gave %+v", faults, checked)
	}
	g.Write(g.planFile(), walkAwayPlan)
	g.holds(g.Run("plan", "check", g.planFile()), "sealed, with no answer")
}

func TestPlanCheckInTheAgentsShellKnowsTheUsersAnswer(t *testing.T) {
	g := guardedSession(t, strict)
	g.Write(g.planFile(), walkAwayPlan)
	g.s.Call("Bash", input{"command": "stopgate plan check plan.md"})
	g.Env = append(g.Env, "CLAUDE_CODE_SESSION_ID="+g.s.ID)
	g.holds(g.Try("", "plan", "check", g.planFile()).Stdout, "has not chosen")
	g.choose("Watch")
	if checked := g.Try("", "plan", "check", g.planFile()); checked.Exit != 1 || !strings.Contains(checked.Stdout, `the user chose "watch"`) {
		t.Errorf("got %+v, want the answer to be refused", checked)
	}
	g.choose("Walk away")
	g.holds(g.Run("plan", "check", g.planFile()), "sealed.")
}

func TestOnlyTheSealedExitStartsAHandoff(t *testing.T) {
	g := guardedSession(t, strict)
	code := input{"file_path": "calc.go", "content": "package calc"}
	g.want("deny plan-required", "Write", code)
	g.run("deny plan-required", "sed -i s/a/b/ calc.go")
	g.want("", "Write", input{"file_path": "README.md", "content": "# Calc"})
	g.holds(g.exit("deny plan-seal", walkAwayPlan), "has not chosen")
	g.choose("Watch")
	g.holds(g.exit("deny plan-seal", walkAwayPlan), `the user chose "watch"`)
	g.choose("Walk away")
	g.exit("", walkAwayPlan)
	if g.approve("another call") {
		t.Error("another exit's approval started a hand-off")
	}
	g.want("", "Write", code)
	g.holds(g.exit("deny plan-seal", walkAwayPlan), "has not chosen")
	g.choose("Walk away")
	g.exit("", walkAwayPlan)
	if first, second := g.approve("call"), g.approve("call"); !first || second {
		t.Errorf("the approval started a hand-off: %v, and again: %v", first, second)
	}
}

func TestHandoff(t *testing.T) {
	g := guardedSession(t, strict)
	g.s.Say("Planned.")
	g.s.Say("At length.")
	g.choose("Walk away")
	g.exit("", walkAwayPlan)
	g.approve("call")
	// The client here only shows its arguments.
	client, got := filepath.Join(g.Home, "bin", "claude"), filepath.Join(g.Home, "arguments")
	g.Write(client, "#!/bin/sh\nprintf '%s\\n' \"$CLAUDE_CODE_SESSION_ID\" \"$@\" >"+got+"\n")
	if err := os.Chmod(client, 0o700); err != nil {
		t.Fatal(err)
	}
	g.Env = append(g.Env, "PATH="+filepath.Dir(client)+":"+os.Getenv("PATH"))
	outside := g.Env
	g.Env = append(g.Env, "CLAUDE_CODE_SESSION_ID="+g.s.ID)
	goal := []string{"auto\n", "/goal ", g.planFile(), `$(touch owned); it's "wrong"`, "done when the latest tally ends `VERDICT: ALL DONE`"}

	notice, line, _ := strings.Cut(g.Run("plan", "handoff"), "\n\n")
	g.Env = outside
	if err := g.Command("sh", "-c", line).Run(); err != nil {
		t.Fatal(err)
	}
	g.holds(notice, "Nothing has started")
	g.holds(g.stored(got), goal...)

	fresh := guarded{g.Machine, t, g.Session()}
	fresh.s.ID = regexp.MustCompile(`--session-id (\S+)`).FindStringSubmatch(line)[1]
	fresh.s.Prompt("Build.")
	fresh.want("", "Write", input{"file_path": "calc.go", "content": "package calc"})
	fresh.s.Say("Hello.")
	fresh.Hook(fresh.s.StopPayload())
	var report usage.Report
	if err := json.Unmarshal([]byte(g.Run("usage", "--json")), &report); err != nil || len(report.Handoffs) != 1 {
		t.Fatalf("usage gave %+v, %v", report, err)
	}
	if h := report.Handoffs[0]; h.From != g.s.ID || h.Read != report.Total.Prompt() || h.Estimate != h.Read+301 {
		t.Errorf("got %+v, want all tokens read, and the second request's 301 more as the estimate", h)
	}
	g.holds(g.Run("usage"), "Hand-off from "+g.s.ID+" to "+fresh.s.ID)
	g.holds(g.journal(), `"handoff":{"to":"`+fresh.s.ID+`","context":2604,"fresh":2303}`)

	g.Env = append(g.Env, "CLAUDE_CODE_SESSION_ID="+g.s.ID)
	for terminal, want := range map[string]string{"env": "does not show its prompt", "false": "false: exit status 1"} {
		g.Write(filepath.Join(g.State, "config.toml"), "[plans]\nterminal = \""+terminal+"\"\n")
		wait := map[string]string{"env": "1ms", "false": "1m"}[terminal]
		if result := g.Try("", "plan", "handoff", "--wait", wait); result.Exit != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("with %s as the terminal: %+v", terminal, result)
		}
	}
	harness.Eventually(t, func() error {
		if text := g.stored(got); strings.Contains(text, fresh.s.ID) || !strings.HasPrefix(text, "\n") {
			return os.ErrNotExist
		}
		return nil
	})
	g.holds(g.stored(got), goal...)
	if _, err := os.Stat(filepath.Join(g.Repo, "owned")); err == nil {
		t.Error("a shell ran the plan's text")
	}
}

func TestStrictInstallComesOffWithoutATrace(t *testing.T) {
	g := guardedSession(t, "# mine\r\nProfile = 'default' # for now\r\n")
	settings := filepath.Join(g.Claude, "settings.json")
	for _, before := range []string{"{}\n", `{"permissions": {}}`, "{\r\n\t\"permissions\": {\r\n\t\t\"defaultMode\": \"acceptEdits\"\r\n\t}\r\n}", `{"permissions":{"defaultMode":"plan"}}`} {
		g.Write(settings, before)
		g.Run("install", "--profile", "default")
		plain := g.stored(settings)
		if regexp.MustCompile("Subagent|AskUser|Read").MatchString(plain) {
			t.Errorf("the default profile registered %s", plain)
		}
		g.Run("install", "--profile", "Strict")
		g.Run("install", "--profile", "strict")
		g.holds(g.stored(settings), `"plan"`, "SubagentStart", "AskUserQuestion", "UserPromptSubmit", "mcp__.*")
		g.holds(g.stored(filepath.Join(g.State, "config.toml")), "# mine\r\nProfile = \"strict\" # for now\r\n")
		g.Run("install")
		if g.Run("uninstall"); g.stored(settings) != before {
			t.Errorf("uninstall left %q, want %q", g.stored(settings), before)
		}
	}
	g.Write(settings, "{}")
	notes := filepath.Join(g.Claude, "CLAUDE.md")
	g.Write(notes, "Mine.\n")
	g.Run("install", "--profile", "strict", "--instructions")
	g.holds(g.stored(notes), "Mine.", "Plan Completion Check")
	g.Write(settings, strings.Replace(g.stored(settings), `"plan"`, `"auto"`, 1))
	g.Run("uninstall")
	g.holds(g.stored(settings), `"auto"`)
	if left := g.stored(notes); left != "Mine.\n" {
		t.Errorf("uninstall left %q", left)
	}
}

func TestAPolicyThatNeedsMoreEventsSaysSo(t *testing.T) {
	g := guardedSession(t, "")
	g.Run("install")
	g.Write(filepath.Join(g.State, "enrolment.json"), `{"id":"","team":{"version":2,"projects":{"app":{"question-quality":"block"}}}}`)
	const missing = "PreToolUse for AskUserQuestion"
	g.holds(g.Run("status"), missing)
	g.holds(g.send("SessionStart", input{"source": "startup"}).SystemMessage, "the team's policy", missing)
	g.Run("install")
	if said := g.Run("status") + g.send("SessionStart", input{"source": "startup"}).SystemMessage; strings.Contains(said, "not registered") {
		t.Errorf("after installing again: %s", said)
	}
}
