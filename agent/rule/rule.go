// Package rule holds the rules: named, versioned functions from an [Input] to
// findings. A rule does no I/O of its own and knows nothing of budgets or
// output, which are the engine's.
package rule

import (
	"errors"
	"slices"

	"stopgate/agent/event"
	"stopgate/agent/evidence"
)

// Rule is one rule. policy.Rules says when it fires and what its default mode is.
type Rule struct {
	Name string
	// Version rises whenever the rule would judge the same input differently.
	Version int
	On      When
	// Run returns nothing when all is well. With an error the event goes through unchecked.
	Run func(*Input) ([]Finding, error)
}

// When says at which events something runs. The hook is registered for no others.
type When struct {
	Events []evidence.Event
	// Tools narrows the tool events among them to these kinds of call.
	Tools []evidence.Kind
}

// Matches reports whether a trigger is one of the events.
func (w When) Matches(t *evidence.Trigger) bool {
	toolEvent := t.Event == evidence.PreToolUse || t.Event == evidence.PostToolUse
	return slices.Contains(w.Events, t.Event) && (!toolEvent || t.Entry != nil && slices.Contains(w.Tools, t.Entry.Kind))
}

// Observer runs before the rules. It judges nothing: it updates the session's
// memory, keeps the agent informed, or reports to the team.
type Observer struct {
	// For names the rules that it serves. It runs only while one of them is on, or always if it names none.
	For []string
	On  When
	Run func(*Input) (Remark, error)
}

// Remark is what an observer has to say.
type Remark struct {
	// Context is for the agent, and Message for the developer.
	Context, Message string
	// Events are recorded and shipped. The engine gives them an id and a time where they have none.
	Events []event.Event
}

// Finding is one thing that a rule objects to.
type Finding struct {
	// Text says what was seen and what to do. It is written to the agent.
	Text string
	// Summary says the same in one line for the developer. Empty means that Text will do.
	Summary string
	// Claim and Command are the sentence judged and the command asked for, kept for the local log.
	Claim, Command string
	// Note marks a finding that is told to the developer and never blocks.
	Note bool
	// Ask puts a tool call to the developer instead of refusing it.
	Ask bool
	// Remaining counts what is left to do. While it falls, the rule may block beyond the usual budget.
	Remaining int
}

// All returns every rule, in the order in which their findings are told.
func All() []Rule { return slices.Concat(claimRules[:], planRules[:], guardRules[:]) }

// Observers returns every observer, in the order in which they run.
func Observers() []Observer { return slices.Concat(planObservers[:], guardObservers[:]) }

// Fault is an error with the code under which it is reported.
type Fault struct {
	Code event.Code
	Err  error
}

func (f *Fault) Error() string { return f.Err.Error() }

func (f *Fault) Unwrap() error { return f.Err }

// AsFault returns the fault in err, or else err under the given code.
func AsFault(err error, code event.Code) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	return &Fault{code, err}
}
