package guard

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/evidence"
	"stopgate/agent/shell"
)

// Change returns the part of a tool call that writes a file or is off the look-only list, or "" if it only looks.
func Change(e *evidence.Entry) string {
	call := e.Call()
	switch e.Kind {
	case evidence.FileEdit, evidence.FileWrite:
		return "writing " + path.Base(call.Path)
	case evidence.Command:
		return commandChange(call.Text, call)
	case evidence.Tool:
		if command := ToolCommand(call); command != "" {
			return commandChange(command, call)
		} else if ToolWrites(call) {
			return call.Tool
		}
	}
	return ""
}

func commandChange(line string, call *evidence.Call) string {
	for _, step := range check.Read(line, call.Dir, check.Options{PowerShell: call.PowerShell}) {
		if commands, at := step.Line(); commands == nil || !looks(&commands[at], &step) {
			return quote(strings.TrimSpace(step.Text + redirection(commands, at)))
		}
	}
	return ""
}

func redirection(commands []shell.Command, at int) string {
	if commands == nil || commands[at].Stdout.To != shell.File {
		return ""
	}
	return " > " + path.Base(commands[at].Stdout.Path)
}

// lookOnly is the programs that change nothing, unless [writesAnyway] says otherwise. It is narrower
// than what package check takes for a look: there a miss costs a wrong block, and here a broken promise.
const lookOnly = "cat nl bat less more head tail tac rev zcat sed gsed awk gawk jq yq ls tree stat file fd fdfind eza locate mdfind find " +
	"grep egrep fgrep ggrep ugrep zgrep rg ag ack findstr wc sort uniq cut tr paste column comm join fold fmt numfmt diff cmp " +
	"echo printf true false : test [ cd pushd popd pwd sleep wait jobs read seq expr bc basename dirname realpath readlink " +
	"date which whereis type command env printenv whoami id uname hostname nproc uptime ps pgrep lsof ss netstat df du free sw_vers locale " +
	"xxd od hexdump strings base64 md5 md5sum shasum sha1sum sha256sum cksum nm objdump otool readelf cloc tokei scc man break continue"

// lookVerbs is the subcommands that only look, by program.
var lookVerbs = [...]struct{ programs, verbs string }{
	{"go", "doc list version env"},
	{"npm pnpm yarn", "ls list view info why explain outdated"},
	{"pip pip3", "list show freeze"},
	{"cargo", "tree metadata"},
	{"docker podman", "ps images logs inspect"},
	{"kubectl", "get describe logs"},
	{"stopgate", "status log explain rules usage"},
}

func looks(c *shell.Command, step *check.Step) bool {
	name, args := c.Name(), c.Args()
	switch {
	case c.Stdout.To == shell.File, c.Stderr.To == shell.File, c.Remote:
		return false
	case name == "":
		return true
	case strings.Contains(c.Words[0], "$"):
		return false
	case strings.Contains(c.Words[0], "/") && !strings.HasPrefix(c.Words[0], "/usr/") && !strings.HasPrefix(c.Words[0], "/bin/") && name != "stopgate":
		return false
	case len(args) == 1 && shell.OneOf(args[0], "--version --help"):
		return true
	case writesAnyway(name, args):
		return false
	case name == "git", name == "gh", shell.OneOf(name, lookOnly):
		return step.Role == check.Look || step.Role == check.Lookup || step.CI
	case name == "stopgate" && len(args) > 1 && args[0] == "plan":
		return shell.OneOf(args[1], "check tally")
	}
	for _, row := range lookVerbs {
		if len(args) > 0 && shell.OneOf(name, row.programs) {
			return shell.OneOf(args[0], row.verbs)
		}
	}
	return false
}

// writesAnyway knows the arguments with which a looking program writes a file or runs another.
func writesAnyway(name string, args []string) bool {
	has := func(flags string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			flag, _, _ := strings.Cut(arg, "=")
			return shell.OneOf(flag, flags)
		})
	}
	switch name {
	case "sort", "tree", "base64":
		return shell.Flag(args, 'o', "--output")
	case "uniq", "xxd":
		return len(shell.Operands(args, "-f -s -w -l -c -g")) > 1
	case "find":
		return has("-fprint -fprint0 -fprintf -fls -ok -okdir")
	case "fd", "fdfind":
		return has("-x -X --exec --exec-batch")
	case "rg":
		return has("--pre")
	case "date":
		return has("-s --set")
	case "go":
		return has("-w -u")
	case "gh":
		return has("--web")
	case "git":
		return has("--output --unset --unset-all --edit --unset-upstream --set-upstream-to --prune") ||
			has("reflog") && has("expire delete") || has("branch") && has("-d -D --delete -m -M") || has("remote") && has("add remove rm")
	case "awk", "gawk":
		return has("-f") || slices.ContainsFunc(args, awkWrites)
	case "sed", "gsed":
		return has("-f") || slices.ContainsFunc(args, sedWrites)
	}
	return false
}

func awkWrites(script string) bool {
	for statement := range strings.FieldsFuncSeq(script, func(r rune) bool { return r == ';' || r == '}' || r == '\n' }) {
		_, printed, _ := strings.Cut(statement, "print")
		for i, part := range strings.Split(printed, `"`) {
			if i%2 == 0 && strings.ContainsAny(part, ">|") {
				return true
			}
		}
	}
	return strings.Contains(script, "system(") || strings.Contains(script, "| getline")
}

// sedWrites finds the "w FILE" command or flag.
func sedWrites(script string) bool {
	for command := range strings.SplitSeq(script, ";") {
		if before, _, ok := strings.Cut(command, "w "); ok {
			before = strings.TrimRight(before, "0123456789,$ gp")
			if before == "" || strings.HasSuffix(before, "/") && strings.Count(before, "/") > 1 {
				return true
			}
		}
	}
	return false
}

// ToolWrites reports whether an MCP tool changes files, going by its name and its input.
func ToolWrites(call *evidence.Call) bool {
	return toolNamed(call, "write edit create replace insert patch append delete remove move rename copy save update apply put mkdir touch modify overwrite download") &&
		(toolNamed(call, "file files directory dir folder notebook symbol patch diff") || len(ToolPaths(call)) > 0)
}

// ToolCommand returns the command line that an MCP tool would run, or "".
func ToolCommand(call *evidence.Call) string {
	if !toolNamed(call, "run exec execute bash shell command terminal process") {
		return ""
	}
	var input struct{ Command, Cmd string }
	_ = json.Unmarshal([]byte(call.Text), &input) // A value of another type is no command line.
	return input.Command + input.Cmd
}

// ToolPaths returns the files that an MCP tool's input names.
func ToolPaths(call *evidence.Call) (paths []string) {
	var input map[string]any
	_ = json.Unmarshal([]byte(call.Text), &input) // Another kind of input names no file.
	for key, value := range input {
		words := evidence.NameWords(key)
		named := slices.ContainsFunc(words, func(word string) bool { return shell.OneOf(word, "path filepath file filename destination") })
		if file, ok := value.(string); ok && named && file != "" && !shell.OneOf(words[len(words)-1], "id text content key") {
			paths = append(paths, evidence.Resolve(call.Dir, file))
		}
	}
	slices.Sort(paths)
	return paths
}

func toolNamed(call *evidence.Call, words string) bool {
	name, mcp := strings.CutPrefix(call.Tool, "mcp__")
	_, action, _ := strings.Cut(name, "__")
	return mcp && slices.ContainsFunc(evidence.NameWords(action), func(word string) bool { return shell.OneOf(word, words) })
}
