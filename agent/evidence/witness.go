package evidence

import (
	"slices"
	"time"

	"stopgate/agent/check"
)

// FileChange is the time at which a file in the work tree last changed.
type FileChange struct {
	// Path is resolved.
	Path string
	Time time.Time
}

// Suspect reports whether the fact is a finished command that may have changed files without saying so.
func (f *Fact) Suspect() bool {
	return f.Entry.Kind == Command && (f.Step.MayWrite || f.Role == Opaque) && f.Role != Edit &&
		f.Entry.Answered && f.Verdict.Outcome != check.Pending
}

// Witness tells the log what the work tree says. From then on, a file that
// changed while a suspect command ran is that command's edit. Any other change
// is someone else's, and is no evidence.
func (l *Log) Witness(changes []FileChange) {
	l.changed = slices.DeleteFunc(changes, func(c FileChange) bool {
		class, _ := l.Classify(c.Path)
		return class != Logic
	})
}

// witnessed returns an entry's facts with the edits that the work tree shows.
func (l *Log) witnessed(facts []*Fact) []*Fact {
	if len(l.changed) == 0 {
		return facts
	}
	first := slices.IndexFunc(facts, (*Fact).Suspect)
	if first < 0 {
		return facts
	}
	suspect := facts[first]
	var edits []*Fact
	for _, c := range l.changed {
		if c.Time.Before(suspect.Entry.Time) || c.Time.Truncate(time.Millisecond).After(suspect.Entry.Ended) ||
			slices.ContainsFunc(facts, func(f *Fact) bool { return f.Path == c.Path || f.Step.Role == check.Format }) {
			continue
		}
		edits = append(edits, &Fact{Role: Edit, Entry: suspect.Entry, Step: suspect.Step, Path: c.Path, Class: Logic, Witnessed: true})
	}
	if len(edits) == 0 {
		return facts
	}
	// A script that rewrote the code did not run it, but a task may generate code and then check it.
	rest := facts[first:]
	if suspect.Kinds()&^check.Run == 0 {
		rest = rest[1:]
	}
	return slices.Concat(facts[:first], edits, rest)
}
