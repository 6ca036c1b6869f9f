package hook

import (
	"errors"
	"os"
	"sync"

	"stopgate/agent/claim"
	"stopgate/agent/claude"
	"stopgate/agent/engine"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
	"stopgate/agent/rule"
	"stopgate/agent/session"
)

// judge decides a sound event and records it. With an error nothing has been recorded.
func (c *call) judge(trigger evidence.Trigger) (claude.Answer, error) {
	var readReply func() claim.Reply
	if trigger.Event == evidence.Stop {
		readReply = ahead(func() claim.Reply { return claim.Read(trigger.Text) })
	}
	w := c.newWorld(trigger)
	defer w.close()
	if trigger.Event == evidence.SessionStart && trigger.Source != "compact" {
		w.installed = ahead(w.installed)
	}
	ceiling, standAside := c.entry.pluginCeiling(w.start)
	if standAside {
		return claude.Answer{}, nil
	}

	var (
		state  engine.State
		faults []*rule.Fault
	)
	note := func(code event.Code, err error) {
		if err != nil {
			faults = append(faults, &rule.Fault{Code: code, Err: err})
		}
	}
	file, err := session.Open(c.home, trigger.Session, &state)
	if file == nil {
		// The auditor keeps the lock for long, and it may be at work on this very stop.
		_, _ = session.Peek(c.home, trigger.Session, &state)
		if _, twin := arrive(state.Arrivals, trigger, c.entry.name, c.began); twin {
			err = nil
		}
		return claude.Answer{}, err
	}
	defer file.Close()
	if note(event.FaultState, err); err != nil {
		state = engine.State{}
	}
	arrivals, twin := arrive(state.Arrivals, trigger, c.entry.name, c.began)
	// A stop is noted at once, so that one that ends in a fault counts once too.
	if twin || trigger.Event == evidence.Stop {
		if err := noteArrivals(file, &state, arrivals); err != nil || twin {
			return claude.Answer{}, err
		}
	}
	note(event.FaultState, w.enrolmentErr)

	user, userErr := policy.LoadUser(c.home)
	repo, repoErr := policy.LoadRepo(w.root)
	note(event.FaultConfig, errors.Join(userErr, repoErr))
	if policy.Stricter(user.Ceiling, ceiling) {
		user.Ceiling = ceiling
	}
	in := rule.Input{Trigger: trigger, Now: c.began.UTC(), Config: user, OpenLog: w.openLog, ReadReply: readReply, World: w}
	in.Policy = state.Pin(policy.Local(user, repo), repo.Layout, in.Now).Under(w.enrolment.Team, w.project, in.Now)
	w.layout, w.config = state.Layout, user
	in.Calls = evidence.NewLog(nil, w.layout, w.root, w.tree)
	if !session.PausedUntil(c.home, in.Now).IsZero() {
		in.Policy.Modes = policy.Modes{}
	}

	state.Lost = c.lostStops(trigger)
	decision, err := w.decide(&in, &state)
	if err != nil {
		return claude.Answer{}, err
	}
	if !c.decided.CompareAndSwap(false, true) {
		select {} // The deadline has answered, and the process is about to exit.
	}
	// A block that cannot be counted might never end, and one that is not recorded cannot be explained.
	if err := file.Save(&state); err != nil {
		return claude.Answer{}, err
	}
	answer := decision.Answer
	records := c.report(&answer, decision.Records, append(faults, decision.Faults...))
	// An event that came to nothing may as well be judged twice, so an allowed tool call writes nothing.
	if file.Changed() || len(records) > 0 || answer != (claude.Answer{}) {
		if err := noteArrivals(file, &state, arrivals); err != nil {
			return claude.Answer{}, err
		}
	}
	if err := w.record(records); err != nil {
		return claude.Answer{}, err
	}
	if trigger.Event == evidence.SessionStart {
		_ = session.Sweep(c.home, in.Now) // It is tried again tomorrow.
	}
	return answer, nil
}

// ahead starts work on another core while this one opens files, and returns a function that waits for its result.
func ahead[T any](work func() T) func() T {
	read := sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }() // The next caller gets the same panic.
		growStack()
		read()
	}()
	return read
}

// decide runs the engine, unless the gate is paused or off.
func (w *world) decide(in *rule.Input, state *engine.State) (engine.Decision, error) {
	defer func() {
		// The stop's own record accounts for a turn that was not read, which would later be taken for one that had no stop.
		if in.Event == evidence.Stop && w.transcript == nil {
			if info, err := os.Stat(in.Transcript); err == nil {
				state.Judged = info.Size()
			}
		}
	}()
	if in.Event == evidence.Stop && in.Policy.AllOff() {
		return engine.Decision{Records: []journal.Record{unchecked(event.FaultPaused)}}, nil
	}
	if in.Event == evidence.Stop {
		w.reply = in.Reply
	}
	decision := engine.Decide(in, state)
	if w.transcript != nil && w.transcript.Err() != nil {
		return decision, &rule.Fault{Code: event.FaultTranscript, Err: w.transcript.Err()}
	}
	return decision, nil
}
