package worktree

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// gitTimeout is far above the 40 ms that listing 20,000 files takes, and well below the hook's deadline.
const gitTimeout = 2 * time.Second

// git runs a git command that only reads, and returns its output. A repository
// can name programs for git to run, in its config or through the environment
// that its settings give the hook, so both are shut out.
func git(root string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, gitProgram(), slices.Concat([]string{"-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit", "--no-optional-locks", "-C", root}, args)...)
	// Git must take the repository at root or none, since that is the one whose settings have been looked at.
	cmd.Env = []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(root), "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(strings.ToUpper(variable), "="); name == "HOME" || name == "USERPROFILE" || name == "SYSTEMROOT" {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.WaitDelay = gitTimeout
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("git %s: %w", args[0], err)
	}
	return out, nil
}

// gitProgram prefers git's usual places to PATH, which a repository's settings can change.
func gitProgram() string {
	for _, path := range [...]string{"/opt/homebrew/bin/git", "/usr/local/bin/git", "/usr/bin/git", `C:\Program Files\Git\cmd\git.exe`} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return "git"
}
