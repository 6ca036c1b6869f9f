package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/evidence"
	"stopgate/agent/handoff"
	"stopgate/agent/plan"
	"stopgate/agent/shipper"
)

// AuditTimeout is how long the plan auditor may take. The timeout that install registers for Stop lies beyond it.
const AuditTimeout = 90 * time.Second

// maxAuditErrorRunes keeps the client's complaint to a line.
const maxAuditErrorRunes = 200

// Audit implements rule.PlanWorld. The client starts in an empty folder of ours with no tools, no hooks and none of the project's settings.
func (w *world) Audit(prompt string) (string, error) {
	program, err := w.auditProgram()
	if err != nil {
		return "", err
	}
	dir := w.home.Path("auditor")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	id := handoff.NewSession()
	args := []string{
		"-p", "--output-format", "json", "--session-id", id, "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
		"--setting-sources", "user", "--settings", `{"disableAllHooks":true}`, "--permission-mode", "dontAsk",
	}
	if w.config.AuditorModel != "" {
		args = append(args, "--model="+w.config.AuditorModel)
	}
	w.deadline.Reset(AuditTimeout + Deadline)
	defer w.countAudit(id)
	return askAuditor(program, args, dir, prompt, AuditTimeout)
}

// askAuditor runs the client in a folder, for at most a time, and returns its answer to a prompt.
func askAuditor(program string, args []string, dir, prompt string, limit time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = dir, strings.NewReader(prompt), time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"CLAUDECODE", "CLAUDE_PID", claude.ProjectVariable, "CLAUDE_CODE_ENTRYPOINT"}, name) || strings.HasPrefix(name, "CLAUDE_CODE_SESSION_")
	})
	out, err := cmd.Output()
	var result struct {
		Result  string `json:"result"`
		IsError bool   `json:"is_error"`
	}
	switch unreadable := json.Unmarshal(out, &result); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("it took more than %v", limit)
	case result.IsError:
		return "", errors.New(plan.Shorten(result.Result, maxAuditErrorRunes))
	case err != nil:
		return "", fmt.Errorf("claude: %w", err)
	case unreadable != nil:
		return "", errors.New("claude printed no result")
	}
	return result.Result, nil
}

// auditProgram finds the client. A repository's settings can change PATH, so a program in the project will not do.
func (w *world) auditProgram() (string, error) {
	program, err := exec.LookPath("claude")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return "", err
	}
	root, _ := filepath.EvalSymlinks(w.root)
	own, _ := os.UserHomeDir()
	if _, inside := evidence.Within(evidence.Resolve("", root), evidence.Resolve("", program)); inside && w.root != own {
		return "", fmt.Errorf("%s lies in the project, and the hook runs nothing of the project's", program)
	}
	return program, nil
}

// countAudit has the auditor's tokens counted, from its own transcript, as the project's.
func (w *world) countAudit(id string) {
	if dir, err := claude.ConfigDir(); err == nil {
		// If the shipper cannot start now, it finds the session when it next does.
		_ = shipper.Wake(w.home, shipper.Session{ID: id, Transcript: claude.Locate(dir, id), Project: w.project, Dir: w.start, Ended: true})
	}
}
