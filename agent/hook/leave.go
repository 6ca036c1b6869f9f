package hook

import (
	"os"
	"time"

	"stopgate/agent/evidence"
	"stopgate/agent/session"
	"stopgate/agent/shipper"
)

// flushWait ends within the timeout that install registers for SessionEnd.
const flushWait = 10 * time.Second

// leave does what is left once the client has its answer.
func (c *call) leave() {
	trigger := c.trigger.Load()
	switch {
	case trigger == nil:
	case c.entry.trial != "":
		_ = os.RemoveAll(session.Dir(c.home, trigger.Session)) // Otherwise the daily sweep takes it.
	case c.ephemeral.Load() && trigger.Event == evidence.SessionEnd && trigger.Source != "clear" && trigger.Source != "resume":
		// The client is exiting, and the container may go with it, shipper and all.
		shipper.FlushApart(c.home, flushWait)
	}
}
