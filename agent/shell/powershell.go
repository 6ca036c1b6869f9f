package shell

import (
	"errors"
	"strings"
)

var errOpenQuote = errors.New("parse PowerShell line: a quote is not closed")

// ParsePowerShell is Parse for PowerShell. It reads statements, pipelines,
// quotes, here-strings, variables and redirects. The commands in a block are all
// Conditional, and common cmdlets come out as their POSIX equivalents
// (Select-Object -Last as tail), so that callers need one vocabulary.
func ParsePowerShell(line, dir string) ([]Command, error) {
	r := reader{state: state{dir: Resolve(dir, "")}}
	return r.finish(r.powerShell(line, scope{}))
}

// A psStage is one stage of a pipeline, with the operator that ends it.
type psStage struct {
	words     []string
	text, end string
	literal   bool // it starts with a string or a variable, so it is a value
	merged    bool // standard error joins standard output
}

func (r *reader) powerShell(script string, outer scope) Set {
	if len(script) > MaxSize {
		r.err = ErrTooLarge
	}
	var status, chain Set
	var operator string
	blocks, start := 0, 0
	for script != "" && r.err == nil {
		in := outer
		in.conditional = in.conditional || blocks > 0
		var stage psStage
		stage, script = r.psStage(script, &in)
		switch stage.end {
		case "{":
			blocks++
		case "}":
			blocks--
		}
		if len(stage.words) == 0 {
			continue
		}
		switch operator {
		case "&&":
			chain = status
		case "||":
			in.unless, in.conditional, chain = status, true, Set{}
		case "|":
			in.fed = true
		default:
			chain = Set{}
		}
		in.needs = in.needs.Union(chain)
		if stage.end == "|" {
			if stage.merged {
				in.stderr = Stream{To: Piped}
			}
			in.stdout = Stream{To: Piped}
		}
		middle := len(r.commands)
		own := r.psRun(stage, in)
		if in.fed {
			r.connect(start, middle)
		} else if own != (Set{}) && r.commands[len(r.commands)-1].Name() != "echo" {
			// $LASTEXITCODE is a program's, whatever cmdlets come after it.
			r.last = own
		}
		if len(r.commands) > middle {
			status = chain.Union(own)
		}
		start, operator = middle, stage.end
	}
	return status
}

func (r *reader) psRun(stage psStage, in scope) Set {
	words := stage.words
	if len(words) > 2 && words[1] == "=" {
		name := strings.Trim(stage.text[:max(0, strings.IndexByte(stage.text, '='))], "$ ")
		if len(words) == 3 {
			r.set(name, words[2])
			return Set{}
		}
		words, stage.literal = words[2:], false
		if in.stdout.To == Shown {
			in.stdout.To = Captured
		}
	}
	switch first := strings.ToLower(words[0]); {
	case OneOf(first, "if elseif else foreach for while try catch finally switch function param"):
		return Set{}
	case first == "&" || first == ".":
		words = words[1:]
	case stage.literal:
		words = append([]string{"echo"}, words...)
	default:
		words = r.cmdlet(words, &in)
	}
	return r.run(words, stage.text, in)
}

// psStage reads up to the next operator and returns the rest of the script.
func (r *reader) psStage(script string, in *scope) (stage psStage, rest string) {
	script = strings.TrimLeft(script, " \t\r")
	rest = script
	for rest != "" && r.err == nil {
		switch c := rest[0]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '(' || c == ')' || c == ',':
			rest = rest[1:]
		case strings.HasPrefix(rest, "`\n"), strings.HasPrefix(rest, "`\r\n"):
			_, rest, _ = strings.Cut(rest, "\n")
		case c == '#':
			_, rest, _ = strings.Cut(rest, "\n")
			return stage, rest
		case strings.HasPrefix(rest, "&&"), strings.HasPrefix(rest, "||"):
			stage.end = rest[:2]
			return stage, rest[2:]
		case strings.IndexByte(";\n|{}", c) >= 0:
			stage.end = rest[:1]
			return stage, rest[1:]
		case c == '>' || len(rest) > 1 && rest[1] == '>' && strings.IndexByte("123456*", c) >= 0:
			stage.merged = stage.merged || strings.HasPrefix(rest[1:], ">&1")
			rest = r.psRedirect(rest, in)
		default:
			if stage.words == nil {
				stage.literal = strings.IndexByte(`"'@$[`, c) >= 0
			}
			var word string
			word, rest = r.psWord(rest)
			stage.words, stage.text = append(stage.words, word), script[:len(script)-len(rest)]
		}
	}
	return stage, ""
}

