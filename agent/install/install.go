// Package install adds stopgate's hooks to Claude Code's settings, removes them and finds them.
package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/policy"
)

// Target says which settings file is to run which program with which state.
type Target struct {
	// Settings and Program are absolute paths, unless Program is [PortableProgram]: then the entries hold no path at all.
	Settings, Program string
	Home              home.Dir
	// Policies are those under which the hooks will run. Only the events that they need are registered.
	Policies []policy.Policy
	// Profile is the one being chosen, if any. Strict makes plan mode the client's default, and Default undoes that.
	Profile policy.Profile
}

// Change is an edit to a settings file that is worked out but not yet made.
type Change struct {
	Added, Removed []claude.CommandHook
	// ModeFrom and ModeTo are the client's default mode before and after, encoded, or "" where it is not set.
	ModeFrom, ModeTo string
	apply            func() error
}

// None reports that the file is already as it should be.
func (c Change) None() bool { return c.apply == nil }

// Apply makes the change. A reader or a crash finds the old settings or the new, whole.
func (c Change) Apply() error {
	if c.None() {
		return nil
	}
	return c.apply()
}

// receipt is what the settings no longer show once our hooks are in them, kept so that removal leaves no trace.
type receipt struct {
	// Program finds our entries even if it had another name.
	Program string `json:"program"`
	// Missing says that there was no file, and Blank holds one that had nothing but space.
	Missing   bool             `json:"missing,omitempty"`
	Blank     *string          `json:"blank,omitempty"`
	Vacancies claude.Vacancies `json:"vacancies,omitempty"`
	// Mode is the encoded default mode that plan mode replaced, or "" if none was set. It is nil if we did not set plan mode.
	Mode *string `json:"mode,omitempty"`
}

func (t Target) receiptPath() string {
	return t.Home.Path("installs", event.HashID(t.Settings)+".json")
}

// receipt returns the zero value if none can be read, at the cost of an empty list or file after removal.
func (t Target) receipt() receipt {
	var r receipt
	if _, err := home.Load(t.receiptPath(), &r); err != nil {
		return receipt{}
	}
	return r
}

// Add works out the change that leaves exactly our current hooks in the file, in place of any earlier ones of ours.
func Add(t Target) (Change, error) {
	if temporary(t.Program) {
		return Change{}, fmt.Errorf("%s is a temporary build; run make build, then bin/stopgate install", t.Program)
	}
	file, err := open(t.Settings)
	if err != nil {
		return Change{}, err
	}
	before := t.receipt()
	match := ours(t.Program, before.Program)
	have, want := file.Hooks(match), wanted(t)
	change := Change{Added: without(want, have), Removed: without(have, want), ModeFrom: file.DefaultMode()}
	if len(have) == 0 && before.Mode == nil {
		before = receipt{Missing: file.missing, Blank: file.blank, Vacancies: file.Vacancies()}
	}
	before.Program = t.Program

	rewrite := len(change.Added) > 0 || len(have) != len(want)
	if rewrite {
		file.RemoveHooks(match)
		for _, hook := range want {
			if err := file.AddHook(hook); err != nil {
				return Change{}, err
			}
		}
		file.Prune(eventsOf(have), before.Vacancies)
	}
	if t.Profile == policy.Strict && change.ModeFrom != claude.PlanMode {
		before.Mode, err = new(change.ModeFrom), file.SetDefaultMode(claude.PlanMode)
	} else if t.Profile == policy.Default {
		err = file.restoreMode(&before)
	}
	if change.ModeTo = file.DefaultMode(); err != nil || !rewrite && change.ModeTo == change.ModeFrom {
		return change, err
	}
	change.apply = func() error {
		if err := home.Save(t.receiptPath(), before); err != nil {
			return err
		}
		return file.save(file.Text())
	}
	return change, nil
}

// Remove works out the change that takes our hooks out and gives back what was there before them.
func Remove(t Target) (Change, error) {
	file, err := open(t.Settings)
	if err != nil {
		return Change{}, err
	}
	before := t.receipt()
	match := ours(t.Program, before.Program)
	change := Change{Removed: file.Hooks(match), ModeFrom: file.DefaultMode()}
	err = file.restoreMode(&before)
	if change.ModeTo = file.DefaultMode(); err != nil || len(change.Removed) == 0 && change.ModeTo == change.ModeFrom {
		return change, err
	}
	file.RemoveHooks(match)
	file.Prune(eventsOf(change.Removed), before.Vacancies)
	change.apply = func() error {
		if err := file.restore(before); err != nil {
			return err
		}
		if err := os.Remove(t.receiptPath()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	return change, nil
}

// settingsFile is a settings file and what its text does not show.
type settingsFile struct {
	*claude.Settings
	path string
	// mark is the file's byte order mark, if it is UTF-8 and has one.
	mark          []byte
	missing, link bool
	blank         *string
}

func open(path string) (*settingsFile, error) {
	file := &settingsFile{path: path}
	info, err := os.Lstat(path)
	file.missing, file.link = errors.Is(err, fs.ErrNotExist), err == nil && info.Mode()&fs.ModeSymlink != 0
	text, err := home.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if raw, err := os.ReadFile(path); err == nil {
		if mark, ok := bytes.CutSuffix(raw, text); ok && string(mark) == "\ufeff" {
			file.mark = mark
		}
		if len(bytes.TrimSpace(text)) == 0 {
			file.blank = new(string(text))
		}
	}
	file.Settings, err = claude.ParseSettings(path, text)
	return file, err
}

func (f *settingsFile) save(text []byte) error {
	return home.Replace(f.path, slices.Concat(f.mark, text))
}

// restoreMode gives back the default mode that plan mode replaced, unless the user has since chosen another.
func (f *settingsFile) restoreMode(before *receipt) error {
	mode := before.Mode
	switch before.Mode = nil; {
	case mode == nil || f.DefaultMode() != claude.PlanMode:
	case json.Valid([]byte(*mode)):
		return f.SetDefaultMode(*mode)
	default:
		f.RemoveDefaultMode(before.Vacancies)
	}
	return nil
}

// restore saves the file, or puts back the lack of one if no settings were added beside ours.
func (f *settingsFile) restore(before receipt) error {
	_, vacant := f.Vacancies()["."]
	switch {
	case vacant && before.Missing && !f.link:
		return os.Remove(f.path)
	case vacant && before.Blank != nil:
		return f.save([]byte(*before.Blank))
	}
	return f.save(f.Text())
}
