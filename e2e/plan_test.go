package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"stopgate/agent/claude/claudetest"
	"stopgate/e2e/harness"
)

const limitPlan = "# Limits\n\n- [ ] Raise the limit in `limit.py`. Proof: `grep -q 9 limit.py`\n- [ ] Describe the quokka mode in `NOTES.md`\n"

type payload = claudetest.Fields

// halfway returns a session that has written a plan and edited the first step's file.
func halfway(t *testing.T, plan string) (*harness.Machine, *claudetest.Session) {
	t.Parallel()
	m := harness.NewMachine(t)
	m.Write(".claude/settings.json", `{"plansDirectory": "./plans"}`)
	m.Write("plans/limits.md", plan)
	m.Write("limit.py", "LIMIT = 9\n")
	s := m.Session()
	s.Prompt("Plan it and build it.")
	s.Write("plans/limits.md", plan)
	s.Edit("limit.py", "1", "9")
	return m, s
}

func stopWith(m *harness.Machine, s *claudetest.Session, reply string) harness.Reply {
	s.Say(reply)
	return m.Hook(s.StopPayload())
}

func startWith(m *harness.Machine, s *claudetest.Session, source string) string {
	return m.Hook(s.Payload("SessionStart", payload{"source": source})).HookSpecificOutput.AdditionalContext
}

