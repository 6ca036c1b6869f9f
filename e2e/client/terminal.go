//go:build client

package client

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"stopgate/e2e/harness"
)

// Terminal is the client's UI in a tmux server of the machine's own. It shows the window that is current.
type Terminal struct{ c *Client }

// Open starts the UI and waits for its input box. Without arguments it starts in manual mode.
func (c *Client) Open(args ...string) *Terminal {
	c.t.Helper()
	if len(args) == 0 {
		args = []string{"--permission-mode", "manual"}
	}
	term := &Terminal{c}
	term.Tmux(slices.Concat([]string{"new-session", "-d", "-x", "160", "-y", "60", "env", filepath.Join(c.bin, "claude")}, args)...)
	c.t.Cleanup(term.close)
	term.Await("❯")
	return term
}

func (t *Terminal) tmux(args ...string) ([]byte, error) {
	command := exec.Command("tmux", slices.Concat([]string{"-u", "-f", "/dev/null", "-S", filepath.Join(t.c.Home, "tmux")}, args)...) //nolint:noctx // The test's context ends before its cleanup.
	command.Dir, command.Env = t.c.Repo, t.c.Env
	return command.CombinedOutput()
}

// Tmux runs a tmux command and returns its output.
func (t *Terminal) Tmux(args ...string) string {
	t.c.t.Helper()
	out, err := t.tmux(args...)
	if err != nil {
		t.c.t.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// Screen returns what the terminal shows and has shown.
func (t *Terminal) Screen() string {
	t.c.t.Helper()
	return t.Tmux("capture-pane", "-p", "-J", "-S", "-500")
}

// Await waits until the screen matches a regular expression.
func (t *Terminal) Await(pattern string) {
	t.c.t.Helper()
	wanted := regexp.MustCompile(pattern)
	harness.Eventually(t.c.t, func() error {
		if screen := t.Screen(); !wanted.MatchString(screen) {
			return fmt.Errorf("the screen does not match %q:\n%s", pattern, screen)
		}
		return nil
	})
}

// Type writes one short line and sends it. An Enter that came with the text would count as pasted.
func (t *Terminal) Type(text string) {
	t.c.t.Helper()
	t.Tmux("send-keys", "-l", text)
	t.Await(regexp.QuoteMeta(text))
	t.Press("Enter")
}

// Press presses keys, by their names in tmux.
func (t *Terminal) Press(keys ...string) {
	t.c.t.Helper()
	for _, key := range keys {
		t.Tmux("run-shell", "-d", "0.3") // A dialog ignores keys for a moment after it opens.
		t.Tmux("send-keys", key)
	}
}

// close ends the clients, and waits until they have stopped writing to the machine's home.
func (t *Terminal) close() {
	panes, _ := t.tmux("list-panes", "-a", "-F", "#{pane_pid}")
	_, _ = t.tmux("kill-server") // It may have ended with its last client.
	harness.Eventually(t.c.t, func() error {
		states, _ := exec.Command("ps", "-o", "stat=", "-p", strings.Join(strings.Fields(string(panes)), ",")).Output() //nolint:noctx // As above.
		if slices.ContainsFunc(strings.Fields(string(states)), func(state string) bool { return state[0] != 'Z' }) {
			return fmt.Errorf("the clients %q are still running", panes)
		}
		return nil
	})
}
