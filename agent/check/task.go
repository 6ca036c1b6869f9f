package check

import (
	"strings"

	"stopgate/agent/shell"
)

// A guess is what a task's name says that it does.
type guess struct {
	role  Role
	kinds Kind
	vague bool
	fixes bool
	extra bool // the name has words beyond those that gave the kinds
}

// nameTask reads a name such as "test:unit", "typeCheck" or "run_tests".
func nameTask(name string) guess {
	var g guess
	var formats, broad, everything, generates, tends, serves, shows bool
	for word := range nameWords(name) {
		switch {
		case shell.OneOf(word, "test tests t spec specs e2e unit unittest integration coverage cov pytest jest vitest rspec phpunit smoke runtests"):
			g.kinds |= Test
		case shell.OneOf(word, "lint linter linters eslint vet clippy ruff rubocop credo checkstyle ktlint detekt shellcheck biome flake pylint cs style knip"):
			g.kinds |= Lint
		case shell.OneOf(word, "typecheck typechecks types type typing tsc mypy pyright dialyzer phpstan analyse analyze"):
			g.kinds |= Types
		case shell.OneOf(word, "build compile bundle assemble package dist jar classes"):
			g.kinds |= Build
		case shell.OneOf(word, "deploy redeploy publish release ship"):
			g.kinds |= Deploy
		case shell.OneOf(word, "fmt format prettier spotless"):
			formats = true
		case shell.OneOf(word, "fix write apply update"):
			g.fixes = true
		case shell.OneOf(word, "check checks verify validate"):
			broad = true
		case shell.OneOf(word, "ci all quality qa precommit prepush preflight presubmit gate gates full"):
			broad, everything = true, true
		case shell.OneOf(word, "generate gen codegen scaffold sync bump"):
			generates = true
		case shell.OneOf(word, "install setup clean deps bootstrap prepare tidy down stop"):
			tends = true
		case shell.OneOf(word, "dev start serve server preview up"):
			serves = true
		case shell.OneOf(word, "help list tasks version status logs"):
			shows = true
		case !shell.OneOf(word, "run pre commit push"):
			g.extra = true
		}
	}
	g.role = Check
	switch {
	case generates && !broad && g.kinds&(Test|Build) == 0:
		g.role, g.kinds = Opaque, 0
	case tends && g.kinds&static == 0 && !broad:
		g.role, g.kinds = Other, 0
	case g.kinds&Build != 0 && !strings.HasPrefix(name, "deploy"):
		g.kinds &^= Deploy // "assembleRelease" ships nothing
	case g.kinds != 0:
	case formats && broad:
		g.kinds = Lint
	case formats:
		g.role = Format
	case broad && g.extra && !everything: // "validate-links" checks one thing
		g.kinds, g.vague = Lint|Run, true
	case broad:
		g.kinds, g.vague = suite, true
	case shows:
		g.role = Look
	default:
		g.kinds, g.vague = Run, !serves
	}
	return g
}

// nameWords yields the lower-case words of a name, split at anything but letters
// and where a capital follows a small letter.
func nameWords(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(name); i++ {
			inWord := i < len(name) && (isLetter(name[i]) || name[i] == '2' && i > start && name[i-1]|0x20 == 'e')
			if inWord && (i == start || name[i] >= 'a' || name[i] == '2' || name[i-1] < 'a') {
				continue
			}
			if i > start && !yield(strings.ToLower(name[start:i])) {
				return
			}
			if start = i; !inWord {
				start++
			}
		}
	}
}

// named adds one task to the step. args are those that reach the task's tool.
func (s *Step) named(task string, args []string) {
	g := nameTask(task)
	if g.role == Format && anyOf(args, checkMode) {
		g = guess{role: Check, kinds: Lint}
	}
	s.task = task
	s.MayWrite = s.MayWrite || g.fixes && g.role == Check || g.vague || g.role == Opaque || anyOf(args, fixMode)
	if g.role != Check {
		if s.Kinds == 0 {
			s.Role = g.role
		}
		return
	}
	s.Role, s.Kinds, s.Vague = Check, s.Kinds|g.kinds, s.Vague || g.vague
	if g.kinds&suite != 0 {
		s.narrow(args, &taskFlags)
	}
}

