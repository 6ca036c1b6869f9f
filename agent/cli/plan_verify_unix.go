//go:build unix

package cli

import (
	"os/exec"
	"syscall"
)

// endWithChildren makes a command's cancellation end whatever it has started too.
func endWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
