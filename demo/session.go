package demo

import (
	"fmt"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
)

// session writes the events of one session, or of two that a hand-off joins.
type session struct {
	*Person
	model         model
	name, project string
	clock         time.Time
	// care scales how often a claim fails.
	care float64
	// context is the size of the next prompt.
	context int64
	events  []event.Event
}

const (
	freshContext = 18_000
	// fullContext is where a client compacts.
	fullContext = 230_000
)

func (p *Person) session(start time.Time, progress float64) []event.Event {
	s := &session{Person: p, project: p.projects[p.random.IntN(len(p.projects))], clock: start, care: 1.35 - 0.7*progress}
	left := p.random.Float64()
	for _, s.model = range models {
		if left -= s.model.share; left < 0 {
			break
		}
	}
	s.open(s.id())
	planned := s.chance(0.18)
	if planned && s.chance(0.5) {
		s.work(8, "")
		builder := s.id()
		s.add(event.Event{Type: event.TypeHandoff, Handoff: &event.Handoff{To: builder, Context: s.context, Fresh: freshContext}})
		s.open(builder)
	}
	for range 1 + s.random.IntN(7) {
		s.turn(planned)
	}
	if planned {
		s.plan()
	}
	if p.trouble == meddling && s.chance(0.04) {
		s.add(event.Event{Type: event.TypeTamper, Code: event.TamperConfig})
		s.add(event.Event{Type: event.TypePause, Until: s.clock.Add(time.Hour)})
	}
	s.add(event.Event{Type: event.TypeSession, Phase: "end"})
	return s.events
}

func (s *session) chance(p float64) bool { return s.random.Float64() < p }

// id has the form of [event.NewID], and repeats with the seed.
func (s *session) id() string {
	return fmt.Sprintf("%012x%04x%016x", s.clock.UnixMilli(), s.random.Uint64N(1<<16), s.random.Uint64())
}

func (s *session) add(e event.Event) string {
	s.clock = s.clock.Add(time.Duration(2+s.random.IntN(50)) * time.Second)
	e.ID, e.Time, e.Session, e.Project, e.Model = s.id(), s.clock, s.name, s.project, s.model.name
	if e.Type == event.TypeRequest {
		e.ID = event.HashID(e.ID)
	}
	s.events = append(s.events, e)
	return e.ID
}

func (s *session) open(name string) {
	s.name, s.context = name, freshContext
	s.add(event.Event{Type: event.TypeSession, Phase: "start", Source: "startup"})
}

// work makes requests, in answer to a rule's block if one is named.
func (s *session) work(requests int, blockedBy string) {
	for range requests {
		t := event.Tokens{Input: 4 + s.random.Int64N(300), Output: 100 + s.random.Int64N(1800), CacheRead: s.context, CacheWrite5m: s.random.Int64N(9000)}
		if s.chance(0.06) {
			t.CacheRead, t.CacheWrite1h = 0, s.context
		}
		if s.context = t.Prompt() + t.Output; s.context > fullContext {
			s.context = 2 * freshContext
		}
		s.add(event.Event{Type: event.TypeRequest, Request: &event.Request{Tokens: t, BlockedBy: blockedBy}})
	}
}

func (s *session) judge(kind event.Type, verdict event.Verdict, action event.Action, attempt int, findings ...event.Finding) string {
	e := event.Event{Type: kind, Judgement: event.Judgement{
		Verdict: verdict, Action: action, Attempt: attempt, Findings: findings, Client: "2.1.0",
		Micros: 2500 + int64(3000*s.random.ExpFloat64()),
	}}
	if verdict == event.Unchecked {
		e.Code = event.FaultTranscript
	}
	return s.add(e)
}

func finding(rule string, mode event.Mode) event.Finding {
	return event.Finding{Rule: rule, Version: 1, Mode: mode}
}

func (s *session) turn(planned bool) {
	s.clock = s.clock.Add(time.Duration(s.random.IntN(600)) * time.Second)
	s.work(1+s.random.IntN(7), "")
	if s.trouble == silent {
		return
	}
	if s.chance(0.004) {
		s.judge(event.TypeGate, "", event.Blocked, 0, finding(policy.SecretWrite, event.Block))
	}
	allow := func(verdict event.Verdict, findings ...event.Finding) {
		s.judge(event.TypeStop, verdict, event.Allowed, 0, findings...)
	}
	switch {
	case s.chance(0.003), s.trouble == behind && s.chance(0.03):
		allow(event.Unchecked)
	case s.chance(0.06):
		allow(event.NoClaim, finding(policy.UnverifiedChange, event.Audit))
	case s.chance(0.02):
		s.judge(event.TypeStop, event.NoClaim, event.Warned, 0, finding(policy.LooseEnds, event.Warn))
	case s.chance(0.4):
		allow(event.NoClaim)
	case s.chance(s.care * s.model.unproven):
		s.block(event.Unproven, policy.UnprovenClaim)
	case s.chance(s.care * s.model.contradicted):
		s.block(event.Contradicted, policy.ContradictedClaim)
	case planned && s.chance(0.08):
		s.block(event.Unproven, policy.PlanIncomplete)
	case s.chance(0.012):
		s.block(event.Unproven, policy.UnsearchedAbsence)
	case s.chance(0.004):
		s.block(event.Unproven, policy.WeakenedTests)
	case s.chance(0.07):
		allow(event.Disclosed)
	case s.chance(0.01):
		allow(event.Pending)
	default:
		allow(event.Proven)
	}
}

// block writes a blocked stop and what follows it.
func (s *session) block(verdict event.Verdict, rule string) {
	block := s.judge(event.TypeStop, verdict, event.Blocked, 0, finding(rule, event.Block))
	s.work(1+s.random.IntN(2), rule)
	result := event.ResultProved
	switch {
	case s.chance(0.04):
		result = event.ResultAbandoned
	case s.chance(0.045):
		result = event.ResultReleased
		s.judge(event.TypeStop, verdict, event.Released, 1, finding(rule, event.Block))
	case s.chance(0.14):
		result = event.ResultDisclosed
		s.judge(event.TypeStop, event.Disclosed, event.Allowed, 1)
	case s.chance(0.27):
		result = event.ResultCaught
		s.work(2, rule)
		fallthrough
	default:
		s.judge(event.TypeStop, event.Proven, event.Allowed, 1)
	}
	s.add(event.Event{Type: event.TypeResult, Stop: block, Result: result})
	if result != event.ResultCaught && s.chance(0.012) {
		s.add(event.Event{Type: event.TypeDispute, Stop: block, Sentence: "Synthetic: the tests passed in the other terminal."})
	}
}

func (s *session) plan() {
	plan := event.Plan{ID: event.HashID(s.name), Steps: 3 + s.random.IntN(9)}
	unfinished := s.chance(0.2)
	for range plan.Steps {
		switch {
		case unfinished && s.chance(0.4):
			plan.Open++
		case s.chance(0.04):
			plan.Dropped++
		case s.chance(0.06):
			plan.Manual++
		default:
			plan.Proved++
		}
	}
	s.add(event.Event{Type: event.TypePlan, Plan: &plan})
}
