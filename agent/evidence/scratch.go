package evidence

import (
	"iter"
	"path"
	"slices"
	"strings"

	"stopgate/agent/shell"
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
	case edit.Step.Removes && (throwaway(edit.Path) || hasFolder(l.Relative(edit.Path), "dist", "build", "out", "target", "coverage") ||
		l.precedes(edit, func(f *Fact) bool { return names(edit.Path, f.Path) && f.Creates() })):
		s.files = append(s.files, edit.Path)
	}
	return slices.ContainsFunc(s.files, func(removed string) bool { return names(removed, edit.Path) })
}

// throwaway reports whether a file's name says that it was never meant to stay.
func throwaway(file string) bool {
	return slices.ContainsFunc(NameWords(path.Base(file)), func(word string) bool { return shell.OneOf(word, "debug tmp temp scratch repro old backup") })
}

// names reports whether a command's operand, which may be a pattern, stands for a file.
func names(operand, file string) bool {
	fits, _ := path.Match(operand, file) // a malformed pattern is a plain name
	return fits || operand == file
}

// precedes reports whether one of the facts shortly before the given one matches.
func (l *Log) precedes(fact *Fact, match func(*Fact) bool) bool {
	for f := range l.before(fact) {
		if match(f) {
			return true
		}
	}
	return false
}

// before yields the facts shortly before the given one, newest first.
func (l *Log) before(fact *Fact) iter.Seq[*Fact] {
	return func(yield func(*Fact) bool) {
		seen := -1
		for _, f := range l.Facts() {
			if seen >= 0 && !yield(f) {
				return
			}
			if seen >= 0 || f == fact {
				if seen++; seen == maxScratchFacts {
					return
				}
			}
		}
	}
}

// Creates reports whether an edit made a new file, as far as the transcript tells.
func (f *Fact) Creates() bool {
	if f.Entry.Kind == Command {
		return f.Role == Edit && !f.Step.Removes && (f.Step.Old == "" && f.Step.New != "" || f.Step.Tool == "cp")
	}
	return f.Entry.Kind == FileWrite && f.Entry.Result().Created
}
