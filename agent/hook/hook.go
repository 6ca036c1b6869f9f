// Package hook answers one hook event of the coding client. It does the I/O
// around the engine, and sees to it that no fault of ours blocks the agent or
// goes unrecorded.
package hook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/home"
	"stopgate/agent/rule"
)

// Deadline is when the hook gives up. It is a thousand times its usual run, and below the timeout that install registers.
const Deadline = 5 * time.Second

// Run answers the payload on stdin. Whatever happens, its caller must exit 0.
func Run(args []string, stdin io.Reader, stdout io.Writer) {
	// A fatal runtime error would exit 2, which the client reads as a block. Death by a signal it does not.
	debug.SetTraceback("crash")
	c := call{began: time.Now()}
	_, _ = stdout.Write(c.run(args, stdin, Deadline))
	c.leave()
}

// call is one run of the hook.
type call struct {
	began    time.Time
	deadline *time.Timer
	entry    entry
	home     home.Dir
	// ephemeral is set once the machine is known to be short-lived.
	ephemeral atomic.Bool
	// trigger is set once the payload has been read.
	trigger atomic.Pointer[evidence.Trigger]
	// decided is taken by whichever comes first, the decision or the deadline, so that only one is recorded.
	decided atomic.Bool
	// excuse is the output of a call that was given up.
	givingUp sync.Once
	excuse   []byte
}

func (c *call) run(args []string, stdin io.Reader, deadline time.Duration) []byte {
	var usageErr, homeErr error
	c.entry, usageErr = parseArgs(args)
	if c.home, homeErr = c.entry.findHome(); homeErr != nil {
		return claude.Answer{Message: notChecked(homeErr)}.Encode("")
	}
	c.deadline = time.NewTimer(deadline)
	done := make(chan []byte, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- c.giveUp(&rule.Fault{Code: event.FaultPanic, Err: fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())})
			}
		}()
		growStack()
		done <- c.answer(stdin, usageErr)
	}()
	select {
	case out := <-done:
		return out
	case <-c.deadline.C:
		if !c.decided.CompareAndSwap(false, true) {
			return <-done
		}
		return c.giveUp(&rule.Fault{Code: event.FaultDeadline, Err: fmt.Errorf("no verdict within %v", time.Since(c.began).Round(time.Second))})
	}
}

// growStack has the runtime enlarge the stack once, while it is empty. Doubling it
// again and again, deep in a parser, costs a twentieth of a call.
//
//go:noinline
func growStack() {
	// The frame is reserved whichever way the branch goes, and its pages stay untouched.
	if len(os.Args) == 0 {
		var frame [48 << 10]byte
		runtime.KeepAlive(&frame)
	}
}

func (c *call) answer(stdin io.Reader, usageErr error) []byte {
	trigger, err := claude.ReadPayload(stdin)
	if c.entry.trial != "" {
		trigger.Session = "trial-" + trigger.Session // Its state is removed afterwards, so it must be nobody's.
	}
	c.trigger.Store(&trigger)
	switch {
	case errors.Is(err, claude.ErrUnknownEvent):
		return c.giveUp(&rule.Fault{Code: event.FaultEvent, Err: err})
	case err != nil:
		return c.giveUp(&rule.Fault{Code: event.FaultPayload, Err: err})
	case usageErr != nil:
		return c.giveUp(&rule.Fault{Code: event.FaultUsage, Err: usageErr})
	}
	answer, err := c.judge(trigger)
	if err != nil {
		return c.giveUp(rule.AsFault(err, event.FaultState))
	}
	return answer.Encode(trigger.Event)
}
