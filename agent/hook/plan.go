package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/engine"
	"stopgate/agent/evidence"
	"stopgate/agent/home"
	"stopgate/agent/plan"
	"stopgate/agent/policy"
	"stopgate/agent/rule"
	"stopgate/agent/session"
	"stopgate/agent/worktree"
)

// ledgerFile changes with the layout or the meaning of a ledger, which leaves older ones unused.
const ledgerFile = "plans.ledger2"

// PlanFolders implements rule.PlanWorld.
func (w *world) PlanFolders() (folders []string) {
	user, _ := claude.UserSettingsPath()
	for _, path := range [...]string{claude.LocalSettingsPath(w.start), claude.SharedSettingsPath(w.start), user} {
		text, _ := home.ReadText(path)
		if !strings.Contains(string(text), "plansDirectory") {
			continue
		}
		// The client ignores settings that it cannot parse.
		if settings, err := claude.ParseSettings(path, text); err == nil && settings.PlansDirectory() != "" {
			folders = append(folders, evidence.Resolve(evidence.Resolve("", w.start), fromHome(settings.PlansDirectory())))
			break
		}
	}
	if dir, err := claude.ConfigDir(); err == nil {
		folders = append(folders, evidence.Resolve("", filepath.Join(dir, "plans")))
	}
	return folders
}

func fromHome(path string) string {
	if dir, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return dir + path[1:]
	}
	return path
}

// ReadPlan implements rule.PlanWorld.
func (w *world) ReadPlan(path string) string {
	text, _ := home.ReadText(fromHome(path))
	return string(text)
}

// ChangedDuring implements rule.PlanWorld. Only a name that is no path from the project's top costs a call of git.
func (w *world) ChangedDuring(file string, span plan.Span) (changed, known bool) {
	for _, dir := range [...]string{cmp.Or(w.tree, w.root), w.start} {
		if at, err := worktree.ChangedAt(evidence.Resolve(dir, fromHome(file))); err == nil {
			return span.Holds(at), true
		}
	}
	if w.tree == "" {
		return false, false
	}
	if w.planChanges == nil {
		found, err := worktree.ChangedSince(w.tree, time.UnixMilli(span.From), func(string) bool { return true })
		if err != nil {
			return false, false
		}
		w.planChanges = &found
	}
	return slices.ContainsFunc(*w.planChanges, func(c worktree.Change) bool {
		return span.Holds(c.Time) && strings.EqualFold(filepath.Base(c.Path), filepath.Base(file))
	}), true
}

// LoadLedger implements rule.PlanWorld.
func (w *world) LoadLedger() *plan.Ledger {
	w.ledger, _ = os.ReadFile(filepath.Join(session.Dir(w.home, w.trigger.Session), ledgerFile))
	return plan.DecodeLedger(w.ledger)
}

// SaveLedger implements rule.PlanWorld. A ledger that cannot be kept is built again, which costs only time.
func (w *world) SaveLedger(ledger *plan.Ledger) {
	data := ledger.Encode()
	if w.readOnly || slices.Equal(data, w.ledger[:min(len(data), len(w.ledger))]) {
		return
	}
	// It is written in place, as the session's state is and for the same reason. It holds its own length and checksum.
	if file, err := home.Open(filepath.Join(session.Dir(w.home, w.trigger.Session), ledgerFile), os.O_WRONLY|os.O_CREATE); err == nil {
		_, _ = file.Write(data)
		_ = file.Close()
	}
}

// Recall implements rule.PlanWorld. The project's memory is kept, locked and swept as a session's state is.
func (w *world) Recall(change func(*rule.ProjectMemory)) error {
	var memory rule.ProjectMemory
	file, err := session.Open(w.home, "project:"+w.root, &memory)
	if file == nil {
		return err
	}
	defer file.Close()
	if err != nil {
		memory = rule.ProjectMemory{}
	}
	change(&memory)
	return cmp.Or(file.Save(&memory), err)
}

// Visit implements rule.PlanWorld.
func (w *world) Visit(id, path string, look func(*evidence.Log)) {
	if transcript, err := claude.Open(path, session.Dir(w.home, id)); err == nil {
		defer transcript.Close()
		look(evidence.NewLog(transcript, w.layout, w.root, transcript.Origin()))
	}
}

// Unsaved implements rule.PlanWorld. It is context, so what git cannot tell is left out.
func (w *world) Unsaved() (files, behind int) {
	if w.tree != "" {
		files, behind, _ = worktree.Unsaved(w.tree)
	}
	return files, behind
}

// Inspect gives a function the input that the rules would have of a session now. The session's state is left as it is.
func Inspect(dir home.Dir, id, transcriptPath string, look func(*rule.Input) error) error {
	transcript, err := claude.Open(transcriptPath, session.Dir(dir, id))
	if err != nil {
		return err
	}
	defer transcript.Close()
	var state engine.State
	if _, err := session.Peek(dir, id, &state); err != nil {
		state = engine.State{}
	}
	trigger := evidence.Trigger{Session: id, Transcript: transcriptPath, Dir: transcript.Origin()}
	w := &world{home: dir, trigger: trigger, start: trigger.Dir, tree: worktree.Root(trigger.Dir), layout: state.Layout, readOnly: true}
	w.root = cmp.Or(w.tree, w.start)
	log := evidence.NewLog(transcript, w.layout, w.root, w.start)
	in := rule.Input{
		Trigger: trigger, Now: time.Now().UTC(), Config: policy.BuiltinUser(), Memory: &state.Memory, Calls: log, World: w,
		OpenLog: func() (*evidence.Log, error) { return log, nil },
	}
	return cmp.Or(look(&in), transcript.Err())
}
