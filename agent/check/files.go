package check

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// file reads the programs that print, search, move and rewrite files.
func (s *Step) file(c *shell.Command, name string, args []string) bool {
	switch name {
	case "cat", "nl", "bat", "less", "more":
		s.read(c, shell.Operands(args, ""))
	case "head", "tail":
		s.read(c, shell.Operands(args, "-n -c"))
	case "sed", "gsed":
		s.sed(c, args)
	case "awk", "gawk", "jq", "yq":
		operands := shell.Operands(args, "-F -v -f")
		files := operands[min(1, len(operands)):]
		if name == "yq" && anyOf(args, "-i --inplace") || anyOf(args, "inplace") {
			s.edit(operands[max(0, len(operands)-1):])
		} else {
			s.read(c, files)
		}
	case "ls", "tree", "stat", "file", "fd", "fdfind", "eza", "locate", "mdfind":
		s.list(args)
	case "find":
		if s.list(args); anyOf(args, "-delete") {
			s.Role, s.Query = Opaque, ""
		}
	case "rm", "unlink", "trash", "rimraf":
		s.remove(c, shell.Operands(args, ""))
	case "scp":
		if s.Role = Other; len(args) > 1 && strings.Contains(args[len(args)-1], ":") {
			s.Role, s.Kinds = Check, Deploy
		}
	case "open":
		if s.Role = Other; len(args) > 0 && strings.HasSuffix(args[len(args)-1], ".app") {
			s.Role, s.Kinds = Check, Run
		}
	case "mv", "cp", "install", "rsync":
		s.copy(name, shell.Operands(args, "-m -e --exclude --include"))
	case "tee", "sponge", "truncate":
		if files := slices.DeleteFunc(shell.Operands(args, "-s"), func(file string) bool { return strings.HasPrefix(file, "/dev/") }); len(files) > 0 {
			s.edit(files)
			s.New = s.written(c)
		}
	case "sd":
		if operands := shell.Operands(args, ""); len(operands) > 2 {
			s.edit(operands[2:])
			s.Old, s.New = operands[0], operands[1]
		}
	case "patch", "apply_patch":
		if !onlyAsks(args) {
			s.Role = Edit
		}
	default:
		if !shell.IsSearch(name) {
			return false
		}
		if _, files := shell.SearchOperands(args); !c.Fed || len(files) > 0 || c.MoreArgs {
			s.search(args)
		}
	}
	return true
}

func (s *Step) resolve(files []string) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = shell.Resolve(s.Dir, file)
	}
	return paths
}

// edit marks the step as a change to files. Where a variable hides which ones,
// they may as well be scratch files, and the effect is unknown.
func (s *Step) edit(files []string) {
	s.Role, s.Paths = Edit, s.resolve(files)
	if slices.ContainsFunc(s.Paths, func(p string) bool {
		return strings.HasPrefix(p, "$") || strings.Contains(p, "{}") || strings.Contains(p, "/$(")
	}) {
		s.Role, s.Paths, s.MayWrite = Opaque, nil, true
	}
}

// redirect makes the step the writing of a command's output to a file.
func (s *Step) redirect(c *shell.Command) {
	s.edit([]string{c.Stdout.Path})
	s.Tool, s.New = ">", s.written(c)
	s.twin = true
}

// written returns the text that a command prints, if the line shows it.
func (s *Step) written(c *shell.Command) string {
	switch {
	case c.Input != "" && shell.OneOf(c.Name(), "cat tee"):
		return c.Input
	case c.Fed && c.Name() == "tee" && s.at > 0:
		return printed(&s.line[s.at-1])
	}
	return printed(c)
}

// printed returns the text of an echo or printf, with unknown parts as "$" or "%".
func printed(c *shell.Command) string {
	args := c.Args()
	switch c.Name() {
	case "echo":
		for len(args) > 0 && shell.OneOf(args[0], "-e -n -E -en -ne") {
			args = args[1:]
		}
		return strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n")
	case "printf":
		if len(args) == 0 {
			return ""
		}
		text := args[0]
		for _, arg := range args[1:min(len(args), maxFormatArgs)] {
			if at := strings.IndexByte(text, '%'); at >= 0 && at+1 < len(text) && (text[at+1] == 's' || text[at+1] == 'd') {
				text = text[:at] + arg + text[at+2:]
			}
		}
		return strings.ReplaceAll(text, `\n`, "\n")
	case "cat":
		return c.Input
	}
	return ""
}

// maxFormatArgs is how many of printf's arguments are filled in.
const maxFormatArgs = 8

