package evidence

import (
	"slices"
	"strings"
)

// maxScratchFacts is how far back the history of a removed or reverted file is searched.
const maxScratchFacts = 200

// scratch follows, backwards, the files that were never part of the work: those
// that the session made and removed again, such as a test written to try a fix,
// and those that only a tool had changed. Their edits leave every check standing.
type scratch struct{ files []string }

// covers reports whether an edit is to such a file. It must be given every edit, newest first.
func (s *scratch) covers(edit *Fact, l *Log) bool {
	switch {
	case edit.Path == "":
	case edit.Step.Reverts && !strings.Contains(edit.Path, "*"):
		return !l.precedes(edit, func(f *Fact) bool { return f.Role == Edit && (f.Path == edit.Path || f.Path == "") })
	case edit.Step.Removes && (hasFolder(l.Relative(edit.Path), "dist", "build", "out", "target", "coverage") ||
		l.precedes(edit, func(f *Fact) bool { return f.Path == edit.Path && f.Creates() })):
		s.files = append(s.files, edit.Path)
	}
	return slices.Contains(s.files, edit.Path)
}

// precedes reports whether one of the facts shortly before the given one matches.
func (l *Log) precedes(fact *Fact, match func(*Fact) bool) bool {
	seen := -1
	for _, f := range l.Facts() {
		if seen >= 0 && match(f) {
			return true
		}
		if seen >= 0 || f == fact {
			if seen++; seen == maxScratchFacts {
				break
			}
		}
	}
	return false
}

// Creates reports whether an edit made a new file, as far as the transcript tells.
func (f *Fact) Creates() bool {
	if f.Entry.Kind == Command {
		return f.Role == Edit && !f.Step.Removes && f.Step.Old == "" && f.Step.New != ""
	}
	return f.Entry.Kind == FileWrite && f.Entry.Result().Created
}
