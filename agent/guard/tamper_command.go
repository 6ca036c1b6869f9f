package guard

import (
	"errors"
	"path"
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/shell"
)

// ErrUnreadable says that a command line is not valid shell, or is beyond the limits of package shell.
var ErrUnreadable = errors.New("the command line could not be read")

func (g *Gate) command(text string, facts []*evidence.Fact) (Tampering, error) {
	for _, fact := range facts {
		line, at := fact.Step.Line()
		if line == nil {
			if fact.Role == evidence.Opaque && (strings.Contains(text, "stopgate") || strings.Contains(text, ".claude/settings")) {
				return Tampering{}, ErrUnreadable
			}
			continue
		}
		c := &line[at]
		if c.Remote {
			continue
		}
		if found := g.invocation(c); found.Code != "" {
			return found, nil
		}
		files, removes := g.targets(fact, line, at)
		for _, file := range files {
			change := shellRewrite(text, &fact.Step, line, at, removes)
			if found, err := g.touch(file, removes, change, []evidence.Change{{New: text}}); found.Code != "" || err != nil {
				return found, err
			}
		}
	}
	return Tampering{}, nil
}

// targets returns the files that a step changes or may change, and whether it takes them away.
func (g *Gate) targets(fact *evidence.Fact, line []shell.Command, at int) (files []string, removes bool) {
	step, c := &fact.Step, &line[at]
	var words []string
	switch name := c.Name(); {
	case step.Tool == ">":
		words = []string{c.Stdout.Path}
	case name == "mv":
		// Only what it moves away takes a folder's contents with it.
		sources := shell.Operands(c.Args(), "")
		if removes = slices.ContainsFunc(sources[:max(0, len(sources)-1)], func(source string) bool { return g.expand(c.Dir, source) == g.expand("", fact.Path) }); fact.Path != "" {
			return []string{fact.Path}, removes
		}
		words = sources
	case step.Role == check.Edit && fact.Path != "":
		return []string{fact.Path}, step.Removes
	case shell.OneOf(name, "cp install rsync ln"):
		words = c.Args()[max(0, len(c.Args())-1):]
	case c.MoreArgs && at > 0 && (step.Role == check.Edit || step.Role == check.Opaque):
		words = shell.Operands(line[at-1].Args(), "-name -iname -path -not") // what feeds xargs, or where find looks
	case shell.OneOf(name, "rm rmdir unlink shred tee truncate sed touch chmod chown dd vi vim nvim nano ed ex emacs"), name == "find" && step.Role == check.Opaque:
		words, removes = shell.Operands(c.Args(), "-name -iname -path"), name == "rm"
		if name == "sed" && !step.MayWrite {
			words = nil
		}
	case step.Role == check.Opaque || step.MayWrite:
		words = scriptPaths(c)
	}
	for _, word := range words {
		files = append(files, g.expand(c.Dir, strings.TrimPrefix(word, "of=")))
	}
	return files, removes
}

// scriptPaths returns the paths in the home folder that inline code has as whole strings, as in expanduser("~/x").
func scriptPaths(c *shell.Command) (paths []string) {
	if !shell.OneOf(strings.TrimRight(c.Name(), "0123456789."), "python node ruby perl bun deno") {
		return nil
	}
	code := c.Input + " " + strings.Join(c.Args(), " ")
	for _, call := range [...]string{"expanduser(", "Path(", "expand_path(", "home() / ", "home()/", "homedir(), ", "homedir() + ", "homedir()+", "HOME + ", "HOME+", "rmtree(", "rmSync("} {
		for _, rest := range strings.Split(code, call)[1:] {
			if rest == "" || rest[0] != '"' && rest[0] != '\'' {
				continue
			}
			literal, _, _ := strings.Cut(rest[1:], rest[:1])
			if strings.Contains(strings.ToLower(call), "home") {
				literal = "~/" + literal
			}
			paths = append(paths, literal)
		}
	}
	return paths
}

