package plan

import (
	"cmp"
	"path"
	"strings"

	"stopgate/agent/evidence"
)

// standing says whether the user still expects a plan to be worked on.
type standing uint8

const (
	inForce standing = iota
	// tentative follows a prompt that may be an answer about the plan. Work on an open step confirms it.
	tentative
	movedOn
	cancelled
)

// Mark is what has been settled about a step.
type Mark uint8

// The marks.
const (
	Dropped  Mark = 1 << iota // by the user
	Later                     // the user asked for other steps only
	Declared                  // the agent has said that it is skipped
	Reported                  // a reply has accounted for it
	Seen                      // an edit or a command bears its words
	Earlier                   // another session did it
	Moved                     // what it adds was written to a file that the plan does not name
)

// Track is one plan and what a session has done about it.
type Track struct {
	// Path is the plan's file, or "" for a plan that came in a prompt.
	Path string
	// Dir is the agent's working directory when the plan arrived.
	Dir string
	// Baseline is the plan as approved, or else as it stood at the first code edit.
	Baseline string
	// Revised is the file's text after the agent's later edits, if it made any.
	Revised string

	// Order is the prompt that pointed at the plan, kept until the plan has been read.
	Order string

	// Approved says that a person approved the plan, Asked that one approved it or pointed at it, and Written that Baseline is the agent's text.
	Approved bool
	Asked    bool
	Written  bool
	// Unread says that Baseline comes from the disk, and Scripted that a command has changed the file unseen.
	Unread   bool
	Scripted bool
	// Frozen says that Baseline stays, unless Revising: the user has just asked for changes to the plan.
	Frozen   bool
	Revising bool
	// Started says that work has begun, and Finished that a stop has found nothing left.
	Started  bool
	Finished bool
	Standing standing
	// Recalled says that what other sessions did has been marked.
	Recalled bool
	// Prompts counts the user's prompts since work began.
	Prompts int
	// Spare counts the edits and commands that no step is known to need.
	Spare int

	// Marks is by a step's key, Changed by a resolved path, and Runs by a proof's or check's command.
	Marks   map[string]Mark
	Changed map[string]Change
	Runs    map[string]Run
	// Blind holds the names of files that may have been changed unseen, and Suspect when.
	Blind   []string
	Suspect Span
	Todos   []string

	ledger *Ledger
	plan   *Plan
	err    error
	index  *index
}

// Change is what a session did to one file.
type Change struct {
	// At is the ledger's clock at the last edit.
	At int
	// Net sums the edits in a way that gives zero when they were all taken back.
	Net uint32
	// New says that the session created the file.
	New bool
}

// Plan returns the baseline's steps and proofs, but not always its sections. A plan past the limits has none, and [Track.Err] says why.
func (t *Track) Plan() *Plan {
	if t.plan == nil {
		if t.plan, t.err = Parse(t.Baseline); t.err != nil {
			t.plan = &Plan{}
		}
	}
	return t.plan
}

// Err returns why the plan could not be read.
func (t *Track) Err() error {
	t.Plan()
	return t.err
}

// Text returns the plan as the agent last left it.
func (t *Track) Text() string { return cmp.Or(t.Revised, t.Baseline) }

// Name returns the plan as messages call it: by its path, or else by its title.
func (t *Track) Name() string {
	if t.Path != "" {
		return t.Relative(t.Path)
	} else if title := t.Plan().Title; title != "" {
		return `"` + Shorten(title, maxTitleRunes) + `"`
	}
	return "the plan in the prompt"
}

// Relative returns a resolved path as the project's people would write it.
func (t *Track) Relative(file string) string { return t.ledger.log.Relative(file) }

// Root returns the top of the project.
func (t *Track) Root() string { return t.ledger.log.Root() }

// Ledger returns the ledger that the plan is in.
func (t *Track) Ledger() *Ledger { return t.ledger }

// InForce reports whether the user expects the plan to be worked on in the turn at hand.
func (t *Track) InForce() bool { return t.Standing == inForce }

