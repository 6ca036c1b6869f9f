package hook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/guard"
	"stopgate/agent/handoff"
	"stopgate/agent/home"
	"stopgate/agent/install"
	"stopgate/agent/policy"
	"stopgate/agent/rule"
	"stopgate/agent/worktree"
)

// Gate implements rule.GuardWorld, as do the other methods in this file.
func (w *world) Gate() (*guard.Gate, error) {
	client, err := claude.ConfigDir()
	user, _ := os.UserHomeDir() // Without one, no path starts with "~".
	gate := &guard.Gate{
		UserHome: evidence.Resolve("", user), State: evidence.Resolve("", string(w.home)), Client: evidence.Resolve("", client),
		Program: evidence.Resolve("", os.Args[0]), Disk: w,
	}
	for _, dir := range [...]string{w.start, w.root, w.tree} {
		if dir = evidence.Resolve("", dir); dir != "" && !slices.Contains(gate.Projects, dir) {
			gate.Projects = append(gate.Projects, dir)
		}
	}
	return gate, err
}

// native turns a path as a command line gives it into one that can be opened.
func native(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || rest[0] == '/') {
		user, _ := os.UserHomeDir() // Without one, the path leads nowhere.
		path = user + rest
	}
	return filepath.FromSlash(path)
}

func (w *world) FileText(path string) (string, error) {
	text, err := home.ReadText(native(path))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

func (w *world) SameFile(a, b string) bool { return home.SameFile(a, b) }

func (w *world) ReadHooks(text string) (hooks guard.Hooks) {
	hooks.Ours, hooks.Disabled = install.Entries(text, os.Args[0])
	return hooks
}

func (w *world) Ignored(path string) (bool, error) {
	if path = native(path); !filepath.IsAbs(path) {
		return false, nil // a variable hides it
	}
	return worktree.Ignored(path)
}

func (w *world) Pending(dir string, staging worktree.Staging) ([]worktree.Diff, error) {
	if dir = native(dir); !filepath.IsAbs(dir) {
		return nil, errors.New("a variable hides the folder of the commit")
	}
	for _, paths := range [...][]string{staging.Added, staging.Forced, staging.Updated} {
		for i := range paths {
			if !strings.HasPrefix(paths[i], ":") {
				paths[i] = native(paths[i])
			}
		}
	}
	return worktree.Pending(dir, staging)
}

func (w *world) HelperActive(id string) time.Time {
	paths, _ := claude.Subagents(w.trigger.Transcript) // A record that cannot be seen is no sign of life.
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && strings.Contains(filepath.Base(path), id) {
			return info.ModTime()
		}
	}
	return time.Time{}
}

func (w *world) Unregistered(p *policy.Policy) []string {
	return w.installed().Unregistered(*p)
}

func (w *world) HandedOff() bool {
	_, found, _ := handoff.Load(w.home, w.trigger.Session) // The transcript is asked next.
	return found
}

func (w *world) HandoffEvent() (events []event.Event, err error) {
	link, found, err := handoff.Load(w.home, w.trigger.Session)
	if found && link.From != "" && link.Fresh == 0 {
		if link.Fresh, _, err = handoff.PromptSizes(w.trigger.Transcript); link.Fresh > 0 {
			events, err = []event.Event{link.Event()}, link.Save(w.home)
		}
	}
	if err != nil {
		return events, &rule.Fault{Code: event.FaultState, Err: err}
	}
	return events, nil
}
