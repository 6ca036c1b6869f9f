package evidence

import (
	"bytes"
	"slices"
	"strings"
)

// cosmetic reports whether a change to a file touches only comments and layout.
// before is the file's text up to the change, or "" if that is not known.
func cosmetic(file, before string, change Change) bool {
	s := syntaxOf(file)
	known := before != ""
	before = s.context(before)
	old, fresh := s.essence(before+change.Old), s.essence(before+change.New)
	if !known && strings.IndexAny(change.Old, " \t\r\n") != 0 && strings.IndexAny(change.New, " \t\r\n") != 0 {
		// The fragment starts somewhere in a line, whose indentation it does not show.
		old, fresh = bytes.TrimSpace(old), bytes.TrimSpace(fresh)
	}
	return bytes.Equal(old, fresh) || sameImports(change.Old, change.New)
}

// context returns as much of the text before a change as shows whether it is in a comment: its line, or the open block comment.
func (s syntax) context(before string) string {
	start := len(before)
	// Most files hold no block comment, which a search forwards shows sooner.
	if s.open != "" && strings.Contains(before, s.open) && !strings.Contains(before[strings.LastIndex(before, s.open)+len(s.open):], s.close) {
		start = strings.LastIndex(before, s.open)
	} else if s.indented && strings.Count(before, `"""`)%2 == 1 {
		start = strings.LastIndex(before, `"""`)
	}
	return before[strings.LastIndexByte(before[:start], '\n')+1:]
}

// mayBeComment reports whether the text before a change may leave it inside a comment.
func (s syntax) mayBeComment(before string) bool {
	context := s.context(before)
	return slices.ContainsFunc([]string{s.line, s.open, s.innerOpen, `"""`}, func(mark string) bool { return mark != "" && strings.Contains(context, mark) })
}

// essence returns source text without its comments, its layout and the other
// choices that formatters make: the kind of quote, trailing commas, semicolons.
// The text may be a fragment, which starts or ends in the middle of a comment.
func (s syntax) essence(text string) []byte {
	out := make([]byte, 0, len(text))
	depth, spaced := 0, false
	// indent is the current line's, until its first token is written.
	indent, starting := "", true
	for text != "" {
		if starting && indent == "" {
			indent = text[:len(text)-len(strings.TrimLeft(text, " \t"))]
		}
		c := text[0]
		if skip := s.comment(text, starting, spaced); skip > 0 {
			text, spaced = text[skip:], true
			continue
		}
		if c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == ';' && endsLine(text[1:]) {
			if text, spaced = text[1:], true; c == '\n' {
				indent, starting = "", true
			}
			continue
		}
		switch {
		case starting && s.indented && depth <= 0:
			out = append(append(out, '\n'), indent...)
		case spaced && len(out) > 0 && wordByte(c) && wordByte(out[len(out)-1]):
			out = append(out, ' ')
		}
		starting, spaced = false, false
		if n := quoted(text); n > 0 {
			out = append(append(append(out, '"'), text[1:n-1]...), '"')
			text = text[n:]
			continue
		}
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			out, depth = bytes.TrimSuffix(out, []byte(",")), depth-1
		}
		out, text = append(out, c), text[1:]
	}
	return out
}

// comment returns the length of the comment that the text starts with, or 0.
func (s syntax) comment(text string, starting, spaced bool) int {
	until := func(from int, end string, keep int) int {
		if i := strings.Index(text[from:], end); i >= 0 {
			return from + i + len(end) - keep
		}
		return len(text)
	}
	switch c := text[0]; {
	case s.line != "" && c == s.line[0] && strings.HasPrefix(text, s.line):
		if !starting && !spaced || strings.HasPrefix(text, "//go:") || strings.HasPrefix(text, "#!") {
			return 0 // part of a URL or an expression, or a directive
		}
		return until(0, "\n", 1)
	case s.open != "" && c == s.open[0] && strings.HasPrefix(text, s.open):
		return until(len(s.open), s.close, 0)
	case s.innerOpen != "" && c == s.innerOpen[0] && strings.HasPrefix(text, s.innerOpen):
		return until(len(s.innerOpen), s.innerClose, 0)
	case starting && s.open == "/*" && c == '*' && (len(text) == 1 || strings.IndexByte(" /\r\n", text[1]) >= 0):
		line := until(0, "\n", 1) // the middle of a block comment, or its end
		if end := strings.Index(text[:line], "*/"); end >= 0 {
			return end + len("*/")
		}
		return line
	case starting && s.indented && (strings.HasPrefix(text, `"""`) || strings.HasPrefix(text, "'''")):
		return until(3, text[:3], 0) // a docstring
	}
	return 0
}

// quoted returns the length of the string literal that the text starts with, or 0.
func quoted(text string) int {
	quote := text[0]
	if quote != '"' && quote != '\'' && quote != '`' {
		return 0
	}
	if strings.HasPrefix(text, `"""`) || strings.HasPrefix(text, "'''") {
		if end := strings.Index(text[3:], text[:3]); end >= 0 {
			return end + 6
		}
	}
	for i := 1; i < len(text) && (text[i] != '\n' || quote == '`'); i++ {
		if text[i] == quote {
			return i + 1
		} else if text[i] == '\\' && quote != '`' {
			i++
		}
	}
	return 0
}

func endsLine(rest string) bool { return rest == "" || rest[0] == '\n' || rest[0] == '\r' }

func wordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// sameImports reports whether two texts are the same imports in another order.
func sameImports(a, b string) bool {
	sorted := func(text string) (lines []string, ok bool) {
		for line := range strings.Lines(text) {
			switch line = strings.TrimSpace(line); {
			case line == "":
			case hasAnyPrefix(line, "import ", "from ", "use ", "using ", "#include ") || quoted(line) == len(line):
				lines = append(lines, line)
			default:
				return nil, false
			}
		}
		slices.Sort(lines)
		return lines, true
	}
	x, ok := sorted(a)
	if !ok {
		return false
	}
	y, ok := sorted(b)
	return ok && slices.Equal(x, y)
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
