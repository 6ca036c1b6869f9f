package evidence

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/check"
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
		matters := f.Role == Edit && f.Class >= least && (satisfied || !temporary.covers(f, l))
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
			undo = undoing{open: []*Fact{f}, linted: slices.ContainsFunc(span.Facts, func(f *Fact) bool { return f.Passed() && f.Proves(check.Lint|check.Types) })}
			if !undo.linted && f.Entry.Kind != Command && !l.takesBack(f) {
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
	before := f.Entry.Result().Before
	return before != "" && f.cosmetic(before)
}

// maxUnaffectedEdits is how many edits are passed in the search for a check that none of them concerns.
const maxUnaffectedEdits = 50

// Unaffected returns the last check of one of the kinds, if every edit of at
// least the given class since was to another language or another project.
func (l *Log) Unaffected(least Class, kinds check.Kind) *Fact {
	var edits []*Fact
	for _, f := range l.Facts() {
		switch {
		case f.Role == Edit && f.Class >= least:
			if edits = append(edits, f); len(edits) > maxUnaffectedEdits {
				return nil
			}
		case !f.Proves(kinds):
		case slices.ContainsFunc(edits, func(edit *Fact) bool { return edit.affects(f) }):
			return nil
		default:
			return f
		}
	}
	return nil
}

// affects reports whether an edit could change what a check finds.
func (f *Fact) affects(check *Fact) bool {
	if _, there := Within(check.Step.Dir, f.Path); f.Outside && !there {
		return false
	}
	if f.buildsImage() {
		return strings.Contains(check.Step.Text, "docker")
	}
	if f.inExample() && check.Verdict.Passed > 0 {
		return IsTest(f.Path)
	}
	file, tool := languageOf(f.Path), languageOfTool(check.Step.Tool)
	return file == tool || tool == noLanguage || file == noLanguage || file == sql || file == cFamily
}

// Aside reports whether an edit is to something that the project's own checks seldom cover.
func (f *Fact) Aside() bool { return f.Outside || f.buildsImage() || f.inExample() }

func (f *Fact) buildsImage() bool {
	return strings.Contains(strings.ToLower(path.Base(f.Path)), "dockerfile")
}

func (f *Fact) inExample() bool {
	rel, _ := Within(f.Entry.Call().Dir, f.Path)
	return hasAnyPrefix(rel, "examples/", "docs/")
}
