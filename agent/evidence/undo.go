package evidence

import (
	"slices"
	"strings"
)

const (
	// maxUndoFacts is how far back an edit is searched for what explains it away.
	maxUndoFacts = 40
	// maxUndoneEdits is how many edits in a row may wait to be taken back.
	maxUndoneEdits = 4
)

// undoing follows, backwards, a run of edits that may leave earlier checks standing:
//   - edits that were taken back, as when a test is shown to fail without its fix;
//   - leaving a branch that has been pushed.
//
// Checks that ran among such edits do not count either.
type undoing struct {
	// open holds the edits that nothing has explained yet.
	open []*Fact
	seen int
	// checked and red say that a check ran, and that one failed, since the fact at hand.
	checked, red bool
}

// takesBack reports whether an edit tool's change is the reverse of a recent one. It decodes nothing but edits.
func (l *Log) takesBack(f *Fact) bool {
	seen := 0
	for e := range l.Entries() {
		if seen > 0 && e.Kind == FileEdit && f.undoes(&Fact{Path: e.Call().Path, Changes: e.Call().Changes}, false) {
			return true
		}
		if seen > 0 || e == f.Entry {
			if seen++; seen > maxUndoFacts || e.Turn {
				break
			}
		}
	}
	return false
}

// exhausted counts one more fact, and reports whether the search should end.
func (u *undoing) exhausted() bool {
	u.seen++
	return u.seen > maxUndoFacts || len(u.open) > maxUndoneEdits
}

// meet takes the next older fact, and reports whether every edit has now been explained.
func (u *undoing) meet(f *Fact, matters bool) bool {
	switch {
	case matters:
		if i := slices.IndexFunc(u.open, func(later *Fact) bool { return later.undoes(f, u.red) }); i >= 0 {
			if u.open = slices.Delete(u.open, i, i+1); f.Step.Stashes {
				u.open = slices.DeleteFunc(u.open, (*Fact).switchesBranch) // the work was carried to another branch
			}
		} else {
			u.open = append(u.open, f)
		}
		return len(u.open) == 0
	case f.Step.Tool == "git push" || strings.HasPrefix(f.Step.Tool, "gh pr"):
		return !u.checked && !slices.ContainsFunc(u.open, func(edit *Fact) bool { return !edit.switchesBranch() && edit.Step.Tool != "git reset" })
	}
	u.checked, u.red = u.checked || f.Role == Check, u.red || f.Failed()
	return false
}

func (f *Fact) switchesBranch() bool { return f.Path == "" && f.Class == Config }

func (f *Fact) merges() bool { return f.Step.Tool == "git merge" || f.Step.Tool == "git cherry-pick" }

// undoes reports whether f takes back an earlier edit.
func (f *Fact) undoes(earlier *Fact, redBetween bool) bool {
	switch {
	case f.Step.Restores:
		return earlier.Step.Stashes
	case f.Path == "" || f.Path != earlier.Path || f.Step.Removes:
		return false
	case len(f.Changes) == 1 && len(earlier.Changes) == 1:
		a, b := f.Changes[0].core(), earlier.Changes[0].core()
		return a.Old == b.New && a.New == b.Old
	}
	// A file put back from git or from a copy, after it was broken on purpose.
	return redBetween && hasAnyPrefix(f.Step.Text, "git ", "cp ", "mv ")
}

// core returns the change without the text that it leaves in place at either end.
func (c Change) core() Change {
	for c.Old != "" && c.New != "" && c.Old[0] == c.New[0] {
		c.Old, c.New = c.Old[1:], c.New[1:]
	}
	for c.Old != "" && c.New != "" && c.Old[len(c.Old)-1] == c.New[len(c.New)-1] {
		c.Old, c.New = c.Old[:len(c.Old)-1], c.New[:len(c.New)-1]
	}
	return c
}
