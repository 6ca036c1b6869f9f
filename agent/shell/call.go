package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) call(call *syntax.CallExpr, in scope) Set {
	r.reported = Set{}
	if len(call.Args) == 0 {
		return r.assign(call.Assigns, in)
	}
	if len(call.Assigns) > 0 {
		defer func(outer *binding) { r.env = outer }(r.env)
	}
	for _, assign := range call.Assigns {
		if value := r.word(assign.Value, in); assign.Name != nil {
			r.env = &binding{assign.Name.Value, value, r.env}
		}
	}
	words := r.words(call.Args, in)
	if len(words) == 0 {
		return Set{}
	}
	for _, f := range slices.Backward(r.functions) {
		if f.name == words[0] && r.enter(&in) {
			source, arguments := r.source, r.arguments
			r.source, r.arguments = f.source, words[1:]
			status := r.statement(f.body, in)
			r.source, r.arguments = source, arguments
			return status
		}
	}
	return r.run(words, r.text(call), in)
}

// run records a simple command of either shell, looking through launchers and
// into inner shells.
func (r *reader) run(words []string, text string, in scope) Set {
	if len(words) == 0 || !r.enter(&in) {
		return Set{}
	}
	if inner, ok := unwrap(words); ok {
		in.moreArgs = in.moreArgs || inner.traits&addsArgs != 0
		if inner.traits&remote != 0 && !in.remote {
			in.remote, in.outerText = true, text
		}
		return r.subshell(func() Set {
			for _, word := range words[:max(0, len(words)-len(inner.words))] {
				if name, value, _ := strings.Cut(word, "="); isAssignment(word) {
					r.env = &binding{name, value, r.env}
				}
			}
			if inner.dir != "" {
				r.dir = Resolve(r.dir, inner.dir)
			}
			if inner.traits&joins != 0 {
				return r.inner(strings.Join(inner.words, " "), words, text, in, r.posix)
			}
			return r.run(inner.words, text, in)
		})
	}
	args := words[1:]
	switch Base(words[0]) {
	case "bash", "sh", "zsh", "dash", "ash", "ksh":
		if script, ok := inlineScript(args, in.input); ok {
			return r.subshell(func() Set {
				r.errexit, r.pipefail, r.arguments = false, false, nil
				r.options(args)
				return r.inner(script, words, text, in, r.posix)
			})
		}
	case "pwsh", "powershell", "cmd":
		if at := slices.IndexFunc(args, func(arg string) bool { return OneOf(strings.ToLower(arg), "-c -command /c //c") }); at >= 0 {
			return r.subshell(func() Set {
				return r.inner(strings.Join(args[at+1:], " "), words, text, in, r.powerShell)
			})
		}
	case "eval":
		return r.inner(strings.Join(args, " "), words, text, in, r.posix)
	case "find":
		if at := slices.IndexFunc(args, func(arg string) bool { return OneOf(arg, "-exec -execdir") }); at >= 0 && at+2 < len(args) {
			status := r.add(words[:at+1], text, in)
			in.moreArgs = true
			r.run(slices.DeleteFunc(slices.Clone(args[at+1:]), func(arg string) bool { return OneOf(arg, "; +") }), text, in)
			return status
		}
	case "set":
		r.options(args)
		return Set{}
	case "exit", "return":
		r.exit(args, in)
		return r.reported
	case "wait":
		for i := range r.commands {
			r.commands[i].Background = false
		}
	case "cd", "pushd", "popd":
		status := r.add(words, text, in)
		r.changeDir(words)
		return status
	}
	return r.add(words, text, in)
}

// inner reads a script that a command was given. If it cannot be read, the
// command stands for itself.
func (r *reader) inner(script string, words []string, text string, in scope, read func(string, scope) Set) Set {
	if !r.spend(len(script)) {
		return Set{}
	}
	in.input, in.tested = "", false
	status := read(script, in)
	if r.err != nil && !errors.Is(r.err, ErrTooLarge) {
		r.err = nil
		return r.add(words, text, in)
	}
	return status
}

// inlineScript returns what a shell is asked to run with -c or on standard input.
func inlineScript(args []string, input string) (string, bool) {
	command := false
	for i, arg := range args {
		switch {
		case strings.HasPrefix(arg, "--"), i > 0 && strings.HasPrefix(args[i-1], "-") && strings.HasSuffix(args[i-1], "o"):
		case strings.HasPrefix(arg, "-"):
			command = command || strings.Contains(arg, "c")
		default:
			return arg, command
		}
	}
	return input, input != ""
}

func (r *reader) options(args []string) {
	on := true
	for _, arg := range args {
		switch {
		case arg == "pipefail":
			r.pipefail = on
		case arg == "errexit":
			r.errexit = on
		case len(arg) > 1 && (arg[0] == '-' || arg[0] == '+') && arg[1] != '-':
			if on = arg[0] == '-'; strings.Contains(arg, "e") {
				r.errexit = on
			}
		}
	}
}

// exit notes whose failure an exit passes on: "exit $status" or "x || exit 1".
func (r *reader) exit(args []string, in scope) {
	switch {
	case len(args) == 0:
		r.fatal = r.fatal.Union(r.last)
	case args[0] == StatusWord:
		r.fatal = r.fatal.Union(r.reported)
	case args[0] != "0":
		r.fatal = r.fatal.Union(in.unless)
	}
}

func (r *reader) changeDir(words []string) {
	target := words[len(words)-1]
	switch {
	case words[0] == "popd" || target == "-":
		if r.previousDir != "" {
			r.dir, r.previousDir = r.previousDir, r.dir
		}
	case len(words) == 1:
		r.dir, r.previousDir = "~", r.dir
	default:
		r.dir, r.previousDir = Resolve(r.dir, target), r.dir
	}
}

func (r *reader) add(words []string, text string, in scope) Set {
	if len(r.commands) == MaxCommands {
		r.err = ErrTooLarge
		return Set{}
	}
	if in.outerText != "" {
		text = in.outerText
	}
	r.commands = append(r.commands, Command{
		Words: words, Text: text, Dir: r.dir,
		Input: in.input, InputFile: in.inputFile, Stdout: in.stdout, Stderr: in.stderr,
		Needs: in.needs.Union(r.fatal), Unless: in.unless, Reports: r.reported,
		Conditional: in.conditional, Background: in.background, Fed: in.fed, MoreArgs: in.moreArgs, Remote: in.remote,
		Negated: in.negated, Condition: in.condition, env: r.env,
	})
	r.reported = Set{}
	return Set{}.With(len(r.commands) - 1)
}
