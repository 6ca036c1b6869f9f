package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxExpanded bounds the text that variables, loops and inner shells may add
// to a line, since "a=$a$a" doubles it each time.
const maxExpanded = 8 * MaxSize

// maxAssignments bounds the list that each expansion searches.
const maxAssignments = 2 * MaxCommands

type variable struct {
	name, value string
	reports     Set // the commands whose status the value holds
}

func (r *reader) set(name, value string) {
	if len(r.variables) >= maxAssignments {
		r.err = ErrTooLarge
		return
	}
	r.variables = append(r.variables, variable{name, value, r.reported})
	r.reported, r.env = Set{}, &binding{name, value, r.env}
}

// assign sets variables. Its status is that of the last command substitution.
func (r *reader) assign(assigns []*syntax.Assign, in scope) Set {
	var status Set
	for _, assign := range assigns {
		if assign.Name == nil || assign.Naked {
			continue
		}
		before := len(r.commands)
		value := r.word(assign.Value, in)
		if assign.Array != nil || assign.Append {
			value = "$" + assign.Name.Value
		}
		r.set(assign.Name.Value, value)
		if len(r.commands) > before {
			status = r.substituted
		}
	}
	return status
}

func (r *reader) words(words []*syntax.Word, in scope) []string {
	fields := make([]string, 0, len(words))
	for _, word := range words {
		if source := r.text(word); r.arguments != nil && OneOf(source, `"$@" $@ $*`) {
			fields = append(fields, r.arguments...)
			r.spend(len(r.arguments))
			continue
		}
		value := r.word(word, in)
		if _, bare := word.Parts[0].(*syntax.ParamExp); bare && len(word.Parts) == 1 && !strings.Contains(value, "$") {
			fields = append(fields, strings.Fields(value)...)
		} else {
			fields = append(fields, value)
		}
	}
	return fields
}

// spend counts n bytes against maxExpanded, and reports whether to go on.
func (r *reader) spend(n int) bool {
	if r.expanded += n; r.expanded > maxExpanded {
		r.err = ErrTooLarge
	}
	return r.err == nil
}

func (r *reader) word(word *syntax.Word, in scope) string {
	if word == nil {
		return ""
	}
	return r.join(word.Parts, "", in)
}

// heredoc returns a body as written, after running its substitutions.
func (r *reader) heredoc(body *syntax.Word, in scope) string {
	if body == nil {
		return ""
	}
	return r.join(body.Parts, "$`", in)
}

// join expands parts. A backslash quotes the bytes in escapable, or any byte if
// that is empty.
func (r *reader) join(parts []syntax.WordPart, escapable string, in scope) string {
	if len(parts) == 1 {
		return r.part(parts[0], escapable, in)
	}
	var joined strings.Builder
	for _, part := range parts {
		joined.WriteString(r.part(part, escapable, in))
	}
	return joined.String()
}

func (r *reader) part(part syntax.WordPart, escapable string, in scope) string {
	var value string
	switch part := part.(type) {
	case *syntax.Lit:
		value = unescape(part.Value, escapable)
	case *syntax.SglQuoted:
		value = part.Value
	case *syntax.DblQuoted:
		return r.join(part.Parts, "$`\"\\", in)
	case *syntax.ParamExp:
		value = r.parameter(part)
	case *syntax.CmdSubst:
		value = r.substitute(part.Stmts, r.text(part), in)
	case *syntax.ProcSubst:
		r.substitute(part.Stmts, "", in)
		value = r.text(part)
	default:
		value = r.text(part)
	}
	if !r.spend(len(value)) {
		return ""
	}
	return value
}

func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

// substitute walks a command substitution and returns what it prints, where
// that can be told, or else its source.
func (r *reader) substitute(stmts []*syntax.Stmt, source string, in scope) string {
	in.stdout, in.input, in.inputFile, in.fed = Stream{To: Captured}, "", "", false
	before, reported, last := len(r.commands), r.reported, r.last
	r.substituted = r.subshell(func() Set { return r.list(stmts, in) })
	r.reported, r.last = reported, last
	if len(r.commands) != before+1 {
		return source
	}
	switch c := &r.commands[before]; {
	case c.Name() == "mktemp":
		return "/tmp/mktemp" + strconv.Itoa(before)
	case c.Name() == "pwd", slices.Contains(c.Words, "--show-toplevel"):
		// The top of the repository is not known; the directory is within it.
		return r.dir
	case c.Name() == "cat" && len(c.Words) == 1 && c.Input != "":
		return strings.TrimRight(c.Input, "\n")
	}
	return source
}

func (r *reader) parameter(exp *syntax.ParamExp) string {
	source := r.text(exp)
	if OneOf(source, "${PIPESTATUS[0]} $PIPESTATUS ${pipestatus[1]} $pipestatus[1]") {
		r.reported = r.firstStage
		return StatusWord
	}
	if exp.Param == nil || !exp.Short && len(source) != len(exp.Param.Value)+len("${}") {
		return source
	}
	return r.lookUp(exp.Param.Value, source)
}

// lookUp returns a variable's value, or unknown if the line does not show it.
func (r *reader) lookUp(name, unknown string) string {
	for i := len(r.variables) - 1; i >= 0; i-- {
		if v := &r.variables[i]; v.name == name {
			r.reported = r.reported.Union(v.reports)
			return v.value
		}
	}
	switch name {
	case "?", "LASTEXITCODE":
		r.reported = r.last
		return StatusWord
	case "HOME", "env:USERPROFILE":
		return "~"
	case "PWD":
		return r.dir
	case "TMPDIR", "TEMP", "TMP", "env:TEMP", "env:TMP":
		return "/tmp"
	}
	if len(name) == 1 && name[0] > '0' && name[0] <= '9' && int(name[0]-'0') <= len(r.arguments) {
		return r.arguments[name[0]-'1']
	}
	return unknown
}
