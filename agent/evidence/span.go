package evidence

import (
	"path"
	"slices"
	"strings"
)

// Span is the evidence since the last edit that matters.
type Span struct {
	// Facts came after Edit, and are newest first.
	Facts []*Fact
	// Edit is nil if the session made none.
	Edit *Fact
	// Age counts the prompts since Edit.
	Age int
}

// Predates reports whether the span's edit was made before the history reached an offset.
func (s Span) Predates(offset int64) bool {
	older := func(f *Fact) bool { return !f.Entry.Helper && f.Entry.Offset < offset }
	return s.Edit != nil && (older(s.Edit) || slices.ContainsFunc(s.Facts, older))
}

// maxUndoFacts is how far back an edit is searched for the one that it takes back.
const maxUndoFacts = 40

// Since returns the span after the last edit of at least the given class. Edits
// that were taken back do not count, nor does what ran while they were in place:
// that is how a test is shown to fail without a fix. They are looked for only
// while enough has not been met.
func (l *Log) Since(least Class, enough func(*Fact) bool) (span Span) {
	var (
		undo      undoing
		satisfied bool
	)
	for age, f := range l.Facts() {
		matters := f.Role == Edit && f.Class >= least
		switch {
		case span.Edit != nil:
			if undo.seen++; undo.seen > maxUndoFacts || age > span.Age {
				return span
			}
			if undo.meet(f, matters) {
				span.Edit, span.Age = nil, 0
			}
		case matters && (satisfied || !f.cosmeticInFile()):
			if span.Edit, span.Age = f, age; satisfied {
				return span
			}
			undo = undoing{open: []*Fact{f}}
		default:
			span.Facts = append(span.Facts, f)
			satisfied = satisfied || enough(f)
		}
	}
	return span
}

// cosmeticInFile looks again at an edit with the rest of its file, which is
// costly but shows a change in the middle of a comment for what it is.
func (f *Fact) cosmeticInFile() bool {
	if f.Entry.Kind != FileEdit && f.Entry.Kind != FileWrite {
		return false
	}
	before := f.Entry.Result().Before
	return before != "" && f.cosmetic(before)
}

// undoing follows, backwards, a run of edits that may cancel out.
type undoing struct {
	// open holds the edits that no earlier one has cancelled yet.
	open []*Fact
	seen int
	// red says that a check failed since the fact at hand.
	red bool
}

// meet takes the next older fact, and reports whether all has now cancelled out.
func (u *undoing) meet(f *Fact, matters bool) bool {
	u.red = u.red || f.Failed()
	if !matters {
		return false
	}
	if i := slices.IndexFunc(u.open, func(later *Fact) bool { return later.undoes(f, u.red) }); i >= 0 {
		u.open = slices.Delete(u.open, i, i+1)
	} else if !slices.ContainsFunc(u.open, func(later *Fact) bool { return later.Step.Removes && later.Path == f.Path }) {
		u.open = append(u.open, f)
	}
	return len(u.open) == 0
}

// undoes reports whether f takes back an earlier edit.
func (f *Fact) undoes(earlier *Fact, redBetween bool) bool {
	switch {
	case f.Step.Restores:
		return earlier.Step.Stashes
	case f.Path == "" || f.Path != earlier.Path:
		return false
	case f.Step.Removes:
		return earlier.Entry.Kind == FileWrite && earlier.Entry.Result().Created || earlier.Entry.Kind == Command && earlier.Step.Old == ""
	case len(f.Changes) == 1 && len(earlier.Changes) == 1:
		return reverses(f.Changes[0], earlier.Changes[0])
	}
	// A file put back from git or from a copy, after it was broken on purpose.
	program, _, _ := strings.Cut(f.Step.Text, " ")
	return redBetween && slices.Contains([]string{"git", "cp", "mv"}, path.Base(program))
}

// reverses reports whether two changes are opposites, whatever context each quotes.
func reverses(a, b Change) bool {
	a, b = a.core(), b.core()
	return a.Old == b.New && a.New == b.Old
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