// A runner starts tasks that the project defines.
type runner struct {
	names  string
	verbs  string // words that may stand before the task
	valued string // its own flags that take a value
	parts  string // those of them that pick a package
	chdir  string // those of them that name the directory
	tends  string // its own commands, which are no tasks and touch no source
	shows  string // its own commands and flags that only print
	bare   string // what it does when given no task
	many   bool   // every operand is a task
	family family
}

var runners = [...]runner{
	{
		names: "npm pnpm yarn bun", verbs: "run run-script recursive", family: javascript, bare: "install",
		valued: "--filter -F -w --workspace -C --dir --cwd --prefix --loglevel --reporter", parts: "--filter -F -w --workspace workspace", chdir: "-C --dir --cwd --prefix",
		tends: "install i ci add remove rm uninstall update up upgrade link unlink dedupe prune rebuild init pack cache store config set version login pm approve-builds",
		shows: "ls list view info show why outdated audit whoami root bin explain search pkg -v",
	},
	{names: "turbo lerna run-s run-p npm-run-all moon", verbs: "run", valued: "--filter -F --scope --concurrency", parts: "--filter -F --scope", many: true, family: javascript},
	{names: "nx", verbs: "run", valued: "-p --projects --base --head", parts: "-p --projects", shows: "show graph", family: javascript},
	{names: "make gmake mingw32-make ninja", valued: "-C -f --directory --file", chdir: "-C --directory", shows: "-n -p -v", bare: "build", many: true},
	{names: "mise", verbs: "run r", valued: "-C --cd", chdir: "-C --cd", tends: "install i use trust upgrade activate", shows: "ls which where current doctor env config settings"},
	{names: "just poe invoke inv", valued: "-f --justfile -d", shows: "-l -n --summary --show"},
	{names: "task mage rake ant earthly", valued: "-d --dir -t -f", chdir: "-d --dir", shows: "-l -T -n", bare: "ci", many: true},
	{names: "tox nox", valued: "-c -f", verbs: "run", shows: "-l -a", bare: "test", family: python},
	{names: "hatch pixi", verbs: "run", tends: "env add", family: python},
	{names: "composer", verbs: "run run-script", tends: "install update require remove dump-autoload dumpautoload", shows: "show outdated why", family: php},
	{names: "mix", tends: "deps.get deps.update deps.compile ecto.migrate ecto.create ecto.reset", family: elixir},
	{names: "fastlane", verbs: "ios android mac", shows: "lanes list"},
	{names: "deno", verbs: "task", family: javascript},
	{names: "cargo", verbs: "make xtask", family: rust},
	{names: "mvn mvnw mvnd gradle gradlew sbt mill", valued: "-pl --projects -f -s -P -p -x --exclude-task --tests -T", shows: "-v -m", many: true, family: jvm},
}

// nxMany reads the rest of "nx run-many", whose operands are all tasks.
var nxMany = runner{valued: "-p --projects --base --head --exclude", parts: "-p --projects", many: true}

// runner reads a task runner's command by the names of its tasks.
func (s *Step) runner(c *shell.Command, name string, args []string) bool {
	var r *runner
	for i := range runners {
		if shell.OneOf(name, runners[i].names) {
			r = &runners[i]
			break
		}
	}
	if r == nil {
		return false
	}
	if onlyAsks(args) {
		return true
	}
	tasks, rest, explicit := s.tasks(r, args)
	if len(tasks) == 0 {
		if r.bare == "" || anyOf(args, r.shows) || explicit && r.bare == "install" {
			return true
		}
		tasks = []string{r.bare}
	} else if s.Tool = name + " " + strings.Join(tasks, " "); r.bare == "install" {
		s.Tool = name + " run " + tasks[0]
	}
	switch task := tasks[0]; {
	case !explicit && shell.OneOf(task, r.shows), r.many && anyOf(args, r.shows):
	case !explicit && shell.OneOf(task, r.tends):
		s.Role = Other
	case name == "bun" && shell.OneOf(task, "-e --eval -p"), name == "deno" && !explicit:
		return false
	case isScript(task) && !r.many:
		s.script(task, rest)
	case r.bare == "install" && name != "npm" && s.packageBinary(c, task, rest):
	default:
		s.family = r.family
		for _, task := range tasks {
			s.named(r.meaning(name, task, args), rest)
		}
		if r.family == jvm {
			s.narrow(flagsOnly(args, r.valued), &jvmFlags)
		}
		if r.bare == "build" && len(tasks) == 1 && s.Kinds == Run {
			s.Kinds |= Build // make's targets are mostly files to build
		}
	}
	return true
}