func (r *reader) psRedirect(text string, in *scope) string {
	fd := "1"
	if text[0] != '>' {
		fd, text = text[:1], text[1:]
	}
	target, rest := r.psWord(strings.TrimLeft(text, "> "))
	r.send(in, fd, target, strings.HasPrefix(text, ">>"))
	return rest
}

// psWord reads one word, unquoted and expanded.
func (r *reader) psWord(text string) (word, rest string) {
	if strings.HasPrefix(text, `@"`) || strings.HasPrefix(text, "@'") {
		body, after, closed := strings.Cut(text[2:], "\n"+text[1:2]+"@")
		if !closed {
			r.err = errOpenQuote
		}
		return strings.Trim(body, "\r\n"), after
	}
	var value strings.Builder
	var quote byte
	i := 0
	for ; i < len(text) && (quote != 0 || strings.IndexByte(" \t\r\n;|{}(),", text[i]) < 0); i++ {
		switch c := text[i]; {
		case c == quote && i+1 < len(text) && text[i+1] == quote, c == '`' && quote != '\'' && i+1 < len(text):
			i++
			value.WriteByte(text[i])
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == '$' && quote != '\'':
			end := i + 1
			for end < len(text) && (isWordByte(text[end]) || text[i:end+1] == "$env:") {
				end++
			}
			if expansion := r.lookUp(text[i+1:end], text[i:end]); r.spend(len(expansion)) {
				value.WriteString(expansion)
			}
			i = end - 1
		default:
			value.WriteByte(c)
		}
	}
	if quote != 0 {
		r.err = errOpenQuote
	}
	return value.String(), text[i:]
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// cmdlets gives the POSIX program for each cmdlet and its aliases.
var cmdlets = [...]struct{ names, program string }{
	{"set-location push-location sl chdir cd", "cd"},
	{"pop-location", "popd"},
	{"get-content gc type cat", "cat"},
	{"select-string sls", "grep"},
	{"get-childitem gci dir ls test-path get-item", "ls"},
	{"write-host write-output write-error write-warning echo", "echo"},
	{"remove-item ri del erase rd rm", "rm"},
	{"move-item rename-item move ren mv", "mv"},
	{"copy-item copy cp", "cp"},
	{"new-item ni md", "mkdir"},
	{"invoke-webrequest invoke-restmethod iwr irm", "curl"},
	{"tee-object", "tee"},
	{"measure-object measure", "wc"},
	{"out-string out-host format-table format-list ft fl", "cat"},
	{"where-object where ? foreach-object % sort-object convertfrom-json convertto-json", "sort"},
	{"start-sleep get-location get-command get-process get-date resolve-path join-path", "true"},
	{"stop-process", "kill"},
}

// cmdlet rewrites a cmdlet's call as the POSIX command with the same effect.
func (r *reader) cmdlet(words []string, in *scope) []string {
	name := strings.ToLower(words[0])
	switch name {
	case "out-null":
		in.stdout = Stream{To: Discarded}
		return []string{"cat"}
	case "select-object", "select":
		switch flags := strings.ToLower(strings.Join(words, " ")); {
		case strings.Contains(flags, " -last"):
			return []string{"tail"}
		case strings.Contains(flags, " -first"):
			return []string{"head"}
		}
		return []string{"cat"}
	case "set-content", "add-content", "out-file":
		operands := psOperands(words[1:])
		if len(operands) == 0 {
			return words
		}
		r.send(in, "1", operands[0], name == "add-content")
		in.input = strings.Join(operands[1:], "\n")
		return []string{"cat"}
	}
	for _, c := range cmdlets {
		if OneOf(name, c.names) {
			return append([]string{c.program}, psOperands(words[1:])...)
		}
	}
	return words
}

// psOperands drops a cmdlet's parameter names, and the values of those that
// only tune it. The path comes first and the pattern before it, as in POSIX.
func psOperands(args []string) []string {
	var patterns, paths, others []string
	for i := 0; i < len(args); i++ {
		switch flag := strings.ToLower(args[i]); {
		case len(flag) < 2 || flag[0] != '-' || !isWordByte(flag[1]):
			others = append(others, args[i])
		case i+1 == len(args):
		case flag == "-pattern":
			i++
			patterns = append(patterns, args[i])
		case OneOf(flag, "-path -literalpath -filepath"):
			i++
			paths = append(paths, args[i])
		case OneOf(flag, "-encoding -erroraction -foregroundcolor -itemtype -tail -totalcount -context -method -timeoutsec"):
			i++
		}
	}
	return append(append(patterns, paths...), others...)
}