func (s *Step) remove(c *shell.Command, files []string) {
	if c.MoreArgs || len(files) == 0 {
		s.Role = Opaque
		return
	}
	const products = "node_modules dist build target out coverage __pycache__ .next .cache .turbo .pytest_cache .mypy_cache .venv venv obj _build .build tmp"
	files = slices.DeleteFunc(files, func(file string) bool { return shell.OneOf(path.Base(file), products) })
	if s.Role = Other; len(files) > 0 {
		s.edit(files)
		s.Removes = s.Role == Edit
	}
}

func (s *Step) copy(name string, operands []string) {
	if len(operands) < 2 {
		s.Role = Opaque
		return
	}
	sources, target := operands[:len(operands)-1], operands[len(operands)-1]
	if name == "rsync" && strings.Contains(target, ":") {
		s.Role, s.Kinds = Check, Deploy
		return
	}
	if name == "mv" && strings.HasPrefix(target, "/tmp/") {
		s.edit(sources)
		s.Removes = s.Role == Edit
		return
	}
	files := []string{target}
	if len(sources) > 1 || strings.HasSuffix(target, "/") || target == "." || path.Ext(target) == "" && path.Ext(sources[0]) != "" {
		files = files[:0]
		for _, source := range sources {
			files = append(files, path.Join(target, path.Base(source)))
		}
	}
	if name == "mv" {
		files = append(files, sources...)
	}
	s.edit(files)
}

func (s *Step) sed(c *shell.Command, args []string) {
	operands := slices.DeleteFunc(shell.Operands(args, "-e --expression -f"), func(operand string) bool { return operand == "" || operand == ".bak" })
	var script string
	if at := slices.Index(args, "-e"); at >= 0 && at+1 < len(args) {
		script = args[at+1]
	} else if len(operands) > 0 && !anyOf(args, "-f") {
		script, operands = operands[0], operands[1:]
	}
	if shell.Flag(args, 'i', "--in-place") {
		s.substitute(c, script, operands)
	} else {
		s.read(c, operands)
	}
}

// substitute records an edit in place by a sed or Perl script.
func (s *Step) substitute(c *shell.Command, script string, files []string) {
	if c.MoreArgs {
		s.Role = Edit
	} else {
		s.edit(files)
	}
	script = strings.TrimLeft(script, "0123456789,$ ")
	if len(script) < 4 || script[0] != 's' || isLetter(script[1]) {
		return
	}
	var parts []string
	start := 2
	for i := start; i < len(script); i++ {
		switch script[i] {
		case '\\':
			i++
		case script[1]:
			parts, start = append(parts, script[start:i]), i+1
		}
	}
	if len(parts) == 2 { // with more, the script does other things too
		s.Old, s.New = unquotePattern(parts[0]), unquotePattern(parts[1])
	}
}

func unquotePattern(pattern string) string {
	return strings.ReplaceAll(strings.ReplaceAll(pattern, `\n`, "\n"), `\`, "")
}

// read records the printing of files. Piped into a search, it is that search.
func (s *Step) read(c *shell.Command, files []string) {
	if len(files) == 0 && c.InputFile != "" {
		files = []string{c.InputFile}
	}
	if len(files) == 0 || c.Stdout.To == shell.File {
		return
	}
	s.Role, s.Paths = Lookup, s.resolve(files)
	s.Query = "read:" + strings.Join(s.Paths, " ")
	if keep := shell.Follow(s.line, s.at).Keep; keep != nil {
		s.Query = searchQuery(keep, s.Paths)
	}
}

func (s *Step) search(args []string) {
	patterns, files := shell.SearchOperands(args)
	if len(files) == 0 {
		files = []string{"."}
	}
	s.Role, s.Paths = Lookup, s.resolve(files)
	s.Query = searchQuery(patterns, s.Paths)
	// A search of other files, or without regard to case, can find something new.
	for i, arg := range args {
		if name, value, joined := strings.Cut(arg, "="); shell.OneOf(name, "--include --glob -g -t --type") {
			if !joined && i+1 < len(args) {
				value = args[i+1]
			}
			s.Query += " " + value
		}
	}
	if shell.Flag(args, 'i', "--ignore-case") {
		s.Query += " -i"
	}
}

func searchQuery(patterns, paths []string) string {
	return "search:" + strings.ReplaceAll(strings.Join(patterns, "|"), `\|`, "|") + " in " + strings.Join(paths, " ")
}

// list records a look at which files exist.
func (s *Step) list(args []string) {
	operands := shell.Operands(args, "-maxdepth -mindepth -type -L")
	if len(operands) == 0 {
		operands = []string{"."}
	}
	operands[0] = shell.Resolve(s.Dir, operands[0])
	s.Role, s.Query = Lookup, "list:"+strings.Join(append(operands, shell.Follow(s.line, s.at).Keep...), " ")
}
