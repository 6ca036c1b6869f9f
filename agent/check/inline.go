package check

import (
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// interpreter reads the run of a script file, a module or inline code.
func (s *Step) interpreter(c *shell.Command, name string, args []string) bool {
	name = strings.TrimRight(name, "0123456789.")
	if !shell.OneOf(name, "python pypy py coverage node tsx ts-node bun deno vite-node ruby perl php elixir lua java swift bash sh zsh pwsh powershell") {
		return false
	}
	const valued = "--source --rcfile -W -X -I -r --require --import --loader --env-file -cp -classpath --class-path -d -ExecutionPolicy -o"
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-m" && i+1 < len(args):
			s.module(c, args[i+1:])
			return true
		case isCodeFlag(name, arg) && i+1 < len(args):
			if shell.OneOf(name, "perl ruby") && slices.ContainsFunc(args, editsInPlace) {
				s.substitute(c, args[i+1], shell.Operands(args[i+2:], "-e"))
			} else {
				s.inline(args[i+1], slices.ContainsFunc(args[:i], func(flag string) bool { return strings.HasPrefix(flag, "-r") || strings.HasPrefix(flag, "-I") }))
			}
			return true
		case shell.OneOf(arg, valued):
			i++
		case arg == "-":
			s.inline(c.Input, false)
			return true
		case strings.HasPrefix(arg, "-"), arg == "run":
		default:
			if !s.tool(shell.Base(arg), args[i+1:]) && !s.runner(c, shell.Base(arg), args[i+1:]) {
				s.script(arg, args[i+1:])
			}
			return true
		}
	}
	if c.Input != "" {
		s.inline(c.Input, false)
	} else if c.Fed || c.InputFile != "" {
		s.Role = Opaque
	}
	return true
}

func isCodeFlag(interpreter, arg string) bool {
	switch interpreter {
	case "python", "pypy", "py":
		return arg == "-c"
	case "php":
		return arg == "-r"
	case "perl", "ruby":
		return len(arg) > 1 && len(arg) < 9 && arg[0] == '-' && arg[len(arg)-1]|0x20 == 'e'
	case "bash", "sh", "zsh":
		return false
	}
	return shell.OneOf(arg, "-e --eval -p --print eval")
}

// editsInPlace recognises Perl's and Ruby's -i, alone or in a cluster such as -0pi.
func editsInPlace(arg string) bool {
	return strings.HasPrefix(arg, "-") && strings.HasPrefix(strings.TrimLeft(arg[1:], "07pnlaw"), "i")
}

// module reads "python -m".
func (s *Step) module(c *shell.Command, words []string) {
	name, args := words[0], words[1:]
	switch {
	case name == "pip":
		s.Role = Other
	case name == "build":
		s.Role, s.Tool, s.Kinds = Check, "python -m build", Build
	case s.tool(name, args), s.runner(c, name, args), s.interpreter(c, name, args):
	default:
		s.Role, s.Tool, s.Kinds, s.MayWrite = Check, name, Run, true
	}
}

// inline reads code given on the command line. It is an edit if it plainly
// writes files, a run if it loads more than the standard library's means of
// looking at data or tries some logic out, and otherwise a look. preloaded says
// that the interpreter's flags load code.
func (s *Step) inline(code string, preloaded bool) {
	files, writes := writtenFiles(code)
	switch runs := preloaded || loadsCode(code); {
	case len(files) > 0 && (!runs || !allScratch(files)):
		s.edit(files)
		s.MayWrite = s.MayWrite || writes > len(files)
	case runs:
		s.Role, s.Kinds, s.MayWrite = Check, Run, writes > 0 || strings.Contains(code, "subprocess") || strings.Contains(code, "child_process")
	case writes > 0 || code == "":
		s.Role = Opaque
	case strings.Contains(code, "ast.parse(") || strings.Contains(code, "py_compile"):
		s.Role, s.Kinds = Check, Build
	case !s.command().Fed && triesOut(code):
		s.Role, s.Kinds = Check, Run
	}
}

// triesOut reports whether code puts a copy of some logic through cases of its own, and reads no data.
func triesOut(code string) bool {
	return mentions([]string{code}, "for ", "for(", "foreach", "def ", "function", "=>", "assert") &&
		!mentions([]string{code}, "open(", "read", "stdin", "argv", "glob", "listdir", "walk(", "require(", "environ", "path(")
}

func allScratch(files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool { return !strings.Contains(file, "/tmp/") })
}

// dataModules are the libraries that one-off code uses to look at data.
const dataModules = "json sys os re pathlib collections itertools functools math datetime time glob csv io textwrap string ast yaml toml tomllib " +
	"hashlib base64 random statistics shutil tempfile typing difflib struct pprint xml html unicodedata fileinput py_compile gzip platform " +
	"fs path util crypto js-yaml readline url"