// tasks splits a runner's arguments into tasks and what is passed on to them.
// explicit says that a verb such as "run" came first.
func (s *Step) tasks(r *runner, args []string) (tasks, rest []string, explicit bool) {
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		ownsFlags := len(tasks) == 0 || r.many || shell.OneOf(flag, "--workspace -w --prefix")
		switch {
		case args[i] == "--":
			return tasks, append(rest, args[i+1:]...), explicit
		case ownsFlags && (shell.OneOf(flag, r.valued) || flag == "workspace"):
			if !joined && i+1 < len(args) && (flag != "-w" || !shell.OneOf(args[i+1], "run test build lint")) {
				i++
				value = args[i]
			}
			if shell.OneOf(flag, r.parts) && value != "" {
				s.Part, s.Targets = true, append(s.Targets, value)
			} else if shell.OneOf(flag, r.chdir) {
				s.Dir = shell.Resolve(s.Dir, value)
			}
		case !ownsFlags:
			rest = append(rest, args[i])
		case joined && shell.OneOf(flag, "--target --targets"):
			tasks = append(tasks, value)
		case joined && shell.OneOf(flag, "TEST TESTS PKG RUN FILTER") && value != "":
			s.Part, s.Targets = true, append(s.Targets, value)
		case flag == "run-many" || flag == "affected":
			r = &nxMany
		case flag == "-e" && r.bare == "install":
			return []string{flag}, nil, false
		case joined, strings.HasPrefix(flag, "-"), flag == "", isDigit(flag[0]), strings.HasPrefix(flag, "$"):
		case len(tasks) == 0 && shell.OneOf(flag, r.verbs):
			explicit = true
		default:
			tasks = append(tasks, flag)
		}
	}
	return tasks, rest, explicit
}

// packageBinary reads "yarn jest" and "pnpm tsc", where the task is a tool.
func (s *Step) packageBinary(c *shell.Command, name string, args []string) bool {
	if shell.OneOf(name, "coverage serve configure format") {
		return false
	}
	return s.tool(name, args) || shell.OneOf(name, "turbo nx lerna") && s.runner(c, name, args) || s.interpreter(c, name, args)
}

// meaning translates the fixed goals of build tools into plain task names.
func (r *runner) meaning(name, task string, args []string) string {
	if r.bare == "build" && shell.OneOf(task, "all release debug install") {
		return "build"
	}
	if name == "tox" && strings.Contains(task, "py3") {
		return task + " test" // an environment named for its Python runs the tests
	}
	if r.family != jvm {
		return task
	}
	skips := anyOf(args, "-x --exclude-task") && anyOf(args, "test check") ||
		anyOf(args, "-DskipTests -DskipTests=true -Dmaven.test.skip -Dmaven.test.skip=true")
	task = strings.TrimPrefix(task, ":")
	switch lower := strings.ToLower(task); {
	case strings.Contains(lower, "compile"), strings.Contains(lower, "assemble"), strings.HasSuffix(lower, "classes"):
		return "build"
	case strings.Contains(lower, "installdebug"), strings.Contains(lower, "installrelease"):
		return "deploy build" // onto a device
	case strings.HasPrefix(lower, "dependenc"):
		return "list"
	case name == "sbt" || !shell.OneOf(task[strings.LastIndexByte(task, ':')+1:], "package verify install build") && task != "test":
		return task
	case skips:
		return "build"
	}
	return "build test"
}

// flagsOnly returns the flags among args, with the values of those in valued.
func flagsOnly(args []string, valued string) []string {
	var kept []string
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") || i > 0 && shell.OneOf(args[i-1], valued) {
			kept = append(kept, arg)
		}
	}
	return kept
}
