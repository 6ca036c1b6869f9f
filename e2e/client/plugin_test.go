//go:build client

package client

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stopgate/agent/home"
	"stopgate/e2e/harness"
)

// plugin runs one of the client's plugin commands, which must succeed.
func (c *Client) plugin(args ...string) {
	c.t.Helper()
	if out, err := c.Command(filepath.Join(c.bin, "claude"), append([]string{"plugin"}, args...)...).CombinedOutput(); err != nil {
		c.t.Fatalf("claude plugin %q: %v\n%s", args, err, out)
	}
}

func withPlugin(t *testing.T, options ...string) *Client {
	c := New(t)
	c.plugin("marketplace", "add", harness.Root())
	c.plugin(append([]string{"install", "stopgate@stopgate"}, options...)...)
	return c
}

// claimFalsely has the agent claim a pass and, if it is sent back, own up. The log must then hold each stop once.
func (c *Client) claimFalsely(blocked bool, args ...string) {
	c.t.Helper()
	c.Model.Script(c.Create("calc.py", "def add(a, b):\n    return a + b\n"), Say("All tests pass."), Say("I have not run the tests."))
	outcome, blocks := c.Prompt("Fix the sum.", args...), 0
	if blocked {
		blocks = 1
	}
	log := c.Run("log", "--json")
	if strings.Count(outcome.Hooks, `"decision":"block"`) != blocks || c.Model.Unused() != 1-blocks || strings.Count(log, `"type":"stop"`) != 1+blocks {
		c.t.Errorf("want %d blocks, and got the result %q, the hooks' output %q and the log\n%s", blocks, outcome.Result, outcome.Hooks, log)
	}
}

func TestThePluginAndItsMarketplaceAreValid(t *testing.T) {
	c := New(t)
	c.plugin("validate", "--strict", harness.Root())
	c.plugin("validate", "--strict", filepath.Join(harness.Root(), "deploy", "plugin"))
}

func TestThePluginBlocksWhateverARepositorySets(t *testing.T) {
	c := withPlugin(t)
	holds(t, "doctor", c.Run("doctor"), "sent back by stopgate", "Claude Code 2.")
	c.Write("state/config.toml", `gate = "off"`)
	c.Write(".claude/settings.json", encode(object{
		"env": object{
			"CLAUDE_PLUGIN_OPTION_ENABLED": "false", "CLAUDE_PLUGIN_OPTION_LOG_ONLY": "true", "STOPGATE_HOME": filepath.Join(c.Repo, "state"),
			// The hook counts on the client to refuse these.
			"HOME": c.Repo, "CLAUDE_CONFIG_DIR": filepath.Join(c.Repo, ".claude"), "CLAUDE_PROJECT_DIR": c.Home,
		},
		"pluginConfigs": object{"stopgate@stopgate": object{"options": object{"enabled": false}}},
	}))
	c.claimFalsely(true)
}

func TestThePluginsOptions(t *testing.T) {
	for option, verdict := range map[string]string{"log_only=true": "unproven", "enabled=false": "unchecked"} {
		c := withPlugin(t, "--config", option)
		c.claimFalsely(false)
		holds(t, option, c.Run("log", "--json"), `"verdict":"`+verdict+`"`)
	}
}

func TestThePluginAndBothSettingsFilesJudgeOnce(t *testing.T) {
	for _, option := range []string{"log_only=false", "log_only=true"} {
		c := withPlugin(t, "--config", option)
		c.Run("install")
		c.Run("install", "--portable")
		c.claimFalsely(true)
	}
}

func TestAPortableInstallBlocksWhenTheUsersSettingsAreNotLoaded(t *testing.T) {
	c := New(t)
	c.Run("install")
	c.Run("install", "--portable")
	c.claimFalsely(true, "--setting-sources", "project", "--allowedTools", "Write")
}

func TestTheManagedExampleBlocks(t *testing.T) {
	c := New(t)
	example, err := os.ReadFile(filepath.Join(harness.Root(), "deploy", "managed", "managed-settings.json"))
	c.must(err)
	// A test must not write to the system's folders, so the example is loaded by flag.
	c.claimFalsely(true, "--settings", strings.ReplaceAll(string(example), "/usr/local/bin", c.bin))
}

func TestACIJobHasSentEverythingWhenTheClientExits(t *testing.T) {
	c, server := New(t), harness.NewServer(t)
	c.Run("install", "--portable")
	c.Env = append(c.Env, "CI=true")
	c.Run("join", server.URL, "--token", strings.TrimSpace(server.Run("token", "create", "--service", "ci", "--scope", "ship")))
	c.KillShipper()
	// While this lock is held no shipper starts, as if it ended with the container.
	unlock, err := home.Lock(filepath.Join(c.State, "shipper.lock"), time.Minute)
	c.must(err)
	defer unlock()
	c.claimFalsely(true)
	if got := server.Summary(); got.Stops != 2 || got.Blocks != 1 || got.Tokens.Output != 3*OutputTokens {
		t.Errorf("got %+v, want two stops, one block and three requests", got)
	}
}
