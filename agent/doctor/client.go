package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

const (
	// oldestClient is the first version that passes a hook its "args".
	oldestClient = "2.1.139"
	// clientTimeout covers a cold start of the client on a busy machine.
	clientTimeout = 20 * time.Second
)

func (e *exam) checkClient(ctx context.Context) {
	const name = "client"
	ctx, cancel := context.WithTimeout(ctx, clientTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "claude", "--version")
	command.WaitDelay = time.Second
	out, err := command.Output()
	version, oldest := parseVersion(string(out)), parseVersion(oldestClient)
	byHand := "Check that the Claude Code you use is " + oldestClient + " or later."
	switch {
	case errors.Is(err, exec.ErrNotFound):
		e.add(name, Warning, byHand, "claude is not on your PATH, so its version is unknown")
	case err != nil:
		e.add(name, Warning, byHand, "claude --version failed: %v", err)
	case version == nil:
		e.add(name, Warning, byHand, "claude --version printed %.60q", out)
	case slices.Compare(version, oldest) < 0:
		e.add(name, Failed, "Run claude update.", "Claude Code %d.%d.%d cannot start the hook, which needs %s", version[0], version[1], version[2], oldestClient)
	default:
		e.pass(name, "Claude Code %d.%d.%d", version[0], version[1], version[2])
	}
}

// parseVersion returns the three numbers that a text starts with, or nil.
func parseVersion(text string) []int {
	v := make([]int, 3)
	if _, err := fmt.Sscanf(text, "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return nil
	}
	return v
}
