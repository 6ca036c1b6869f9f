package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/shell"
)

const (
	// maxTokenBytes is the most code that a repair may change in a file which the linter did not name: a few tokens.
	maxTokenBytes = 24
	// maxSignatureBytes is the most that it may change there for a type checker, which names the caller of what is wrong: a signature.
	maxSignatureBytes = 120
	// maxRepairBytes is the most that it may change, old and new together, in a file which the linter named: some twenty lines.
	maxRepairBytes = 1000
)

// tidies reports whether an edit only cleans up after the work, and so leaves
// earlier checks standing. later holds the facts that came after it.
func (l *Log) tidies(edit *Fact, later []*Fact) bool {
	replaces := edit.Entry.Kind == FileEdit || edit.Step.Old != ""
	return len(edit.Changes) > 0 && (edit.addsSettings() || replaces && (l.removesTraces(edit) || l.repairs(edit, later)))
}

// repairs reports whether an edit answers a linter or a type checker: the last
// one before it in its turn complained, and one after it approved. What such
// tools ask for keeps the behaviour, unless it is to take a function apart.
func (l *Log) repairs(edit *Fact, later []*Fact) bool {
	approval := slices.IndexFunc(later, func(f *Fact) bool { return f.Passed() && f.Proves(check.Lint|check.Types|check.Build) })
	// Hooks that refused a commit may let the next one through without a word.
	committed := slices.ContainsFunc(later, func(f *Fact) bool { return f.Step.Role == check.Commit && f.Entry.Succeeded() && !f.Failed() })
	if approval < 0 && !committed {
		return false
	}
	size, name := edit.changedBytes(), path.Base(edit.Path)
	if size > maxRepairBytes {
		return false
	}
	for f := range l.before(edit) {
		if f.Entry.Turn {
			break
		}
		if f.Role != Check || f.Kinds()&(check.Lint|check.Types) == 0 || f.Failed() && f.Verdict.FailedKinds == check.Test {
			continue
		}
		output := f.Entry.Result().Output
		named := strings.Contains(output, name)
		switch {
		case approval < 0 && (f.Step.Role != check.Commit || !f.Failed()):
			return false
		case f.Failed() && f.Verdict.FailedKinds&check.Test == 0:
			return edit.Class == Config || size <= maxTokenBytes || size <= maxSignatureBytes && f.Step.OnlyTypes || named && !asksForRewrite(output)
		case f.Passed() && (f.Kinds()&check.Test == 0 || size <= maxTokenBytes) && named && strings.Contains(output, "warning"):
			return !strings.Contains(later[approval].Entry.Result().Output, name) && !asksForRewrite(output)
		case approval < 0 || f.Entry != edit.Entry && f.Step.Tool == later[approval].Step.Tool:
			return false // it had nothing to complain of
		}
	}
	return false
}

// asksForRewrite reports whether a linter complains of a function's size or shape.
func asksForRewrite(output string) bool {
	return ContainsAny(output, "omplex", "cyclo", "gocognit", "funlen", "nestif", "too many", "Too many", "too_many", "MethodLength", "AbcSize")
}

// changedBytes measures the code that an edit changed, apart from comments, layout and imports that it dropped.
func (f *Fact) changedBytes() (size int) {
	s := syntaxOf(f.Path)
	for _, c := range f.Changes {
		c = Change{string(s.essence(c.Old)), string(s.essence(c.New))}.core()
		if c.New != "" || !ContainsAny(c.Old, "import", "use ") {
			size = max(size, len(c.Old)+len(c.New))
		}
	}
	return size
}

// removesTraces reports whether an edit only takes out print statements that the session had put in.
func (l *Log) removesTraces(edit *Fact) bool {
	var traces []string
	for _, c := range edit.Changes {
		if len(c.New) >= len(c.Old) || !ContainsAny(c.Old, "rint", "log", "Log", "dbg", "puts", "dump", "inspect") {
			return false
		}
		removed, only := extraLines(c.Old, c.New)
		if !only || len(removed) == 0 || slices.ContainsFunc(removed, func(line string) bool { return !prints(line) }) {
			return false
		}
		traces = append(traces, removed...)
	}
	return l.precedes(edit, func(f *Fact) bool {
		return f.Path == edit.Path && slices.ContainsFunc(f.Changes, func(c Change) bool { return strings.Contains(c.New, traces[0]) })
	})
}

func prints(line string) bool {
	return hasAnyPrefix(line, "print", "eprint", "debugPrint(", "console.", "fmt.Print", "fmt.Fprint", "log.", "logger.", "t.Log", "dbg", "puts ",
		"System.out.", "System.err.", "Log.", "NSLog(", "Debug.Log", "Console.Write", "fprintf(stderr", "var_dump(", "dump(", "error_log(", "IO.inspect")
}

// addsSettings reports whether an edit only adds dependencies, tasks or settings, as when a package that
// was installed by hand is written down. A check's own settings and data may change what it finds even so.
func (f *Fact) addsSettings() bool {
	dir, name := path.Split(strings.ToLower(f.Path))
	if f.Class != Config || hasFolder(dir, "testdata", "fixtures") || hasAnyPrefix(name, "tsconfig", "jest", "vitest", "pytest", "phpunit", ".golangci") ||
		ContainsAny(name, "eslint", "schema", "dockerfile", "cmake") || !shell.OneOf(cmp.Or(path.Ext(name), "none"), "none .json .toml .yaml .yml .ini .cfg .conf .properties .env .txt") {
		return false
	}
	if f.Entry.Kind != FileEdit {
		return f.Creates()
	}
	return !slices.ContainsFunc(f.Changes, func(c Change) bool {
		_, only := extraLines(c.New, c.Old)
		return !only
	})
}

// extraLines returns the lines that longer has beyond those of shorter, and whether that is the only difference.
func extraLines(longer, shorter string) (extra []string, only bool) {
	lines := func(text string) (kept []string) {
		for line := range strings.Lines(text) {
			if line = strings.Trim(line, " \t\r\n,"); line != "" {
				kept = append(kept, line)
			}
		}
		return kept
	}
	rest := lines(shorter)
	for _, line := range lines(longer) {
		if len(rest) > 0 && rest[0] == line {
			rest = rest[1:]
		} else {
			extra = append(extra, line)
		}
	}
	return extra, len(rest) == 0
}
