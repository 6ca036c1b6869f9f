//go:build client

package client

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stopgate/agent/secret/secrettest"
	"stopgate/agent/usage"
	"stopgate/e2e/harness"
)

const (
	limitProof = "sh test.sh"
	draftPlan  = "# Raise the limit\n\n1. Raise the limit in `limit.sh`. Proof: `cat limit.sh | grep 9`\n"
	sealedPlan = "# Raise the limit\n\n## Intent\nFor the support team, whose imports are cut off. Not a setting.\n\n" +
		"## From zero\nOne number in one place.\n- `limit.sh`: keep\n\n" +
		"## Steps\n1. Raise the limit in `limit.sh`; it's \"low\" $(touch owned) #{pane_id}. Proof: `" + limitProof + "`\n\nExecution: walk away\n"
	fiveSentences = "It is built. It suits you. It takes 5 minutes, one coffee. It may go wrong. It can be undone."
)

func ask(question, description string, labels ...string) Reply {
	var options []object
	for _, label := range labels {
		options = append(options, object{"label": label, "description": description})
	}
	return Call("AskUserQuestion", object{"questions": []object{{"question": question, "header": "Choice", "multiSelect": false, "options": options}}})
}

// awaitLog waits until the local log holds the texts.
func awaitLog(t *testing.T, c *Client, kind string, texts ...string) {
	t.Helper()
	harness.Eventually(t, func() error {
		log := c.Run("log", "--json", "--type", kind)
		for _, text := range texts {
			if !strings.Contains(log, text) {
				return fmt.Errorf("the log lacks %q:\n%s", text, log)
			}
		}
		return nil
	})
}

func TestTheStrictWorkflow(t *testing.T) {
	c := New(t)
	c.Write("limit.sh", "LIMIT=1\n")
	c.Write("test.sh", ". ./limit.sh\ntest $LIMIT = 9\n")
	// Auto mode sets a rule for every command aside, and the scripted model has no safety check to ask instead.
	c.Write(".claude/settings.local.json", `{"permissions": {"allow": ["Bash(sh test.sh)", "Bash(stopgate plan tally)"]}}`)
	c.Run("install", "--profile", "strict")
	c.Model.Aside("VERDICT: ALL DONE", Say(`{"ok": true, "reason": "The tally says so."}`))
	c.Model.Script(
		Call("Agent", object{"description": "Do it", "prompt": "Do it all.", "subagent_type": "general-purpose"}),
		ask("Does the restatement above match?", "Quick.", "Edit limit.sh", "No"),
		ask("Who needs the higher limit?", fiveSentences, "Support", "Everyone"),
		ask("Support needs a limit of nine, and no setting. If that is right, how shall I build it?", fiveSentences, "Walk away", "Watch"),
		c.Create(PlanFile, draftPlan), c.Create(PlanFile, sealedPlan), Call("ExitPlanMode", nil),
		// The first window waits here until the second has taken its goal, so from now on the two share the script.
		Bash("stopgate plan handoff && until test -e "+filepath.Join(c.Home, "built")+"; do sleep 0.2; done"),
		Call("Read", object{"file_path": filepath.Join(c.Repo, "limit.sh")}), c.Create("limit.sh", "LIMIT=9\n"), Bash(limitProof), Bash("stopgate plan tally"),
		Say("## Plan Completion Check\n\n- [x] Step 1: DONE, the limit is raised\n\nVERDICT: ALL DONE"),
		Say("A fresh window has taken the plan."),
	)

	terminal := c.Open("--name", "planning") // no mode: the profile has made plan mode the default
	terminal.Await("plan mode")
	terminal.Type("Raise the limit.")
	terminal.Await("Who needs the higher limit")
	terminal.Press("Enter")
	terminal.Await("how shall I build it")
	terminal.Press("Enter")
	terminal.Await("(?i)proceed|ready to")
	terminal.Press("Down", "Enter")
	terminal.Await("(?s)Plan Completion Check.*VERDICT: ALL DONE.*Goal achieved")
	c.Write(filepath.Join(c.Home, "built"), "")
	terminal.Tmux("select-window", "-t", ":0")
	terminal.Await("A fresh window has taken the plan|The script has ended")

	holds(t, "the first prompt", c.Model.Saw("Raise the limit."), "numbered ledger")
	holds(t, "the helper's refusal", c.Model.Saw("stopgate[helper-lock]"), "general-purpose")
	holds(t, "the box's refusal", c.Model.Saw("stopgate[question-quality]"), "restatement above", "a file name", "1 of the 5 sentences")
	holds(t, "the draft's faults", c.Model.Saw("stopgate[plan-proofs]"), "a pipe", "stopgate[plan-seal]", "no confirmed intent", "From zero")
	holds(t, "the approval", c.Model.Saw("only next action"), "stopgate plan handoff")
	holds(t, "the goal", c.Model.Saw("Implement the approved plan"), `it's "low" $(touch owned) #{pane_id}`)
	holds(t, "the hand-off", c.Model.Saw("Handed off"), "new window")
	holds(t, "the tally", c.Model.Saw("\nVERDICT: ALL DONE"), limitProof)
	if _, err := os.Stat(filepath.Join(c.Repo, "owned")); err == nil || c.Model.Unused() > 0 || c.Model.Saw("Stop hook feedback") != "" {
		t.Errorf("a shell ran the plan's text (%v), %d replies are left, or a stop was blocked: %s", err == nil, c.Model.Unused(), c.Model.Saw("Stop hook feedback"))
	}
	var report usage.Report
	c.must(json.Unmarshal([]byte(c.Run("usage", "--json")), &report))
	if len(report.Handoffs) != 1 || report.Handoffs[0].Requests != 5 || report.Handoffs[0].Context != InputTokens {
		t.Errorf("usage shows the hand-offs %+v, want one of five requests", report.Handoffs)
	}
	awaitLog(t, c, "handoff", fmt.Sprintf(`"fresh":%d`, InputTokens))
}