func loadsCode(code string) bool {
	for _, call := range [...]string{"fetch(", "exec(", "Net::HTTP", "require_relative", ".php", "new Function(", "eval(", "vm.Script", "dofile("} {
		if strings.Contains(code, call) {
			return true
		}
	}
	for statement := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == '\n' || r == ';' }) {
		statement = strings.TrimSpace(statement)
		var modules string
		if _, rest, ok := strings.Cut(statement, "require"); ok && len(rest) > 1 && (rest[0] == '(' || rest[1] == '\'' || rest[1] == '"') {
			modules, _ = literal(rest[1:])
		} else if _, rest, ok := strings.Cut(statement, "import("); ok {
			modules, _ = literal(rest)
		} else if rest, ok := strings.CutPrefix(statement, "from "); ok && strings.Contains(rest, " import ") {
			modules, _, _ = strings.Cut(rest, " ")
		} else if modules, ok = strings.CutPrefix(statement, "import "); !ok {
			continue
		} else if quote := strings.IndexAny(modules, `'"`); quote >= 0 {
			modules, _ = literal(modules[quote:])
		}
		for module := range strings.SplitSeq(modules, ",") {
			module = strings.TrimPrefix(strings.TrimSpace(module), "node:")
			root := module
			if end := strings.IndexAny(module, "./ "); end >= 0 {
				root = module[:end]
			}
			if !shell.OneOf(root, dataModules) && !strings.HasSuffix(module, ".json") {
				return true
			}
		}
	}
	return false
}

// maxWrites is how many calls that write files are traced in one script.
const maxWrites = 64

// writtenFiles returns the files that code plainly writes, and how many calls
// in it write a file, named or not.
func writtenFiles(code string) (files []string, writes int) {
	for _, call := range [...]string{
		"open(", ".write_text(", ".write_bytes(", "writeFileSync(", "writeFile(", "appendFileSync(", "Bun.write(", "File.write(", "file_put_contents(",
		"os.remove(", "os.rename(", "os.replace(", "shutil.", ".unlink(", "unlinkSync(", "renameSync(", "inplace=True",
	} {
		for from := 0; writes < maxWrites; {
			at := strings.Index(code[from:], call)
			if at < 0 {
				break
			}
			at += from
			from = at + len(call)
			target := code[from:]
			if call == "open(" && !opensForWriting(target) {
				continue
			}
			if call[0] == '.' {
				target = receiver(code[:at])
			}
			writes++
			if file, ok := valueOf(target, code[:at]); ok && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files, writes
}

// maxExpression is how far an argument list or a path expression is read.
const maxExpression = 400

func opensForWriting(args string) bool {
	args, _, _ = strings.Cut(args[:min(len(args), maxExpression)], "\n")
	args, _, _ = strings.Cut(args, ").")
	for _, mode := range [...]string{"w", "a", "wb", "wt", "w+", "r+"} {
		if strings.Contains(args, `'`+mode+`'`) || strings.Contains(args, `"`+mode+`"`) {
			return true
		}
	}
	return false
}

// receiver returns the expression that code ends in: a name or Path("…").
func receiver(code string) string {
	code = code[max(0, len(code)-maxExpression):]
	if strings.HasSuffix(code, ")") {
		return code[strings.LastIndexByte(code, '(')+1:]
	}
	start := len(code)
	for start > 0 && isNameByte(code[start-1]) {
		start--
	}
	return code[start:] + ")"
}

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

// valueOf returns the path that an expression starts with: a string, or a name
// to which the code before it last assigned one.
func valueOf(expression, before string) (string, bool) {
	end := 0
	for end < len(expression) && isNameByte(expression[end]) {
		end++
	}
	if name := expression[:end]; name != "" && end < len(expression) && (expression[end] == ',' || expression[end] == ')') {
		at := max(lastAssignment(before, name+" = "), lastAssignment(before, name+"="))
		if at < 0 {
			return "", false
		}
		expression = strings.TrimPrefix(strings.TrimPrefix(before[at:], "pathlib."), "Path(")
	}
	file, rest := literal(expression)
	rest = strings.TrimLeft(rest, ") ")
	whole := rest == "" || strings.IndexByte("+/%", rest[0]) < 0
	return file, whole && file != "" && !strings.ContainsAny(file, "{\n")
}

// lastAssignment returns where the value starts after the last whole-word prefix, or -1.
func lastAssignment(code, prefix string) int {
	for {
		at := strings.LastIndex(code, prefix)
		if at < 0 {
			return -1
		}
		if at == 0 || !isNameByte(code[at-1]) {
			return at + len(prefix)
		}
		code = code[:at]
	}
}

// literal returns the quoted string that text starts with, and what follows it.
func literal(text string) (value, rest string) {
	if text == "" || text[0] != '\'' && text[0] != '"' && text[0] != '`' {
		return "", text
	}
	value, rest, _ = strings.Cut(text[1:], text[:1])
	return value, rest
}
