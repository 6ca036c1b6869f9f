//go:build client

// Package client drives the real Claude Code client, headless and in its
// terminal UI, against a scripted model on loopback. Each test has a machine of
// its own: an empty home, a clean environment and a made-up API key.
//
// "make test-client" installs the client and runs the tests.
package client

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stopgate/e2e/harness"
)

const apiKey = "made-up-key-for-the-scripted-model" //nolint:gosec // It opens nothing.

// Client is a machine with the client and stopgate on its path. stopgate is not installed yet.
type Client struct {
	*harness.Machine
	Model *Model
	// Session is the id of the last headless run.
	Session string

	t   testing.TB
	bin string
}

// New returns a client whose user allows the agent to read, write and run anything.
func New(t testing.TB) *Client {
	t.Helper()
	programs, _ := filepath.Glob(filepath.Join(os.Getenv("STOPGATE_TEST_CLIENT"), "node_modules", "@anthropic-ai", "claude-code-*", "claude"))
	if len(programs) == 0 {
		t.Fatal("the client is not installed: run make test-client")
	}
	c := &Client{Machine: harness.NewMachine(t), Model: &Model{asides: map[string][]Reply{}}, t: t}
	server := httptest.NewServer(c.Model)
	t.Cleanup(server.Close)

	c.bin = filepath.Join(c.Home, "bin")
	c.must(os.Mkdir(c.bin, 0o700))
	c.must(os.Symlink(programs[0], filepath.Join(c.bin, "claude")))
	c.must(os.Symlink(harness.Program(t, "stopgate"), filepath.Join(c.bin, "stopgate")))
	c.Env = append(slices.DeleteFunc(c.Env, func(variable string) bool {
		return strings.HasPrefix(variable, "CLAUDE") || strings.HasPrefix(variable, "PATH=")
	}),
		"PATH="+c.bin+string(os.PathListSeparator)+os.Getenv("PATH"), "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color",
		"TMPDIR="+c.Home, "TMUX_TMPDIR="+c.Home, "CLAUDE_CONFIG_DIR="+c.Claude, "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY="+apiKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_MAX_RETRIES=0")

	c.Write(filepath.Join(c.Claude, "settings.json"), encode(object{"permissions": object{"allow": []string{"Bash", "Read", "Edit", "Write", "Agent"}}}))
	// These are the answers to the screens of a first run. The client knows a key by its last 20 characters.
	c.Write(filepath.Join(c.Claude, ".claude.json"), encode(object{
		"hasCompletedOnboarding": true, "theme": "dark", "customApiKeyResponses": object{"approved": []string{apiKey[len(apiKey)-20:]}},
		"projects": object{c.Repo: object{"hasTrustDialogAccepted": true}},
	}))
	return c
}

// Create is a reply that writes a file, whose path is relative to the repository or is [PlanFile].
func (c *Client) Create(path, text string) Reply {
	if path != PlanFile {
		path = filepath.Join(c.Repo, path)
	}
	return Call("Write", object{"file_path": path, "content": text})
}

// Outcome is how a headless run ended.
type Outcome struct {
	// Result is the agent's last reply.
	Result string
	// Hooks is all that the hooks printed.
	Hooks string
}

// Prompt starts a new headless session and waits for its end.
func (c *Client) Prompt(text string, args ...string) (outcome Outcome) {
	c.t.Helper()
	// Auto mode would need a scripted classifier.
	command := c.Command(filepath.Join(c.bin, "claude"), slices.Concat(
		[]string{"-p", "--output-format", "stream-json", "--verbose", "--include-hook-events", "--permission-mode", "manual"}, args)...)
	command.Stdin = strings.NewReader(text)
	out, err := command.CombinedOutput()
	ended := false
	for line := range strings.Lines(string(out)) {
		var event struct {
			Type, Subtype, Result, Stdout string
			Session                       string `json:"session_id"`
		}
		switch _ = json.Unmarshal([]byte(line), &event); {
		case event.Type == "result":
			ended, outcome.Result, c.Session = true, event.Result, event.Session
		case event.Subtype == "hook_response":
			outcome.Hooks += event.Stdout
		}
	}
	if !ended {
		c.t.Fatalf("the client gave no result (%v):\n%s", err, out)
	}
	return outcome
}

// Resume gives the last headless session another prompt, which may be "/compact".
func (c *Client) Resume(text string) Outcome {
	c.t.Helper()
	return c.Prompt(text, "--resume", c.Session)
}

func (c *Client) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}
