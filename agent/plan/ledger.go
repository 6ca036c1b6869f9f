package plan

import (
	"slices"
	"time"

	"stopgate/agent/check"
	"stopgate/agent/evidence"
)

const (
	// maxTracks is how many plans a session keeps in flight. The one left longest makes room.
	maxTracks = 8
	// maxInHand is how many of the last edited files are remembered, and maxTurnEdits how many of one turn's.
	maxInHand    = 12
	maxTurnEdits = 200
	// maxTodos is more than an agent's to-do list holds.
	maxTodos = 100
)

// Source is what a ledger asks of the machine.
type Source interface {
	// IsPlanFile reports whether a file written at a resolved path is a plan.
	IsPlanFile(path string) bool
	// ReadPlan returns a file's text as it is now, or "".
	ReadPlan(path string) string
}

// Ledger is a session's history folded into what its plans need. It can always
// be rebuilt, and is kept so that each entry is read once.
type Ledger struct {
	// Tracks holds the plans in flight. The last is the one at hand.
	Tracks []*Track
	// Last is the offset of the last entry taken in, and Clock counts the facts.
	Last  int64
	Clock int
	// CodeEdit is the clock at the last change to code.
	CodeEdit int
	// InHand lists the files last edited, newest last, and TurnEdits those of the turn at hand.
	InHand    []string
	TurnEdits []string
	// Check is the last check that ran.
	Check Run
	// PlanFile is where plan mode last said that its plan goes, and Planning that no approval or code edit has followed.
	PlanFile string
	Planning bool
	// Seeking says that the user asked for "the plan" without naming it, so that the plans which the agent reads in this turn may be meant.
	Seeking bool

	log    *evidence.Log
	source Source
	// reply is the agent's last word, while nothing has followed it.
	reply   *evidence.Entry
	waiting bool
	// size is how many bytes the ledger was decoded from.
	size int
}

// Run is how a command last ended.
type Run struct {
	Command string
	Outcome check.Outcome
	// At is the ledger's clock.
	At int
	// Task names the background work whose report will give the outcome.
	Task string
}

// Current returns the plan at hand, or nil.
func (l *Ledger) Current() *Track {
	if l == nil || len(l.Tracks) == 0 {
		return nil
	}
	return l.Tracks[len(l.Tracks)-1]
}

// Dormant reports whether no plan is being made, looked for or worked on.
func (l *Ledger) Dormant() bool {
	return !l.Planning && !l.Seeking && !slices.ContainsFunc(l.Tracks, func(t *Track) bool { return t.Standing <= tentative })
}

// LastCheck words how the last check stands.
func (l *Ledger) LastCheck() string {
	if l.Check.Command == "" {
		return "none has run"
	}
	return quoted(l.Check.Command) + " " + ending(l.Check, true, l.CodeEdit)
}

// FirstArrival returns the offset of the oldest entry at or after an offset that brings a plan. It reads only landmarks.
func FirstArrival(log *evidence.Log, source Source, from int64) (offset int64, found bool) {
	l := Ledger{log: log, source: source}
	for e := range log.Landmarks() {
		if e.Offset < from {
			break
		}
		if e.Kind == evidence.PlanMode || l.arrival(e) != nil || e.Kind == evidence.Prompt && asksForThePlan(e.Call().Text) {
			offset, found = e.Offset, true
		}
	}
	return offset, found
}

// Update takes in what the history has gained. A ledger that is new, or whose
// last entry has been rewound, starts with the turn that holds the offset first.
func (l *Ledger) Update(log *evidence.Log, source Source, first int64) {
	var fresh []*evidence.Entry
	resumed := false
	for e := range log.Entries() {
		if resumed = l.Clock > 0 && !e.Helper && e.Offset == l.Last; resumed {
			if e.Kind == evidence.Reply {
				l.reply = e
			}
			break
		}
		if fresh = append(fresh, e); !e.Helper && e.Turn && e.Offset <= first {
			break
		}
	}
	if !resumed {
		*l = Ledger{}
	}
	l.log, l.source, l.waiting = log, source, false
	for _, t := range l.Tracks {
		t.ledger = l
	}
	for _, e := range slices.Backward(fresh) {
		l.take(e)
		e.Forget()
	}
}

// Settled reports whether the ledger may be kept: it has taken in no call whose result is still to come.
func (l *Ledger) Settled() bool { return !l.waiting }

