package handoff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/evidence"
	"stopgate/agent/home"
	"stopgate/agent/shell"
)

// Window is a fresh client that is to be started.
type Window struct {
	// Session is the id that it is given, so that its transcript can be told from any other.
	Session, Dir, Prompt string
}

func (w Window) args(client string) []string {
	return []string{client, "--permission-mode", "auto", "--session-id", w.Session, w.Prompt}
}

// Line returns the command for a person to paste into a POSIX shell.
func (w Window) Line() string {
	words := w.args("claude")
	words[len(words)-1] = quoted(w.Prompt)
	return "cd " + quoted(w.Dir) + " && " + strings.Join(words, " ")
}

func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// ErrNoTerminal says that there is no way to open a window.
var ErrNoTerminal = errors.New("this is not a tmux session, and the config names no terminal command")

// Open starts the client with the terminal command, or else in a new tmux window. No shell reads its arguments.
// The channel gives the error of a terminal command that fails.
func (w Window) Open(terminal []string) (<-chan error, error) {
	if len(terminal) == 0 && os.Getenv("TMUX") == "" {
		return nil, ErrNoTerminal
	}
	client, err := exec.LookPath("claude")
	if err != nil {
		return nil, fmt.Errorf("find Claude Code: %w", err)
	}
	if len(terminal) == 0 {
		// The window takes its folder from the command, and its environment from the tmux server, which may lack these.
		terminal = []string{"tmux", "new-window", "-n", "build"}
		for _, name := range [...]string{claude.ConfigVariable, home.Variable, "PATH"} {
			if value := os.Getenv(name); value != "" && !strings.HasSuffix(value, ";") {
				terminal = append(terminal, "-e", name+"="+value)
			}
		}
		terminal = append(terminal, "--")
	}
	command := exec.Command(terminal[0], slices.Concat(terminal[1:], w.args(client))...) //nolint:noctx // The user's own command, which outlives this one.
	command.Dir, command.Env = w.Dir, slices.DeleteFunc(os.Environ(), ofThisSession)
	home.Separate(command)
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("open a window: %w", err)
	}
	failed := make(chan error, 1)
	go func() {
		if err := command.Wait(); err != nil {
			failed <- fmt.Errorf("open a window: %s: %w", terminal[0], err)
		}
	}()
	return failed, nil
}

// ofThisSession picks the variables that would make the new client take itself for a child of this one.
func ofThisSession(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return shell.OneOf(name, "CLAUDECODE CLAUDE_PID CLAUDE_EFFORT AI_AGENT CLAUDE_PROJECT_DIR CLAUDE_CODE_ENTRYPOINT "+
		"CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_SSE_PORT")
}

const awaitPoll = 20 * time.Millisecond

// Await returns once the new session's transcript shows its first prompt, taken as a goal if it is one.
func (w Window) Await(ctx context.Context, configDir string, failed <-chan error) error {
	for {
		if path := claude.Locate(configDir, w.Session); path != "" && w.shownIn(path) {
			return nil
		}
		select {
		case err := <-failed:
			return err
		case <-ctx.Done():
			return errors.New("the new session's transcript does not show its prompt yet; the window may be waiting at a dialog")
		case <-time.After(awaitPoll):
		}
	}
}

func (w Window) shownIn(path string) bool {
	if strings.HasPrefix(w.Prompt, goalCommand) {
		// The client writes this attachment once it has taken a goal. A refused one leaves only the typed line.
		data, _ := os.ReadFile(path) // It is tried again.
		return bytes.Contains(data, []byte(`"goal_status"`))
	}
	transcript, err := claude.Open(path, "")
	if err != nil {
		return false
	}
	defer transcript.Close()
	for e := range transcript.Entries() {
		if e.Kind == evidence.Prompt && strings.Contains(e.Call().Text, w.Prompt) {
			return true
		}
	}
	return false
}
