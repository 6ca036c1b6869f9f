package evidence

import (
	"iter"
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/policy"
)

// Log is a session's evidence. It is not safe for concurrent use.
type Log struct {
	History
	roots   []string
	nonCode []string
	checks  []check.Custom
	lines   map[commandLine][]check.Step
	// changed is what the work tree said, once it has been asked.
	changed []FileChange
}

// NewLog reads a history in which the given folders are the project. The history may be nil, to judge single calls.
func NewLog(history History, layout policy.Layout, roots ...string) *Log {
	l := &Log{History: history, nonCode: layout.NonCode, lines: map[commandLine][]check.Step{}}
	for _, root := range roots {
		if root = Resolve("", root); root != "" {
			l.roots = append(l.roots, root)
		}
	}
	for _, c := range layout.Checks {
		l.checks = append(l.checks, check.Custom{Command: c.Command, Kinds: kindNamed(c.Kind)})
	}
	return l
}

func kindNamed(name string) check.Kind {
	for kind := check.Kind(1); kind != 0; kind <<= 1 {
		if kind.String() == name {
			return kind
		}
	}
	return 0
}

// Configured returns the repository's own command for one of the kinds, or "".
func (l *Log) Configured(kinds check.Kind) string {
	for _, c := range l.checks {
		if c.Kinds&kinds != 0 {
			return c.Command
		}
	}
	return ""
}

// place returns a resolved path relative to the project, and whether it lies there.
func (l *Log) place(file string) (rel string, inside bool) {
	for _, root := range l.roots {
		if rel, ok := Within(root, file); ok {
			return rel, true
		}
	}
	return file, len(l.roots) == 0
}

// Root returns the project's folder, or "" if it is unknown.
func (l *Log) Root() string {
	if len(l.roots) == 0 {
		return ""
	}
	return l.roots[0]
}

// Relative returns a resolved path as the project's people would write it.
func (l *Log) Relative(file string) string {
	rel, _ := l.place(file)
	return rel
}

// Classify says how much a change to the file at a resolved path can matter, and whether it lies outside the project.
func (l *Log) Classify(file string) (class Class, outside bool) {
	rel, inside := l.place(file)
	switch {
	case !inside && (temporary(file) || strings.Contains(file, "/.") && !strings.Contains(file, "worktrees/")),
		inside && hasAnyPrefix(rel, "tmp/", ".tmp/", "temp/", "scratch/"),
		inside && slices.ContainsFunc(l.nonCode, func(pattern string) bool { return matchPath(pattern, rel) }):
		return Inert, !inside
	}
	return ClassOf(rel), !inside
}

// Facts yields the session's facts, newest first, each with the number of
// prompts that a person has written since: 0 is the turn at hand. A check that
// ran in the background has the outcome that was later reported.
func (l *Log) Facts() iter.Seq2[int, *Fact] {
	return func(yield func(int, *Fact) bool) {
		var later sequel
		age := 0
		for e := range l.Entries() {
			for _, fact := range slices.Backward(l.witnessed(l.FactsOf(e))) {
				if !yield(age, later.settle(fact)) {
					return
				}
			}
			if e.Turn && e.Kind != Report {
				age++
			}
		}
	}
}

// InTurn reports whether a fact of the turn at hand matches. They are tried newest first.
func (l *Log) InTurn(match func(*Fact) bool) bool {
	for age, f := range l.Facts() {
		if age > 0 || match(f) {
			return age == 0
		}
	}
	return false
}
