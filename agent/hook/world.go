package hook

import (
	"cmp"
	"os"
	"time"

	"stopgate/agent/claim"
	"stopgate/agent/claude"
	"stopgate/agent/evidence"
	"stopgate/agent/home"
	"stopgate/agent/install"
	"stopgate/agent/policy"
	"stopgate/agent/shipper"
	"stopgate/agent/worktree"
)

// world is where one event happens. It implements rule.World.
type world struct {
	home home.Dir
	// trial, if set, takes the records in place of the journal.
	trial home.Dir
	began time.Time
	// deadline may be reset by work that is known to take long.
	deadline *time.Timer
	trigger  evidence.Trigger
	// start is the folder in which the session began, and root the top of its work tree, or else that folder.
	start, root string
	// tree is the top of the work tree that the agent is in now, or "" outside git.
	tree string
	// project is the session's, and visited another one that the agent has moved into.
	project, visited string
	layout           policy.Layout
	config           policy.User

	enrolment    shipper.Enrolment
	enrolmentErr error
	// transcript is nil until it is needed.
	transcript *claude.Transcript
	// reply is set at a stop.
	reply func() *claim.Reply

	// installed returns what the client's settings say of our hooks.
	installed func() install.State

	// ledger is the plan ledger as it was loaded, and readOnly says that it must stay so.
	ledger   []byte
	readOnly bool
	// planChanges is what git said had changed, once it has been asked.
	planChanges *[]worktree.Change
}

func (c *call) newWorld(trigger evidence.Trigger) *world {
	w := &world{home: c.home, trial: c.entry.trial, began: c.began, deadline: c.deadline, trigger: trigger, start: cmp.Or(os.Getenv(claude.ProjectVariable), trigger.Dir)}
	w.enrolment, w.enrolmentErr = shipper.Current(c.home)
	w.installed = func() install.State { return install.Status(w.start) }
	c.ephemeral.Store(w.enrolment.Ephemeral)
	if w.start == "" {
		return w
	}
	w.tree, w.project = worktree.Root(w.start), worktree.Project(w.start)
	w.root = cmp.Or(w.tree, w.start)
	if trigger.Dir != w.start && trigger.Dir != "" {
		if tree := worktree.Root(trigger.Dir); tree != "" && tree != w.tree {
			if w.tree, w.visited = tree, worktree.Project(tree); w.visited == w.project {
				w.visited = ""
			}
		}
	}
	return w
}

func (w *world) close() {
	if w.transcript != nil {
		w.transcript.Close()
		w.transcript = nil
	}
}

// ChangedSince implements rule.World.
func (w *world) ChangedSince(since time.Time) (changes []evidence.FileChange, err error) {
	if w.tree == "" {
		return nil, nil
	}
	found, err := worktree.ChangedSince(w.tree, since, func(file string) bool { return evidence.ClassOf(file) == evidence.Logic })
	for _, change := range found {
		changes = append(changes, evidence.FileChange{Path: evidence.Resolve("", change.Path), Time: change.Time})
	}
	return changes, err
}