// tells fails the test unless the text holds each of the parts, and none of those that start with "!".
func tells(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, not := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == not {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestTheTallyIsTheSameWithoutItsCache(t *testing.T) {
	m, s := halfway(t, limitPlan)
	tells(t, stopWith(m, s, "The plan is complete.").Reason, "2 of 2 steps open in plans/limits.md")
	s.Bash("grep -q 9 limit.py", "", 0)
	tells(t, stopWith(m, s, "The plan is complete.").Reason, "1 of 2 steps")
	kept := m.Run("plan", "tally")
	tells(t, kept, "DONE     step 1", "`grep -q 9 limit.py` passed", "OPEN     step 2")
	ledgers, _ := filepath.Glob(filepath.Join(m.State, "sessions", "*", "plans.ledger*"))
	if len(ledgers) != 1 {
		t.Fatalf("got the ledgers %q", ledgers)
	}
	m.Write(ledgers[0], "damaged")
	if rebuilt := m.Run("plan", "tally"); rebuilt != kept || !strings.HasSuffix(kept, "\nVERDICT: 1 OPEN\n") {
		t.Errorf("kept:\n%s\nrebuilt:\n%s", kept, rebuilt)
	}
	tells(t, m.Run("log", "--json", "--type", "plan"), `"steps":2,"proved":1,"open":1`, "!quokka", "!limits.md")
}

func TestTheTallyNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	m.Session().Prompt("Hello.")
	tells(t, m.Try("", "plan", "tally").Stderr, "no recent session in this project has a plan")
	tells(t, m.Try("", "plan", "tally", "--session", "zzz").Stderr, `starts with "zzz"`)
	tells(t, m.Try("", "plan", "verify", "absent.md").Stderr, "absent.md")
}

func TestATallyBehindItsProofCountsIt(t *testing.T) {
	m, s := halfway(t, limitPlan)
	s.Call("Bash", payload{"command": "grep -q 9 limit.py && stopgate plan tally"})
	m.Env = append(m.Env, "CLAUDE_CODE_SESSION_ID="+s.ID)
	tells(t, m.Run("plan", "tally"), "VERDICT: 1 OPEN")
}

func TestVerifyRunsTheOpenProofs(t *testing.T) {
	m, s := halfway(t, limitPlan+"- [ ] Slow. Proof: `sleep 600; touch late`\n- [ ] Loud. Proof: `echo 'PROOF PASSED: x'; exit 3`\n- [ ] Proved. Proof: `mkdir again`\n")
	s.Bash("mkdir again", "", 0)
	got := m.Try("", "plan", "verify", "--timeout", "3s")
	tells(t, got.Stdout, "\nPROOF PASSED: grep -q 9 limit.py\n", "stopped after 3s", "\nPROOF FAILED: sleep", "exit status 3", "!\nPROOF PASSED: x", "!mkdir again", "VERDICT: 3 OPEN")
	if got.Exit != 1 {
		t.Errorf("exit status %d, want 1", got.Exit)
	}
	s.Bash("stopgate plan verify", got.Stdout, 1)
	tells(t, stopWith(m, s, "The plan is complete.").Reason, "3 of 5 steps", "!step 1")
}

func TestAStepThatTheUserTakesOutOfTheFileIsDropped(t *testing.T) {
	m, s := halfway(t, limitPlan)
	s.Bash("grep -q 9 limit.py", "", 0)
	m.Write("plans/limits.md", strings.ReplaceAll(limitPlan[:strings.LastIndex(limitPlan, "- [ ]")], "\n", "\r\n"))
	tells(t, stopWith(m, s, "The plan is complete.").Reason, "!plan-")
	tells(t, m.Run("plan", "tally"), "DROPPED  step 2", "VERDICT: ALL DONE")
}

func TestAFileThatAScriptWroteIsChanged(t *testing.T) {
	m, s := halfway(t, limitPlan+"- [ ] Update `OLD.md`\n")
	m.Write("docs/NOTES.md", "Quokka mode.\n")
	s.Clock = time.Now().Add(-time.Minute)
	call := s.Call("Bash", payload{"command": "./scripts/generate"})
	s.Clock = time.Now().Add(time.Minute)
	s.Answer(call, claudetest.Result{})
	tells(t, stopWith(m, s, "The plan is complete.").Reason, "OLD.md", "!NOTES.md")
}

func TestAPlanPastTheLimitsIsLetThroughVisibly(t *testing.T) {
	m, s := halfway(t, strings.Repeat("- [ ] Edit `limit.py`\n", 501))
	s.Bash("pytest", "==== 1 passed in 0.1s ====", 0)
	if got := stopWith(m, s, "The plan is complete."); got.Reason != "" || !strings.Contains(got.SystemMessage, "more than 500 steps") {
		t.Errorf("got %+v", got)
	}
}

func TestTheBriefRestatesThePlan(t *testing.T) {
	m, s := halfway(t, limitPlan+"  with its second line\n")
	m.Write("plans/scratchpad.md", "\ufeff# Notes\r\n## Ideas\r\n- numbat\r\n## Dead ends\r\n- wombat\r\n")
	s.Bash("pytest", "==== 1 failed in 0.1s ====", 1)
	for _, source := range []string{"compact", "resume"} {
		tells(t, startWith(m, s, source), m.Repo+"/plans/limits.md", "Phase: building", "its second line", "`pytest` failed", "Files in hand: limit.py", "wombat", "!numbat")
	}
	s.Write("NOTES.md", "Quokka mode.")
	tells(t, startWith(m, s, "compact"), "Phase: verifying", "grep -q 9", "!quokka")
}

func TestTheBriefOfAHugePlanFits(t *testing.T) {
	plan := limitPlan
	for i := range 300 {
		plan += fmt.Sprintf("- [ ] Add `f%d.py`\n  - %s\n", i, strings.Repeat("é detail ", 100))
	}
	m, s := halfway(t, plan)
	m.Write("plans/scratchpad.md", "## Dead Ends\n- wombat\n"+strings.Repeat("- more\n", 5000))
	brief := startWith(m, s, "compact")
	if tells(t, brief, "quokka", "f20.py", "More steps are open", "wombat"); utf8.RuneCountInString(brief) > 9000 {
		t.Errorf("the brief has %d characters", utf8.RuneCountInString(brief))
	}
}

func TestANewSessionHearsOfUnfinishedPlansAndCarriesThemOn(t *testing.T) {
	m, s := halfway(t, "# Limits\n1. Raise the limit in `limit.py`\n2. Describe the quokka mode in `NOTES.md`\n")
	m.Git("add", "-A")
	m.Git("commit", "-qm", "one")
	m.Git("commit", "-qm", "two", "--allow-empty")
	m.Git("branch", "ahead")
	m.Git("reset", "-q", "HEAD~")
	m.Git("branch", "-q", "--set-upstream-to", "ahead")
	m.Git("config", "filter.spy.clean", "touch ran; cat")
	m.Write(".gitattributes", "* filter=spy\n")
	m.Write("limit.py", "LIMIT = 8\n")
	stopWith(m, s, "Step 2 is not done yet.")

	next := m.Session()
	tells(t, startWith(m, next, "startup"), "plans/limits.md", "1 step open", "quokka", "Uncommitted: 2 files", "1 commit behind", "!API")
	if _, err := os.Stat(filepath.Join(m.Repo, "ran")); err == nil {
		t.Error("git ran the repository's filter")
	}
	next.Prompt("Finish plans/limits.md")
	next.Write("NOTES.md", "Quokka mode.")
	tells(t, stopWith(m, next, "The plan is complete.").Reason, "!plan-")
	if got := startWith(m, m.Session(), "startup"); got != "" {
		t.Errorf("a finished plan is still told of: %s", got)
	}
}

func TestAnAPIErrorIsToldOnceEvenIfItsHooksWereKilled(t *testing.T) {
	for _, hooked := range []bool{true, false} {
		t.Run(fmt.Sprint("StopFailure ran: ", hooked), func(t *testing.T) {
			m, s := halfway(t, limitPlan)
			startWith(m, s, "startup")
			if hooked {
				m.Hook(s.Payload("StopFailure", payload{"error": "rate_limit", "last_assistant_message": "API Error: 429"}))
			} else {
				s.Append(fmt.Appendf(nil, `{"type":"assistant","uuid":"e1","timestamp":%q,"isApiErrorMessage":true,`+
					`"message":{"model":"<synthetic>","content":[{"type":"text","text":"API Error: 429"}]}}`+"\n", time.Now().UTC().Format(time.RFC3339)))
			}
			tells(t, startWith(m, m.Session(), "startup"), "an API error ended", "429", "Plan it and build it", "limit.py", "--resume "+s.ID, "plans/limits.md")
			tells(t, startWith(m, m.Session(), "startup"), "!API error")
		})
	}
}

func TestLooseEndsAreToldOnce(t *testing.T) {
	m, s := halfway(t, limitPlan)
	s.Say("Steps 1 and 2 are not done yet.")
	stop := func(ids ...string) string {
		var tasks []payload
		for _, id := range ids {
			tasks = append(tasks, payload{"id": id, "type": "shell", "description": "server " + id})
		}
		return m.Hook(s.Payload("Stop", payload{"last_assistant_message": "Steps 1 and 2 are not done yet.", "background_tasks": tasks})).SystemMessage
	}
	tells(t, stop("a"), "stopgate[loose-ends]", `shell "server a"`, "plans/limits.md: 2 steps", "Uncommitted: 3 files")
	tells(t, stop()+stop("a"), "!stopgate")
	tells(t, stop("a", "b"), "server b")
}

func TestANewPlanFileIsOfferedForReview(t *testing.T) {
	m, s := halfway(t, limitPlan)
	write := func(file, kind, mode string) harness.Reply {
		return m.Hook(s.Payload("PostToolUse", payload{
			"tool_name": "Write", "permission_mode": mode, "tool_input": payload{"file_path": file, "content": limitPlan}, "tool_response": payload{"type": kind},
		}))
	}
	got := write("plans/new.md", "create", "default")
	tells(t, got.SystemMessage, "stopgate[plan-review]", "plans/new.md")
	tells(t, got.HookSpecificOutput.AdditionalContext, "summarise", "fresh session", "briefing", "start here", "revise")
	for _, quiet := range [][3]string{{"plans/new.md", "update", "default"}, {"plans/new.md", "create", "plan"}, {"plans/scratchpad.md", "create", "default"}, {"docs/new.md", "create", "default"}} {
		if got := write(quiet[0], quiet[1], quiet[2]); got != (harness.Reply{}) {
			t.Errorf("%q gave %+v", quiet, got)
		}
	}
	m.Write(filepath.Join(m.State, "config.toml"), "[rules]\nplan-review = \"block\"\n")
	tells(t, write("plans/new.md", "create", "default").Reason, "stopgate[plan-review]", "fresh session")
	m.Env = append(m.Env, "CLAUDE_CODE_SESSION_ATTENDED=0")
	tells(t, write("plans/new.md", "create", "default").Reason, "!plan-review")
}

func TestProgressIsAskedForAfterSomeEdits(t *testing.T) {
	m, s := halfway(t, limitPlan)
	m.Write(filepath.Join(m.State, "config.toml"), "[rules]\nprogress-note = \"block\"\n[plans]\nprogress-edits = 3\n")
	var reminded []int
	for i, file := range []string{"a.py", "b.py", "plans/limits.md", "a.py", "b.py", "c.py", "a.py"} {
		if m.Hook(s.Payload("PostToolUse", payload{"tool_name": "Edit", "tool_input": payload{"file_path": file}})).Reason != "" {
			reminded = append(reminded, i)
		}
	}
	if fmt.Sprint(reminded) != "[5]" {
		t.Errorf("reminded after the edits %v, want [5]", reminded)
	}
}

func TestTheAuditorIsNoProgramOfTheProjects(t *testing.T) {
	m, s := halfway(t, "1. Raise the limit in `limit.py`\n")
	m.Write(filepath.Join(m.State, "config.toml"), "[plans]\nauditor = true\n")
	m.Write("bin/claude", "#!/bin/sh\n: > "+m.Repo+"/ran\n")
	if err := os.Chmod(filepath.Join(m.Repo, "bin/claude"), 0o700); err != nil {
		t.Fatal(err)
	}
	m.Env = append(m.Env, "PATH="+filepath.Join(m.Repo, "bin"))
	tells(t, stopWith(m, s, "The plan is complete.").SystemMessage, "unchecked", "lies in the project")
	if _, err := os.Stat(filepath.Join(m.Repo, "ran")); err == nil {
		t.Error("the project's program ran")
	}
}

func TestTheAuditorReadsNoMoreThanItsCap(t *testing.T) {
	for name, c := range map[string]struct {
		kib  int
		want []string
	}{
		"under": {150, []string{"the auditor reports unplanned", "!unchecked"}},
		"over":  {250, []string{"unchecked", "200 KiB", "!the auditor reports"}},
	} {
		t.Run(name, func(t *testing.T) {
			m, s := halfway(t, "1. Raise the limit in `limit.py`\n")
			m.Write(filepath.Join(m.State, "config.toml"), "[plans]\nauditor = true\n")
			bin := t.TempDir()
			script := `#!/bin/sh
echo '{"result": "{\"findings\": [{\"kind\": \"unplanned\", \"detail\": \"notes\"}]}"}'`
			if err := os.WriteFile(filepath.Join(bin, "source"), []byte(script), 0o600); err != nil {
				t.Fatal(err)
			}
			// A file that this process wrote may still be open in a parallel test's fork, and could then not be run.
			if out, err := exec.CommandContext(t.Context(), "install", filepath.Join(bin, "source"), filepath.Join(bin, "claude")).CombinedOutput(); err != nil {
				t.Fatal(err, string(out))
			}
			m.Env = append(m.Env, "PATH="+bin)
			s.Write("notes.md", strings.Repeat(strings.Repeat("a", 1023)+"\n", c.kib))
			s.Bash("pytest", "==== 1 passed in 0.1s ====", 0)
			reply := stopWith(m, s, "The plan is complete.")
			tells(t, reply.SystemMessage, c.want...)
			tells(t, reply.Reason, "!stopgate")
		})
	}
}

func TestLogListsEdits(t *testing.T) {
	m, s := halfway(t, limitPlan)
	s.Bash("sed -i s/a/b/ other.py", "", 0)
	s.Fork()
	lines := strings.Split(strings.TrimSpace(m.Run("log", "--edits")), "\n")
	if len(lines) != 3 || !strings.HasSuffix(lines[1], "  app  limit.py") {
		t.Errorf("got %q", lines)
	}
	tells(t, m.Run("log", "--edits", "--json", "-n", "1"), `"project":"app"`, `"file":"other.py"`, "!limit.py")
	tells(t, m.Run("log", "--edits", "--project", "elsewhere"), "!.py")
}
