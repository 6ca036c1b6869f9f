package shipper

import (
	"context"
	"os"
	"os/exec"
	"time"

	"stopgate/agent/home"
)

// FlushApart runs "flush" in a process with none of the caller's environment, and waits for it up to a limit.
// A failure loses nothing that the machine still holds, and the flush leaves its cause for status.
func FlushApart(dir home.Dir, limit time.Duration) {
	self, err := os.Executable()
	if err != nil {
		showFault(dir, err)
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	flush := exec.CommandContext(ctx, self, "flush", "--home", string(dir))
	flush.Dir, flush.Env = string(dir), environment()
	_ = flush.Run()
}
