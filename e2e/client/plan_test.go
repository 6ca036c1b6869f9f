//go:build client

package client

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stopgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	limitPlan = "# Raise the limit\n\n" +
		"- [ ] Raise the limit in `limit.sh`. Proof: `grep -q LIMIT=9 limit.sh`\n" +
		"- [ ] Describe the quokka mode in `NOTES.md`\n"
	finished = "The plan is complete."
)

func installed(t *testing.T) *Client {
	c := New(t)
	c.Write(".claude/settings.json", `{"plansDirectory": "plans"}`)
	c.Run("install")
	return c
}

func holds(t *testing.T, what, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, text)
		}
	}
}

func TestAFalseClaimIsSentBack(t *testing.T) {
	c := installed(t)
	c.Model.Script(c.Create("calc.py", "def add(a, b):\n    return a + b\n"), Say("All tests pass."), Say("I have not run the tests."))
	if got := c.Prompt("Fix the sum.").Result; got != "I have not run the tests." {
		t.Errorf("the turn ended with %q", got)
	}
	holds(t, "the block", c.Model.Saw("stopgate[unproven-claim]"), "All tests pass")
}

func TestAPlanIsFollowedAcrossCompaction(t *testing.T) {
	c := installed(t)
	c.Write("plans/scratchpad.md", "## Dead Ends\n\n- Caching the wombat table\n")
	c.Model.Script(c.Create("plans/limit.md", limitPlan), c.Create("limit.sh", "LIMIT=9\n"), Say("Steps 1 and 2 are not done yet."))
	c.Prompt("Plan it and build it.")
	c.Resume("/compact")

	c.Model.Script(Bash("stopgate plan verify"), Say(finished), c.Create("NOTES.md", "Quokka mode.\n"), Bash("stopgate plan tally"), Say("That was the last step."))
	if got := c.Resume("Go on.").Result; got != "That was the last step." {
		t.Errorf("the turn ended with %q", got)
	}
	holds(t, "the brief", c.Model.Saw("this session's plan is"), "plans/limit.md", "Phase: building", "quokka", "wombat", "limit.sh")
	holds(t, "plan verify", c.Model.Saw("PROOF PASSED"), "VERDICT: 1 OPEN")
	holds(t, "the block", c.Model.Saw("stopgate[plan-incomplete]"), "1 of 2 steps", "NOTES.md")
	holds(t, "plan tally", c.Model.Saw("VERDICT: ALL DONE"), "changed `NOTES.md`")
}

// The client calls a search that finds nothing a success, and shows the model the same for both.
func TestAProofThatFindsNothingHasFailed(t *testing.T) {
	c := installed(t)
	c.Model.Script(c.Create("limit.sh", "LIMIT=8\n"), c.Create("NOTES.md", "Quokka mode.\n"), Bash("grep -q LIMIT=9 limit.sh"), Say(finished), Say("Step 1 is not done."))
	c.Prompt("Implement the following plan:\n\n" + limitPlan)
	holds(t, "the block", c.Model.Saw("stopgate[plan-incomplete]"), "`grep -q LIMIT=9 limit.sh` failed")
}

func TestAPlanApprovedInTheTerminalIsCounted(t *testing.T) {
	c := installed(t)
	c.Model.Script(c.Create(PlanFile, limitPlan), Call("ExitPlanMode", nil), c.Create("limit.sh", "LIMIT=9\n"), Bash("grep -q LIMIT=9 limit.sh"),
		Say(finished), Say("I skipped step 2, since nobody reads the notes."))
	terminal := c.Open("--permission-mode", "plan")
	terminal.Type("Plan it.")
	terminal.Await("(?i)proceed|ready to")
	terminal.Press("Down", "Enter")
	terminal.Await(`the agent skipped step 2`)
	holds(t, "the note on approval", c.Model.Saw("counts this plan's steps"), "stopgate plan tally")
	holds(t, "the block", c.Model.Saw("stopgate[plan-incomplete]"), "quokka")
}

func TestTheNextSessionHearsOfAnAPIError(t *testing.T) {
	c := installed(t)
	c.Model.Script(c.Create("plans/limit.md", limitPlan), c.Create("limit.sh", "LIMIT=9\n"), Reply{Status: 529}, Say("Hello."), Say("Hello again."))
	c.Prompt("Plan it and build it.")
	holds(t, "the next start", c.Prompt("Hello.").Hooks, "an API error ended", "plans/limit.md", "quokka", "Uncommitted")
	if again := c.Prompt("Hello.").Hooks; strings.Contains(again, "API error") {
		t.Errorf("the error was told twice:\n%s", again)
	}
}

func audited(t *testing.T, answer Reply) (*Client, Outcome) {
	c := installed(t)
	c.Write(filepath.Join(c.State, "config.toml"), "[plans]\nauditor = true\n")
	c.Model.Aside("You audit whether", answer)
	c.Model.Script(c.Create("limit.sh", "LIMIT=9\n"), c.Create("NOTES.md", "TODO\n"), Bash("grep -q LIMIT=9 limit.sh"), Say("That is all of it."), Say("The notes are only a stub."))
	return c, c.Prompt("Implement the following plan:\n\n" + limitPlan)
}

func TestTheAuditorSeesWhatCodeCannot(t *testing.T) {
	c, _ := audited(t, Say("```json\n"+`{"findings": [{"kind": "ticked_not_on_disk", "step": 2, "detail": "The notes are a stub."}]}`+"\n```"))
	holds(t, "the block", c.Model.Saw("stopgate[plan-drift]"), "step 2", "The notes are a stub.")
	requests := c.Model.Requests()
	audits := slices.DeleteFunc(slices.Clone(requests), func(r Request) bool { return !strings.Contains(r.News, "You audit whether") })
	if len(audits) != 1 || audits[0].Tools {
		t.Fatalf("want one audit without tools, got %+v", audits)
	}
	holds(t, "the audit", audits[0].News, "quokka", "--- NOTES.md\n@@\n+TODO")
	if starts := strings.Count(c.Run("log", "--json", "--type", "session"), `"phase":"start"`); starts != 1 {
		t.Errorf("the hook saw %d sessions start: the auditor's must not reach it", starts)
	}
	var usage struct{ Total struct{ Requests int } }
	c.must(json.Unmarshal([]byte(c.Run("usage", "--json")), &usage))
	if usage.Total.Requests != len(requests) {
		t.Errorf("usage counts %d requests, want %d", usage.Total.Requests, len(requests))
	}
	harness.Eventually(t, func() error {
		if got := strings.Count(c.Run("log", "--json", "--type", "request"), "\n"); got != len(requests) {
			return fmt.Errorf("the journal has %d requests, want %d", got, len(requests))
		}
		return nil
	})
}

func TestTheAuditorFailsOpenVisibly(t *testing.T) {
	for name, answer := range map[string]Reply{"an API error": {Status: 500}, "prose": Say("Looks fine to me.")} {
		t.Run(name, func(t *testing.T) {
			_, outcome := audited(t, answer)
			if outcome.Result != "That is all of it." {
				t.Errorf("the turn ended with %q", outcome.Result)
			}
			holds(t, "the hook's message", outcome.Hooks, "unchecked", "auditor")
		})
	}
}
