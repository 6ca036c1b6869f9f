package check

import (
	"path"
	"strings"
	"unicode/utf8"
)

// A sense is what a line of output means for the command that printed it.
type sense uint8

const (
	nothing  sense = iota
	progress       // one test passed, or a tool is at work
	warns          // a finding that its tool does not call an error
	passes         // a summary of success
	noTests        // a summary of nothing
	fails          // a summary of failure, which stands whatever follows
	faults         // one failure or diagnostic, which a passing test may have printed
	crashes        // an uncaught error, which counts only if nothing passed after it
	errs           // a line that calls itself an error, the weakest sign
	missing        // the program or task does not exist
	waits          // not finished
)

// A signal is a line of output that means something.
type signal struct {
	sense    sense
	kinds    Kind // the kinds of check that it speaks for; zero if any
	family   family
	passed   int  // the tests that it counts as passing
	last     bool // it ends its tool's output
	coverage bool // its failure is one of coverage
	nested   bool // it stood behind a label or a name, so it may be one of several suites
}

// A mark is a form of line. In a pattern "*" stands for any text, and a pattern
// must cover the whole line.
type mark struct {
	pattern string
	sense   sense
	kinds   Kind
	family  family
}

// match reports whether line has the form of pattern.
func match(pattern, line string) bool {
	part, pattern, more := strings.Cut(pattern, "*")
	line, ok := strings.CutPrefix(line, part)
	for ok && more {
		if part, pattern, more = strings.Cut(pattern, "*"); !more {
			return strings.HasSuffix(line, part)
		}
		_, line, ok = strings.Cut(line, part)
	}
	return ok && line == ""
}

// readSignal returns what a line means, looking behind up to two labels.
func readSignal(line string) signal {
	if isCommitLine(line) {
		return signal{}
	}
	var vague signal // all that a line says with its label on
	for labels := 0; ; labels++ {
		sig := readBare(line)
		if sig.sense == progress && sig.kinds == 0 {
			vague = sig
		} else if sig.sense != nothing {
			if sig.nested = sig.nested || labels > 0; labels > 0 && sig.sense == fails && sig.kinds&Test != 0 && sig.family == anyFamily {
				sig.sense = faults
			}
			return sig
		}
		var ok bool
		if line, ok = withoutLabel(line); !ok || labels == 2 {
			return vague
		}
	}
}

// isCommitLine recognises "[main 1a2b3c4] subject", whose subject may say anything.
func isCommitLine(line string) bool {
	label, _, ok := strings.Cut(line, "] ")
	hash := label[strings.LastIndexByte(label, ' ')+1:]
	return ok && line[0] == '[' && len(hash) >= 7 && strings.Trim(hash, "0123456789abcdef") == ""
}

func readBare(line string) signal {
	// Swift starts its summary with a symbol that depends on the platform.
	if _, rest, _ := strings.Cut(line, " "); line[0] >= utf8.RuneSelf && strings.HasPrefix(strings.TrimSpace(rest), "Test run with ") {
		line = strings.TrimSpace(rest)
	}
	for i := range marks {
		m := &marks[i]
		if m.pattern[0] == line[0] && match(m.pattern, line) {
			return m.signal(line)
		}
	}
	if sig := readSummary(line); sig.sense != nothing {
		return sig
	}
	if startsWithTick(line) {
		return signal{sense: progress}
	}
	if sig := readDiagnostic(line); sig.sense != nothing {
		return sig
	}
	// Python quotes the name of a module that the code imports, and not that of one which it was told to run.
	if _, name, ok := strings.Cut(line, "No module named "); ok && !strings.HasPrefix(name, "'") {
		return signal{sense: missing}
	}
	for i := range innerMarks {
		if m := &innerMarks[i]; strings.HasPrefix(line, m.pattern) || m.pattern[0] != '*' && strings.Contains(line, m.pattern) {
			return m.signal(line)
		}
	}
	if word, _, _ := strings.Cut(line, ":"); !strings.Contains(word, " ") && len(word) > len("Error") &&
		(strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")) {
		return signal{sense: crashes}
	}
	return signal{}
}

func (m *mark) signal(line string) signal {
	return signal{
		sense: m.sense, kinds: m.kinds, family: m.family,
		last: line == "OK" || strings.HasPrefix(line, "FAILED ("), coverage: strings.Contains(m.pattern, "overage"),
	}
}

// readDiagnostic reads "file:line:column: message" and "file(line,column): message".
func readDiagnostic(line string) signal {
	place, message, ok := strings.Cut(line, ": ")
	if !ok || strings.Contains(place, " ") {
		return signal{}
	}
	end := strings.IndexAny(place[min(2, len(place)):], ":(") + 2 // past a drive letter
	if end < 2 || end+1 >= len(place) || !isDigit(place[end+1]) {
		return signal{}
	}
	hasColumn := strings.ContainsAny(place[end+1:], ":,")
	switch ext := path.Ext(place[:end]); {
	case strings.HasPrefix(message, "warning"), strings.HasPrefix(message, "note"):
		return signal{sense: progress}
	case strings.HasPrefix(message, "error TS"):
		return signal{sense: faults, kinds: Types | Build, family: javascript}
	case strings.HasPrefix(message, "error"), strings.HasPrefix(message, "fatal error"):
		return signal{sense: faults, kinds: Types | Build}
	case ext == ".go" && hasColumn && isLinterName(message[strings.LastIndexByte(message, ' ')+1:]):
		return signal{sense: faults, kinds: Lint, family: golang}
	case ext == ".go" && hasColumn:
		return signal{sense: faults, kinds: static, family: golang}
	case ext == ".py" && hasColumn && len(message) > 3 && isLetter(message[0]) && isDigit(message[3]):
		return signal{sense: faults, kinds: Lint, family: python}
	}
	return signal{}
}

// isLinterName recognises the "(errcheck)" that ends a line of golangci-lint.
func isLinterName(word string) bool {
	return match("(*)", word) && word != "(typecheck)" && strings.Trim(word, "()abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}
