package evidence

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// Tweaks reports whether an edit to source code changes a style, a wording or a setting, and leaves the logic as it was.
func (f *Fact) Tweaks() bool {
	s := syntaxOf(f.Path)
	return f.Entry.Kind == FileEdit && len(f.Changes) > 0 && !slices.ContainsFunc(f.Changes, func(c Change) bool {
		return !bytes.Equal(s.outline(f.Path, c.Old), s.outline(f.Path, c.New))
	})
}

// Shuffles reports whether an edit only moves, copies or puts back code that was there. A temporary file may hold new code.
func (f *Fact) Shuffles() bool {
	return f.Step.Reverts || f.Step.Stashes || f.Step.Tool == "git revert" ||
		slices.Contains([]string{"mv", "git mv", "cp"}, f.Step.Tool) && !ContainsAny(f.Step.Text, "tmp", "temp", ".new")
}

// outline returns the essence of source text without its declarations of style and the values of its literals.
func (s syntax) outline(file, text string) (out []byte) {
	var code strings.Builder
	for line := range strings.Lines(text) {
		if !declares(file, strings.TrimSpace(line)) {
			code.WriteString(line)
		}
	}
	for rest := string(s.essence(code.String())); rest != ""; {
		n := quoted(rest)
		if n == 0 && (len(out) == 0 || !wordByte(out[len(out)-1])) {
			n = len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		}
		if n > 0 {
			out, rest = append(out, '"'), rest[n:]
		} else {
			out, rest = append(out, rest[0]), rest[1:]
		}
	}
	return out
}

// declares reports whether a line is a component's style rule, or a shell's alias or variable.
func declares(file, line string) bool {
	if languageOf(file) == shellScript {
		return hasAnyPrefix(line, "alias ", "export ")
	}
	property, _, _ := strings.Cut(line, ": ")
	return shell.OneOf(path.Ext(file), ".vue .svelte .astro") && strings.HasSuffix(line, ";") && strings.Trim(property, "abcdefghijklmnopqrstuvwxyz-") == ""
}
