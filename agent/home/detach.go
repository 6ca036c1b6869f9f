package home

import (
	"fmt"
	"os"
	"os/exec"
)

// Detach starts this program again with the given arguments and environment,
// in a session of its own and with no streams, so that it outlives the client
// and does not delay it.
func Detach(dir Dir, env []string, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	child := exec.Command(self, args...) //nolint:noctx // The child is meant to outlive its parent.
	child.Dir, child.SysProcAttr = string(dir), detached()
	child.Env = append([]string{}, env...) // A nil Env would inherit the hook's, API key and all.
	if err := child.Start(); err != nil {
		return fmt.Errorf("start %s: %w", self, err)
	}
	return child.Process.Release()
}

// Separate makes a command run in a session of its own, so that it outlives the shell that started this program.
func Separate(command *exec.Cmd) { command.SysProcAttr = detached() }
