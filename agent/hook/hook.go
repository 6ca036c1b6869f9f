// Package hook answers one hook event of the coding client. It does the I/O
// around the engine, and sees to it that no fault of ours blocks the agent or
// goes unrecorded.
package hook

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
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
}

// call is one run of the hook.
type call struct {
	began    time.Time
	deadline *time.Timer
	home     home.Dir
	// trigger is set once the payload has been read.
	trigger atomic.Pointer[evidence.Trigger]
	// decided is taken by whichever comes first, the decision or the deadline, so that only one is recorded.
	decided atomic.Bool
}

func (c *call) run(args []string, stdin io.Reader, deadline time.Duration) []byte {
	pinned, usageErr := parseArgs(args)
	var homeErr error
	if c.home, homeErr = home.Find(pinned); homeErr != nil {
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

func (c *call) answer(stdin io.Reader, usageErr error) []byte {
	trigger, err := claude.ReadPayload(stdin)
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

// parseArgs returns the pinned state directory, even beside an error. The flag package is not used: it prints.
func parseArgs(args []string) (pinned string, err error) {
	for i := 0; i < len(args); i++ {
		if value, ok := strings.CutPrefix(args[i], "--home="); ok {
			pinned = value
		} else if args[i] == "--home" && i+1 < len(args) {
			i++
			pinned = args[i]
		} else if err == nil {
			err = fmt.Errorf("the hook does not take %q (stopgate install repairs its entry)", args[i])
		}
	}
	return pinned, err
}
