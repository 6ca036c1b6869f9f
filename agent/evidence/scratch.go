package evidence

import "slices"

// maxScratchFacts is how far back the creation of a removed file is searched for.
const maxScratchFacts = 200

// scratch follows, backwards, the files that the session made and removed again,
// such as a test written to try a fix. Their edits leave every check standing.
type scratch struct{ files []string }

// covers reports whether an edit is to such a file. It must be given every edit, newest first.
func (s *scratch) covers(edit *Fact, l *Log) bool {
	if edit.Step.Removes && edit.Path != "" && l.madeBefore(edit) {
		s.files = append(s.files, edit.Path)
	}
	return slices.Contains(s.files, edit.Path)
}

// madeBefore reports whether the file that a fact removes was created in the same turn or the one before.
func (l *Log) madeBefore(removal *Fact) bool {
	seen, removedAt := 0, -1
	for age, f := range l.Facts() {
		switch {
		case f == removal:
			removedAt = age
		case removedAt < 0:
		case seen == maxScratchFacts || age > removedAt+1:
			return false
		case f.Path == removal.Path && f.Creates():
			return true
		default:
			seen++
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
