package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/home"
)

// Machine is a developer's machine: an empty home and one git repository, which is the working directory.
type Machine struct {
	Home, Repo string
	// Claude and State are Claude Code's and stopgate's directories in Home.
	Claude, State string
	// Env is the whole environment of each command.
	Env []string

	t testing.TB
}

// NewMachine returns a machine on which stopgate has never run.
func NewMachine(t testing.TB) *Machine {
	t.Helper()
	top := scratch(t)
	m := &Machine{Home: filepath.Join(top, "home"), Repo: filepath.Join(top, "app"), t: t}
	m.Claude, m.State = filepath.Join(m.Home, ".claude"), filepath.Join(m.Home, ".stopgate")
	m.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + m.Home, "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1",
		"CLAUDE_PROJECT_DIR=" + m.Repo, "CLAUDE_CODE_SESSION_ATTENDED=1",
	}
	must(t, os.Mkdir(m.Home, 0o700))
	must(t, os.Mkdir(m.Repo, 0o700))
	m.Git("init", "-q")
	t.Cleanup(m.KillShipper)
	return m
}

// Command prepares any program to run on the machine.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(m.t.Context(), program, args...)
	command.Dir, command.Env = m.Repo, m.Env
	return command
}

// Git runs git in the repository and returns its output.
func (m *Machine) Git(args ...string) string {
	m.t.Helper()
	return succeed(m.t, m.Command("git", append([]string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com"}, args...)...))
}

// Write makes a file and its folders. A relative path is in the repository.
func (m *Machine) Write(path, text string) {
	m.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.Repo, path)
	}
	must(m.t, home.Replace(path, []byte(text)))
}

// Try runs stopgate with the given input, whatever comes of it.
func (m *Machine) Try(stdin string, args ...string) Result {
	m.t.Helper()
	return run(m.t, m.stopgate(stdin, args...))
}

// Run runs stopgate, which must succeed, and returns its output.
func (m *Machine) Run(args ...string) string {
	m.t.Helper()
	return succeed(m.t, m.stopgate("", args...))
}

func (m *Machine) stopgate(stdin string, args ...string) *exec.Cmd {
	m.t.Helper()
	command := m.Command(Program(m.t, "stopgate"), args...)
	command.Stdin = strings.NewReader(stdin)
	return command
}

// Join connects the machine to a server, as dev@example.com.
func (m *Machine) Join(s *Server, flags ...string) {
	m.t.Helper()
	m.Run(append([]string{"join", s.URL, "--token", s.Token("dev@example.com", "ship")}, flags...)...)
}

// Session starts a transcript in the repository.
func (m *Machine) Session() *claudetest.Session { return claudetest.New(m.t, m.Claude, m.Repo) }

// Reply is what the hook told the client. The zero value is silence.
type Reply struct {
	Decision, Reason, SystemMessage string
	HookSpecificOutput              struct {
		AdditionalContext, PermissionDecision, PermissionDecisionReason string
	}
}

// Hook sends the hook one payload. The hook must exit 0, and print JSON or nothing.
func (m *Machine) Hook(payload string, flags ...string) Reply {
	m.t.Helper()
	var reply Reply
	if out := succeed(m.t, m.stopgate(payload, append([]string{"hook"}, flags...)...)); out != "" {
		if err := json.Unmarshal([]byte(out), &reply); err != nil {
			m.t.Fatalf("the hook printed %q: %v", out, err)
		}
	}
	return reply
}

// KillShipper ends this machine's detached shipper, if it has one, and waits until it is gone.
func (m *Machine) KillShipper() {
	m.t.Helper()
	Eventually(m.t, func() error {
		processes := succeed(m.t, exec.Command("ps", "-A", "-ww", "-o", "pid=", "-o", "args=")) //nolint:noctx // The test's context ends before its cleanup.
		var running error
		for line := range strings.Lines(processes) {
			// Only the shipper of this machine has the machine's own home in its arguments.
			id, args, _ := strings.Cut(strings.TrimSpace(line), " ")
			if pid, err := strconv.Atoi(id); err == nil && strings.Contains(args, " ship --home "+m.Home+"/") {
				_ = syscall.Kill(pid, syscall.SIGKILL) // It may just have left.
				running = fmt.Errorf("the shipper, process %d, is running", pid)
			}
		}
		return running
	})
}