func (l *Ledger) take(e *evidence.Entry) {
	if l.Clock++; !e.Helper {
		l.Last = e.Offset
	}
	if e.Turn && e.Kind != evidence.Report {
		l.TurnEdits, l.waiting = nil, false
	}
	l.waiting = l.waiting || !e.Answered
	t := l.Current()
	switch e.Kind {
	case evidence.Prompt:
		l.prompt(e)
	case evidence.PlanMode:
		l.PlanFile, l.Planning = e.Call().Path, true
	case evidence.PlanExit:
		l.Planning = !e.Succeeded()
		l.admit(l.arrival(e), e)
	case evidence.FileRead:
		l.readBack(e)
	case evidence.FileWrite, evidence.FileEdit, evidence.Command, evidence.Tool, evidence.Delegation:
		l.act(e)
	default:
		if t != nil {
			t.note(e)
		}
	}
	if !e.Helper && e.Kind != evidence.Compaction && e.Kind != evidence.PlanMode {
		if l.reply = nil; e.Kind == evidence.Reply {
			l.reply = e
		}
	}
}

// act takes in a call that may change files or check them.
func (l *Ledger) act(e *evidence.Entry) {
	if e.Kind == evidence.FileWrite || e.Kind == evidence.Command {
		l.admit(l.arrival(e), e)
	}
	// clocks says when each simple command of a line ran, so that a proof can be told from the edits around it.
	clocks := map[string]int{}
	for _, f := range l.log.FactsOf(e) {
		l.Clock++
		clocks[f.Step.Text] = l.Clock
		if f.Role == evidence.Edit && f.Verdict.Outcome != check.Empty && (f.Verdict.Outcome != check.Failed || f.Step.Tool == "") {
			l.edit(f)
		} else if f.Role == evidence.Check {
			l.Check = Run{Command: shownCommand(f), Outcome: f.Verdict.Outcome, At: l.Clock}
		}
		if t := l.Current(); t != nil {
			t.weigh(f)
		}
	}
	if t := l.Current(); t != nil && e.Kind == evidence.Command && e.Result().Refused {
		t.refused(e)
	} else if t != nil && e.Kind == evidence.Command {
		t.prove(e, clocks)
	}
}

func (l *Ledger) edit(f *evidence.Fact) {
	if t := l.trackAt(f.Path); t != nil {
		t.revise(f)
		return
	}
	if f.Class >= evidence.Config {
		l.CodeEdit, l.Planning = l.Clock, false
	}
	if _, outside := l.log.Classify(f.Path); f.Path != "" {
		if !outside {
			l.InHand = pushRecent(l.InHand, f.Path, maxInHand)
		}
		l.TurnEdits = pushRecent(l.TurnEdits, f.Path, maxTurnEdits)
		l.follow(f.Path)
	}
	if t := l.Current(); t != nil {
		t.edit(f)
	}
}

// follow turns to another plan when the agent edits a file that only that plan names.
func (l *Ledger) follow(file string) {
	current := l.Current()
	if len(l.Tracks) < 2 || current.names(file) || current.Started && !current.Finished && current.Standing == inForce {
		return
	}
	for _, t := range slices.Backward(l.Tracks) {
		if !t.Finished && t.Standing <= tentative && t.names(file) {
			l.turnTo(t)
			return
		}
	}
}

func (l *Ledger) turnTo(t *Track) {
	l.Tracks = pushRecent(l.Tracks, t, maxTracks)
}

func (l *Ledger) trackAt(path string) *Track {
	for _, t := range slices.Backward(l.Tracks) {
		if path != "" && t.Path == path {
			return t
		}
	}
	return nil
}

// pushRecent moves or adds a value to the end of a list, and keeps the last few.
func pushRecent[T comparable](list []T, value T, most int) []T {
	list = append(slices.DeleteFunc(list, func(known T) bool { return known == value }), value)
	return list[max(0, len(list)-most):]
}

// Span is a stretch of time in Unix milliseconds, by the transcript's clock. The zero value is empty.
type Span struct {
	From int64
	To   int64
}

func (s *Span) cover(e *evidence.Entry) {
	if s.From == 0 {
		s.From = e.Time.UnixMilli()
	}
	s.To = max(s.To, e.Time.UnixMilli(), e.Ended.UnixMilli())
}

// Holds reports whether a time lies in the span.
func (s Span) Holds(t time.Time) bool { return s.From <= t.UnixMilli() && t.UnixMilli() <= s.To }