// Cancelled reports whether the user gave the plan up.
func (t *Track) Cancelled() bool { return t.Standing == cancelled }

// Mark settles something about a step.
func (t *Track) Mark(s *Step, mark Mark) { t.Marks[s.Key()] |= mark }

func (t *Track) marked(s *Step, mark Mark) bool {
	return len(t.Marks) > 0 && t.Marks[s.Key()]&mark != 0
}

func (t *Track) rebase(text string) {
	if text != t.Baseline {
		t.plan, t.index = nil, nil
	}
	t.Baseline, t.Revised, t.Unread = text, "", false
	if order := t.Order; order != "" {
		t.Order = ""
		t.obey(order)
	}
}

// revise takes in the agent's edit of the plan's own file.
func (t *Track) revise(f *evidence.Fact) {
	text := t.Text()
	switch f.Entry.Kind {
	case evidence.FileWrite:
		if t.Unread && f.Entry.Result().Before != "" {
			t.rebase(f.Entry.Result().Before)
		}
		text = f.Changes[0].New
	case evidence.FileEdit:
		// The user may have edited the file since the agent last did.
		if before := f.Entry.Result().Before; before != "" {
			if t.Unread {
				t.rebase(before)
			}
			t.dropMissing(before)
			text = before
		}
		text = strings.ReplaceAll(text, "\r\n", "\n")
		for _, change := range f.Changes {
			t.Scripted = t.Scripted || !strings.Contains(text, change.Old)
			text = strings.Replace(text, change.Old, change.New, 1)
		}
	default:
		if t.Scripted = true; !t.Frozen && (len(f.Changes) == 0 || f.Changes[0].New != text) {
			text = cmp.Or(t.ledger.source.ReadPlan(t.Path), text)
		}
	}
	if t.Revised = cmp.Or(text, "\n"); t.Frozen && !t.Revising {
		return
	}
	// The ticks that the plan came with stand for earlier work. Those that the agent adds do not.
	for i := range t.Plan().Steps {
		if s := &t.Plan().Steps[i]; s.Box == Ticked && !t.Written {
			t.Mark(s, Earlier)
		}
	}
	t.Written = true
	t.rebase(text)
}

// dropMissing takes the steps that have gone from the file, by no act of the agent's, as dropped by the user.
func (t *Track) dropMissing(now string) {
	if now == "" || now == t.Text() || t.Scripted {
		return
	}
	left, found := t.versions(t.Text()), t.versions(now)
	for i := range t.Plan().Steps {
		if left[i] != Struck && found[i] == Struck {
			t.Mark(&t.Plan().Steps[i], Dropped)
		}
	}
}

// versions returns the box that each step has in another text of the plan. A step that is gone is Struck.
func (t *Track) versions(text string) []Box {
	steps := t.Plan().Steps
	other := t.Plan()
	if text != t.Baseline {
		var err error
		if other, err = Parse(text); err != nil {
			other = t.Plan()
		}
	}
	boxes, byKey := make([]Box, len(steps)), map[string]*Step{}
	for i := range other.Steps {
		byKey[other.Steps[i].Key()] = &other.Steps[i]
	}
	for i := range steps {
		same := byKey[steps[i].Key()]
		for j := 0; same == nil && j < len(other.Steps); j++ {
			if !t.indexed().keys[other.Steps[j].Key()] && rewords(&other.Steps[j], &steps[i], t.indexed().stems[i]) {
				same = &other.Steps[j]
			}
		}
		if boxes[i] = Struck; same != nil {
			boxes[i] = same.Box
		}
	}
	return boxes
}

// rewords reports whether a step of a later version is an earlier step in other words.
func rewords(later, earlier *Step, stems []string) bool {
	return 2*words(" "+later.key).shares(stems) >= max(1, len(stems)) ||
		len(later.Files) > 0 && len(earlier.Files) > 0 && path.Base(later.Files[0]) == path.Base(earlier.Files[0])
}
