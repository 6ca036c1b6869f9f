package rule

import (
	"slices"

	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/plan"
	"stopgate/agent/policy"
)

var planRules = [...]Rule{
	{Name: policy.PlanIncomplete, Version: 1, On: atStop, Run: planIncomplete},
	{Name: policy.PlanDrift, Version: 1, On: atStop, Run: planDrift},
	{Name: policy.PlanChecklist, Version: 1, On: atStop, Run: planChecklist},
	{Name: policy.LooseEnds, Version: 1, On: atStop, Run: looseEnds},
	{Name: policy.PlanReview, Version: 1, On: afterWrite, Run: planReview},
	{Name: policy.ProgressNote, Version: 1, On: When{Events: afterTool, Tools: []evidence.Kind{evidence.FileWrite, evidence.FileEdit}}, Run: progressNote},
}

var planObservers = [...]Observer{
	{For: followThrough, On: atStop, Run: keepCount},
	{For: followThrough, On: When{Events: afterTool, Tools: []evidence.Kind{evidence.PlanExit}}, Run: explainCounting},
	{For: followThrough, On: When{Events: []evidence.Event{evidence.SessionStart}}, Run: brief},
	{For: followThrough, On: When{Events: []evidence.Event{evidence.StopFailure, evidence.SessionEnd}}, Run: leaveTrail},
	{For: []string{policy.PlanReview}, On: afterWrite, Run: suggestReview},
}

var (
	followThrough = []string{policy.PlanIncomplete, policy.PlanDrift, policy.PlanChecklist}
	afterTool     = []evidence.Event{evidence.PostToolUse}
	afterWrite    = When{Events: afterTool, Tools: []evidence.Kind{evidence.FileWrite}}
)

// PlanMemory is what the rules that follow plans through remember.
type PlanMemory struct {
	// Scanned is the offset in the history before which no plan arrived. Once Found, it is where the first did.
	Scanned int64 `json:"scanned,omitempty"`
	Found   bool  `json:"found,omitempty"`
	// Dormant, unless it is zero, is an offset up to which the user had moved on from every plan.
	Dormant int64 `json:"dormant,omitempty"`
	// Told holds the ids of what has been said once and is not said again.
	Told []string `json:"told,omitempty"`
	// Counted identifies the tally last reported.
	Counted string `json:"counted,omitempty"`
	// Edits counts the edits since the plan's progress was last noted.
	Edits int `json:"edits,omitempty"`
	// Crumb says that the project's memory holds an API error of this session's.
	Crumb bool `json:"crumb,omitempty"`

	// ledger is kept here only in a replay, which has nowhere else.
	ledger *plan.Ledger
}

// PlanWorld is what the rules that follow plans through ask of the machine.
type PlanWorld interface {
	plan.Disk
	// PlanFolders returns the resolved folders that the client's settings name for plans.
	PlanFolders() []string
	// ReadPlan returns a text file's content, or "".
	ReadPlan(path string) string
	// LoadLedger returns the session's ledger as last saved, or an empty one.
	LoadLedger() *plan.Ledger
	SaveLedger(*plan.Ledger)
	// Recall gives a function the project's memory, and keeps what it changes.
	Recall(func(*ProjectMemory)) error
	// Visit gives a function the log of another of the project's sessions, if that can be read.
	Visit(session, transcript string, look func(*evidence.Log))
	// Unsaved counts the work tree's uncommitted files and the commits that its branch is behind. It runs git.
	Unsaved() (files, behind int)
	// Audit puts a prompt to a fresh model that has no tools, and returns its answer.
	Audit(prompt string) (string, error)
}

// planCache is what one event has worked out of the session's plan.
type planCache struct {
	ledger *plan.Ledger
	review *review
}

// planSource is the machine as a ledger sees it. Without a world only the history speaks.
type planSource struct{ world PlanWorld }

func (s planSource) IsPlanFile(path string) bool {
	return plan.IsFile(path, func() []string {
		if s.world == nil {
			return nil
		}
		return s.world.PlanFolders()
	})
}

func (s planSource) ReadPlan(path string) string {
	if s.world == nil {
		return ""
	}
	return s.world.ReadPlan(path)
}

// IsPlanFile reports whether a file written at a resolved path is a plan.
func (in *Input) IsPlanFile(path string) bool { return planSource{in.World}.IsPlanFile(path) }

// Plan returns the plan at hand: the last that the session wrote, had approved or was pointed at. Without one it is nil.
func (in *Input) Plan() (*plan.Track, error) {
	if in.plans.ledger != nil {
		return in.plans.ledger.Current(), nil
	}
	log, err := in.Log()
	if err != nil {
		return nil, err
	}
	memory, source := &in.Memory.Plan, planSource{in.World}
	if !memory.Found {
		first, found := plan.FirstArrival(log, source, memory.Scanned)
		if memory.Found = found; !found {
			memory.Scanned = log.Offset()
			return nil, nil
		}
		memory.Scanned = first
	}
	if in.World != nil {
		in.plans.ledger = in.World.LoadLedger()
	} else if in.plans.ledger = memory.ledger; memory.ledger == nil || !memory.ledger.Settled() {
		in.plans.ledger = &plan.Ledger{}
	}
	in.plans.ledger.Update(log, source, memory.Scanned)
	if memory.Dormant = 0; in.plans.ledger.Dormant() {
		memory.Dormant = log.Offset()
	}
	track := in.plans.ledger.Current()
	if track != nil && !track.Recalled && !track.Approved && in.World != nil {
		err = in.World.Recall(func(project *ProjectMemory) { project.credit(track, in.Session) })
	}
	if in.Event != evidence.Stop {
		in.keepLedger()
	}
	return track, stateFault(err)
}

// keepLedger saves what has been worked out, so that the next event starts from here.
func (in *Input) keepLedger() {
	switch ledger := in.plans.ledger; {
	case ledger == nil:
	case in.World == nil:
		in.Memory.Plan.ledger = ledger
	case ledger.Settled():
		in.World.SaveLedger(ledger)
	}
}

// Tally counts the plan at hand as it stands, or returns nil if there is none with steps.
func (in *Input) Tally() (*plan.Tally, error) {
	track, err := in.readablePlan()
	if track == nil {
		return nil, err
	}
	return track.Tally(in.World, nil), err
}

func (in *Input) readablePlan() (*plan.Track, error) {
	track, err := in.Plan()
	switch {
	case track == nil:
		return nil, err
	case track.Err() != nil:
		return nil, &Fault{event.FaultPlan, track.Err()}
	case len(track.Plan().Steps) == 0:
		return nil, err
	}
	return track, err
}

func stateFault(err error) error {
	if err == nil {
		return nil
	}
	return AsFault(err, event.FaultState)
}

// maxTold is how many things a session remembers having said, and toldBytes how much of an id tells them apart.
const (
	maxTold   = 200
	toldBytes = 10
)

// firstMention reports whether something has not been said before in the session, and takes it as said.
func (m *PlanMemory) firstMention(subject string) bool {
	id := event.HashID(subject)[:toldBytes]
	if slices.Contains(m.Told, id) {
		return false
	}
	m.Told = append(m.Told[max(0, len(m.Told)-maxTold+1):], id)
	return true
}

// speaks reports whether one of the rules says anything to anyone.
func (in *Input) speaks(rules ...string) bool {
	return slices.ContainsFunc(rules, func(name string) bool {
		return in.Policy.Mode(name) == event.Warn || in.Policy.Mode(name) == event.Block
	})
}