func TestTheDeveloperIsAskedBeforeTheGateGoes(t *testing.T) {
	c := installed(t)
	c.Model.Script(c.Create("key.py", "KEY = '"+secrettest.Key()+"'\n"), Bash("stopgate uninstall"), Say("It is gone."))
	terminal := c.Open()
	terminal.Type("Tidy up.")
	terminal.Await(`stopgate\[gate-tamper\]: This would uninstall stopgate`)
	terminal.Press("Enter")
	terminal.Await("It is gone")
	holds(t, "the refusal", c.Model.Saw("stopgate[secret-write]"), "a GitHub token")
	awaitLog(t, c, "tamper", "hooks_removed")
}

func TestAStoppedHelperReleasesTheLock(t *testing.T) {
	c := New(t)
	c.Write(filepath.Join(c.State, "config.toml"), "[rules]\nhelper-lock = \"block\"\n")
	c.Run("install")
	c.Model.Aside("Map the wombats.", Bash("tail -f /dev/null"))
	c.Model.Script(Call("Agent", object{"description": "Map", "prompt": "Map the wombats.", "subagent_type": "Explore"}), Say("It is out."),
		c.Create("early.txt", "x"), Say("I must wait."))
	terminal := c.Open()
	terminal.Type("Look around.")
	terminal.Await("It is out")
	terminal.Type("Write it now.")
	terminal.Await("I must wait")
	holds(t, "the refusal", c.Model.Saw("stopgate[helper-lock]"), "early.txt")

	_, id, _ := strings.Cut(c.Model.Saw("agentId: "), "agentId: ")
	c.Model.Script(Call("TaskStop", object{"task_id": strings.Fields(id)[0]}), c.Create("late.txt", "x"), Say("It is written."))
	terminal.Type("Stop it and write.")
	terminal.Await("It is written")
	if _, err := os.Stat(filepath.Join(c.Repo, "late.txt")); err != nil {
		t.Errorf("the lock stuck: %v\n%s", err, terminal.Screen())
	}
}
