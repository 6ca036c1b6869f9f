package evidence

import (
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

// Since returns the span after the last edit of at least the given class. While
// enough has not been met, it looks past edits that leave the code as it was: see [undoing].
func (l *Log) Since(least Class, enough func(*Fact) bool) (span Span) {
	var (
		undo      undoing
		temporary scratch
		satisfied bool
	)
	for age, f := range l.Facts() {
		matters := f.Role == Edit && f.Class >= least && (satisfied || !temporary.covers(f, l) && (span.Edit != nil || !l.tidies(f, span.Facts)))
		switch {
		case span.Edit != nil:
			if undo.exhausted() || age > span.Age && !span.Edit.switchesBranch() {
				return span
			}
			if undo.meet(f, matters) {
				span.Edit, span.Age = nil, 0
			}
		case matters && f.switchesBranch() && slices.ContainsFunc(span.Facts, (*Fact).merges):
			// The work followed to the other branch.
		case matters && (satisfied || !f.cosmeticInFile()):
			if span.Edit, span.Age = f, age; satisfied {
				return span
			}
			undo = undoing{open: []*Fact{f}}
			if f.Entry.Kind != Command && !l.takesBack(f) {
				return span
			}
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
	before, s := f.Entry.Result().Before, syntaxOf(f.Path)
	if f.Entry.Kind == FileEdit && !slices.ContainsFunc(f.Changes, func(c Change) bool { return s.mayBeComment(before[:max(0, strings.Index(before, c.Old))]) }) {
		return false
	}
	return before != "" && f.cosmetic(before)
}
