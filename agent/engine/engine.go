// Package engine runs the rules on one event and decides what follows: modes,
// the block budget, what is said and what is recorded. It does no I/O, so the
// hook and a replay reach the same decision from the same input.
package engine

import (
	"cmp"
	"slices"
	"strings"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/journal"
	"stopgate/agent/rule"
)

// Decision is what to do about an event.
type Decision struct {
	Answer claude.Answer
	// Records are for the journal. The caller adds the session and the project.
	Records []journal.Record
	// Faults kept rules from running. The event went through as far as those rules go.
	Faults []*rule.Fault
}

// finding is a rule's finding with the mode that applies to it.
type finding struct {
	rule.Finding
	wire event.Finding
}

// line returns the finding as it is told to the agent, or to the developer.
func (f finding) line(developer bool) string {
	text := f.Text
	if developer && f.Summary != "" {
		text = f.Summary
	}
	return "stopgate[" + f.wire.Rule + "]: " + text
}

// run is one event on its way to a decision.
type run struct {
	in       *rule.Input
	state    *State
	findings []finding
	Decision
}

// Decide judges an event, and updates the session's state.
func Decide(in *rule.Input, state *State) Decision {
	in.Memory = &state.Memory
	r := run{in: in, state: state}
	switch in.Event {
	case evidence.SessionStart:
		r.session("start")
	case evidence.SessionEnd:
		r.closeSession()
		r.session("end")
	}
	r.observe()
	r.applyRules()
	if in.Event == evidence.Stop {
		r.stop()
	} else if len(r.findings) > 0 {
		r.Records = append(r.Records, r.judged(event.TypeGate, r.speak(true)))
	}
	for i := range r.Records {
		redact(&r.Records[i].Detail)
	}
	return r.Decision
}

func (r *run) observe() {
	on := func(name string) bool { return r.in.Policy.Mode(name) != event.Off }
	for _, each := range rule.Observers() {
		if !each.On.Matches(&r.in.Trigger) || each.For != nil && !slices.ContainsFunc(each.For, on) {
			continue
		}
		remark, err := each.Run(r.in)
		if err != nil {
			r.fail(err)
		}
		r.Answer.Brief(remark.Context)
		r.Answer.Tell(remark.Message)
		for _, e := range remark.Events {
			e.ID, e.Time = cmp.Or(e.ID, event.NewID(r.in.Now)), cmp.Or(e.Time, r.in.Now)
			r.Records = append(r.Records, journal.Record{Event: e})
		}
	}
}

func (r *run) applyRules() {
	for _, each := range rule.All() {
		mode := r.in.Policy.Mode(each.Name)
		if mode == event.Off || !each.On.Matches(&r.in.Trigger) {
			continue
		}
		findings, err := each.Run(r.in)
		if err != nil {
			r.fail(err)
			continue
		}
		for _, found := range findings {
			f := finding{found, event.Finding{Rule: each.Name, Version: each.Version, Mode: mode}}
			if f.Note && mode == event.Block {
				f.wire.Mode = event.Warn
			}
			r.findings = append(r.findings, f)
		}
	}
}

func (r *run) fail(err error) event.Code {
	fault := rule.AsFault(err, event.FaultTranscript)
	if !slices.ContainsFunc(r.Faults, func(known *rule.Fault) bool { return known.Code == fault.Code }) {
		r.Faults = append(r.Faults, fault)
	}
	return fault.Code
}

// speak puts the findings into the answer, and returns the action that they amount to.
func (r *run) speak(mayBlock bool) event.Action {
	var reasons, messages []string
	action, ask := event.Allowed, true
	for _, f := range r.findings {
		switch {
		case f.wire.Mode == event.Block && mayBlock:
			reasons, action, ask = append(reasons, f.line(false)), event.Blocked, ask && f.Ask
		case f.wire.Mode == event.Block:
			messages, action = append(messages, f.line(true)+releasedNote), event.Released
		case f.wire.Mode == event.Warn:
			if messages = append(messages, f.line(true)); action == event.Allowed {
				action = event.Warned
			}
		}
	}
	r.Answer.Reason, r.Answer.Ask = strings.Join(reasons, "\n\n"), ask && len(reasons) > 0
	r.Answer.Tell(strings.Join(messages, "\n"))
	return action
}

const releasedNote = ". Released: the agent was sent back as often as one turn allows, so check this yourself."

// judged returns the record of an event on which the rules ran.
func (r *run) judged(kind event.Type, action event.Action) journal.Record {
	record := r.record(kind)
	record.Action, record.Policy = action, r.in.Policy.Version
	var lines []string
	for _, f := range r.findings {
		if !slices.Contains(record.Findings, f.wire) {
			record.Findings = append(record.Findings, f.wire)
		}
		if lines = append(lines, f.line(false)); record.Detail.Claim == "" && record.Detail.Command == "" {
			record.Detail.Claim, record.Detail.Command = f.Claim, f.Command
		}
	}
	record.Detail.Reason = strings.Join(lines, "\n")
	return record
}

func (r *run) record(kind event.Type) journal.Record {
	return journal.Record{Event: event.Event{ID: event.NewID(r.in.Now), Type: kind, Time: r.in.Now}}
}

func (r *run) session(phase string) {
	record := r.record(event.TypeSession)
	record.Phase, record.Source = phase, event.Word(r.in.Source)
	r.Records = append(r.Records, record)
}
