package check

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// MaxOutput is how much of an output is read, in bytes: its start and,
	// three times as much, its end, where summaries are.
	MaxOutput = 1 << 20
	// maxLines is how many lines are read, shared out in the same way.
	maxLines = 20_000
	// maxLine is how much of one line is read. Summaries are short; what is
	// longer is data.
	maxLine = 400
)

// splitLines returns the lines that have text, trimmed and without colours.
func splitLines(output string) []string {
	if len(output) > MaxOutput {
		output = output[:MaxOutput/4] + "\n" + output[len(output)-MaxOutput/4*3:]
	}
	output = plain(output)
	lines := make([]string, 0, strings.Count(output, "\n")+1)
	for output != "" {
		var line string
		line, output, _ = strings.Cut(output, "\n")
		// A carriage return starts the line afresh, as on a terminal.
		line = strings.TrimSpace(line)
		line = strings.TrimSpace(line[strings.LastIndexByte(line, '\r')+1:])
		if len(line) > maxLine {
			end := maxLine
			for end > 0 && !utf8.RuneStart(line[end]) {
				end--
			}
			line = line[:end]
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) > maxLines {
		lines = append(lines[:maxLines/4], lines[len(lines)-maxLines/4*3:]...)
	}
	return lines
}

// plain removes a terminal's control sequences.
func plain(text string) string {
	if strings.IndexByte(text, 0x1b) < 0 {
		return text
	}
	var kept strings.Builder
	kept.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, "\x1b")
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		end := 0
		switch {
		case strings.HasPrefix(after, "["):
			for end = 1; end < len(after) && after[end] >= ' ' && after[end] < '@'; {
				end++
			}
		case strings.HasPrefix(after, "]"):
			end = strings.IndexAny(after, "\a\x1b\n") - 1
		case strings.HasPrefix(after, "("):
			end = 1
		}
		if end < 0 || end >= len(after) || after[end] == '\n' {
			end = max(end, 0) - 1
		}
		text = after[min(end+1, len(after)):]
	}
}

// withoutLabel removes what a task runner, a container or a log puts in front of
// a tool's line: "[lint] ", "web:test: ", "apps/web test: ", "api-1  | ", "#12 3.4 ", "17:".
func withoutLabel(line string) (string, bool) {
	end := -1
	first, rest, _ := strings.Cut(line, " ")
	second, _, _ := strings.Cut(rest, " ")
	digits := len(line) - len(strings.TrimLeft(line, "0123456789"))
	switch {
	case line[0] == '[':
		end = strings.Index(line, "] ") + 1
	case digits > 0 && digits < len(line) && (line[digits] == ':' || line[digits] == '-' || line[digits] == '\t') && !strings.HasSuffix(first, "Z"):
		end = digits + 1
	case strings.HasSuffix(first, ":") && strings.Count(first, ":") > 1, digits == 4 && strings.HasSuffix(first, "Z"), first == "remote:":
		end = len(first)
	case strings.HasSuffix(second, ":") && strings.Contains(first, "/"), line[0] == '#' && len(first) > 1 && isDigit(first[1]):
		end = len(first) + 1 + len(second)
	case strings.HasPrefix(strings.TrimLeft(rest, " "), "| "):
		end = strings.IndexByte(line, '|') + 1
	}
	if end <= 0 || end >= len(line) {
		return "", false
	}
	line = strings.TrimSpace(line[end:])
	return line, line != ""
}

// troubled reports whether a line that no table knows speaks of a failure.
func troubled(line string) bool {
	if startsWithTick(line) || strings.HasPrefix(line, "ok ") || strings.HasSuffix(line, " 0") || strings.HasSuffix(line, "[]") {
		return false
	}
	previous := ""
	for word := range strings.FieldsSeq(line) {
		word = strings.Trim(word, ".,:;!()[]*")
		for _, bad := range [...]string{"fail", "failed", "failure", "failures", "failing", "error", "errors", "fatal", "panic", "✗", "✖", "✘", "❌"} {
			if strings.EqualFold(word, bad) && previous != "0" && !strings.EqualFold(previous, "no") && previous != "without" {
				return true
			}
		}
		previous = word
	}
	return false
}

// closingLines is how near the end of its output a program that gives up says so.
const closingLines = 2

// EndsBadly reports whether the last lines of an output, whose program is not known, speak of a failure.
func EndsBadly(output string) bool {
	lines := splitLines(output[max(0, len(output)-closingLines*2*maxLine):])
	return slices.ContainsFunc(lines[max(0, len(lines)-closingLines):], func(line string) bool {
		sense := readSignal(line).sense
		return (sense >= fails || sense == nothing && troubled(line)) && !strings.Contains(line, " at exit") // leaks found on the way out
	})
}

func startsWithTick(line string) bool {
	first, _ := utf8.DecodeRuneInString(line)
	return first == '✓' || first == '✔' || first == '√' || first == '✅'
}
