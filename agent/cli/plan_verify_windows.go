package cli

import (
	"os/exec"
	"strconv"
)

// endWithChildren makes a command's cancellation end whatever it has started too.
func endWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
}