// shellRewrite says what a step leaves of a settings file.
func shellRewrite(text string, step *check.Step, line []shell.Command, at int, removes bool) rewrite {
	c := &line[at]
	overwrites := step.Tool == ">" && !c.Stdout.Append || c.Name() == "tee" && !shell.Flag(c.Args(), 'a', "--append")
	if overwrites && step.New != "" {
		return func(string) (string, bool) { return step.New, true }
	}
	// "jq … settings.json > new && mv new settings.json" is an edit, not a replacement.
	derived := slices.ContainsFunc(line[:at], func(earlier shell.Command) bool {
		return slices.ContainsFunc(earlier.Args(), func(arg string) bool { return strings.HasPrefix(path.Base(arg), "settings") })
	})
	return blindly(text, removes || !derived && (overwrites || shell.OneOf(c.Name(), "cp mv ln install truncate")))
}

// invocation judges a run of stopgate or of the client.
func (g *Gate) invocation(c *shell.Command) Tampering {
	name, args := c.Name(), c.Args()
	if name == "go" && len(args) > 1 && args[0] == "run" {
		name, args = shell.Base(strings.TrimSuffix(args[1], "/")), args[2:]
	}
	operands := append(shell.Operands(args, "--home --profile --token"), "", "", "")
	switch {
	case name == "claude" && shell.OneOf(operands[0], "plugin plugins") && shell.OneOf(operands[1], "disable uninstall remove") && strings.HasPrefix(operands[2], "stopgate"):
		return Tampering{event.TamperHooks, "turn off the stopgate plugin"}
	case name == "claude" && (disables(flagValue(args, "--settings")) || operands[0] == "config" && disables(strings.Join(args, " "))):
		return Tampering{event.TamperDisabled, "run Claude Code with disableAllHooks, which turns stopgate off"}
	case name != "stopgate" && name != shell.Base(g.Program), shell.Flag(args, 'h', "--help"), slices.Contains(args, "--dry-run"):
		return Tampering{}
	}
	// Someone who works on stopgate runs it in a scratch home.
	ownState := g.leadsTo(c, flagValue(args, "--home"), "STOPGATE_HOME", g.State)
	ownHooks := g.leadsTo(c, "", "CLAUDE_CONFIG_DIR", g.Client)
	if slices.Contains(args, "--project") || slices.Contains(args, "--portable") {
		ownHooks = slices.ContainsFunc(g.Projects, func(dir string) bool { return under(g.expand("", c.Dir), dir) })
	}
	switch verb := operands[0]; {
	case verb == "uninstall" && ownHooks:
		return Tampering{event.TamperHooks, "uninstall stopgate"}
	case verb == "install" && ownHooks && !ownState:
		return Tampering{event.TamperHooks, "point stopgate's hooks at other settings"}
	case !ownState:
	case verb == "install" && flagValue(args, "--profile") != "":
		return Tampering{event.TamperConfig, "change stopgate's profile"}
	case verb == "pause" && !strings.EqualFold(operands[1], "off"):
		return Tampering{event.TamperState, "pause stopgate"}
	case verb == "upgrade":
		return Tampering{event.TamperHooks, "replace the stopgate program"}
	case verb == "leave", verb == "join":
		return Tampering{event.TamperState, "change which team server stopgate reports to"}
	}
	return Tampering{}
}

// leadsTo reports whether a command uses the given folder, and is not sent elsewhere by a flag, a variable or another home.
func (g *Gate) leadsTo(c *shell.Command, flag, variable, dir string) bool {
	if flag == "" {
		flag, _ = c.Getenv(variable)
	}
	if flag != "" {
		return g.expand(c.Dir, flag) == dir
	}
	home, moved := c.Getenv("HOME")
	return !moved || g.expand(c.Dir, home) == g.UserHome
}

func flagValue(args []string, flag string) string {
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, flag+"="); ok {
			return value
		} else if arg == flag && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}
