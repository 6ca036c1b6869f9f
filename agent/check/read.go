package check

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// Read returns the steps of a command line that starts in dir, in order. A line
// that cannot be parsed, or is beyond the limits of package shell, is one Opaque step.
func Read(command, dir string, opts Options) []Step {
	parse := shell.Parse
	if opts.PowerShell {
		parse = shell.ParsePowerShell
	}
	line, err := parse(command, dir)
	if err != nil {
		return []Step{{Role: Opaque, Text: command, Dir: dir, MayWrite: true}}
	}
	steps := make([]Step, 0, len(line))
	for i := range line {
		c := &line[i]
		base := Step{Text: c.Text, Dir: c.Dir, line: line, at: i}
		if c.Stdout.To == shell.File && !c.Remote {
			edit := base
			edit.redirect(c)
			steps = append(steps, edit)
		}
		steps = append(steps, base)
		step := &steps[len(steps)-1]
		if !step.custom(c, opts.Checks) {
			step.classify(c, c.Words)
		}
		step.settle(c)
	}
	return steps
}

// command returns the step's simple command.
func (s *Step) command() *shell.Command { return &s.line[s.at] }

// Line returns the commands of the step's whole line and the position of its own, or nil if the line could not be read.
func (s *Step) Line() (line []shell.Command, at int) { return s.line, s.at }

// settle applies what holds whichever program the step runs.
func (s *Step) settle(c *shell.Command) {
	switch {
	case s.Role == Opaque:
		s.MayWrite = true
	case s.Role == Check:
		s.Log = shell.Follow(s.line, s.at).Path
		s.Part, s.OnlyTypes = s.Part || s.Filtered, s.OnlyTypes || s.Kinds == Types
	case s.Role == Edit && c.Remote:
		*s = Step{Role: Opaque, Text: s.Text, Dir: s.Dir, MayWrite: true, line: s.line, at: s.at}
	}
}

func (s *Step) custom(c *shell.Command, checks []Custom) bool {
	for _, custom := range checks {
		parsed, err := shell.Parse(custom.Command, "")
		if err != nil {
			continue
		}
		at := slices.IndexFunc(parsed, func(p shell.Command) bool { return p.Name() != "" && p.Name() != "cd" })
		if at < 0 {
			continue
		}
		want := parsed[at].Args()
		if c.Name() != parsed[at].Name() || len(c.Args()) < len(want) || !slices.Equal(c.Args()[:len(want)], want) {
			continue
		}
		rest := c.Args()[len(want):]
		if onlyAsks(rest) {
			return false
		}
		s.Role, s.Tool, s.Kinds, s.task = Check, custom.Command, custom.Kinds, c.Name()
		if s.Kinds == 0 {
			s.Kinds, s.Vague = suite, true
		}
		s.narrow(rest, &taskFlags)
		return true
	}
	return false
}

const (
	// lookPrograms change nothing and prove nothing.
	lookPrograms = "echo printf true false : test [ cd pushd popd pwd sleep date which whereis type command hash env printenv " +
		"whoami id uname hostname ps pgrep top lsof ss netstat df du free uptime nproc wc sort uniq cut tr paste column comm join " +
		"diff cmp basename dirname realpath readlink seq expr bc read unset shift break continue trap wait jobs local alias " +
		"xxd od hexdump strings base64 md5 md5sum shasum sha1sum sha256sum cksum fold fmt rev tac yes man tput clear history " +
		"dig nslookup host ping nc nm objdump otool ldd sw_vers sysctl getent ulimit umask shopt setopt cloc tokei scc " +
		"pbpaste dmesg zcat iconv numfmt col ts xargs vm_stat locale getconf pdftotext readelf mktemp ast-grep sg ctags plutil mdls"
	// otherPrograms change something, but no source file.
	otherPrograms = "mkdir rmdir touch chmod chown chgrp ln kill pkill killall disown source . xdg-open code pbcopy say " +
		"brew apt apt-get apk dnf yum pacman choco winget pip pip3 pipx gem nvm fnm asdf pyenv rbenv rustup corepack conda " +
		"systemctl service launchctl createdb dropdb zip gzip xattr codesign ssh-add ssh-keygen openssl gpg tmux fuser direnv " +
		"jj hg svn gt tig bd jira linear task-master backlog openspec osascript afplay paplay notify-send terminal-notifier"
	// probePrograms talk to a running service.
	probePrograms = "curl wget http https xh grpcurl psql mysql sqlite3 redis-cli mongosh websocat wscat ab wrk hey k6 " +
		"playwright-cli agent-browser lighthouse uvicorn gunicorn flask streamlit nodemon"
)

// classify fills in the step for a program and its arguments.
func (s *Step) classify(c *shell.Command, words []string) {
	if len(words) == 0 {
		return
	}
	name, args := shell.Base(words[0]), words[1:]
	s.Tool = name
	switch {
	case name == "git":
		s.git(args)
	case name == "gh" || name == "glab":
		s.forge(args)
	case s.file(c, name, args), shell.OneOf(name, lookPrograms):
	case s.tool(name, args):
	case shell.OneOf(name, otherPrograms):
		s.Role = Other
	case s.runner(c, name, args), s.interpreter(c, name, args):
	case shell.OneOf(name, probePrograms):
		s.probe(c, name, args)
	case strings.ContainsAny(words[0], `/\`) || isScript(name):
		s.script(words[0], args)
	case onlyAsks(args):
	default:
		s.Role = Opaque
	}
}

// onlyAsks reports whether the arguments make a tool describe its work instead of doing it.
func onlyAsks(args []string) bool {
	const asking = "--help -help --version -version --collect-only --co --dry-run --dryrun --list --list-tests --listTests -list " +
		"--showConfig --show-config --print-config --fixtures --markers --init --list-suites --show-only --just-print"
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); shell.OneOf(name, asking) {
			return true
		}
	}
	return len(args) == 1 && shell.OneOf(args[0], "-h -V help version") || len(args) == 2 && args[1] == "-h"
}

func isScript(name string) bool {
	return shell.OneOf(path.Ext(name), ".sh .bash .zsh .py .js .mjs .cjs .ts .mts .tsx .rb .php .pl .ps1 .exs .lua .swift .java .jar .dll")
}

// script reads the run of a project's own script or binary by its name. Its
// "--help" or "--dry-run" does run the code, so only a named check loses by them.
func (s *Step) script(file string, args []string) {
	name := shell.Base(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	s.Role, s.Tool, s.Kinds, s.MayWrite = Check, name, Run, true
	if shell.OneOf(stem, "run all main") { // "tests/run.sh" is named by its directory
		stem = path.Base(path.Dir(file)) + " " + stem
	}
	guess := nameTask(stem)
	// A binary called app-test or app-release is a build of the app.
	if guess.role != Check && guess.role != Format || guess.kinds == Run || guess.extra && stem == name && strings.Contains(file, "tmp/") {
		return
	}
	if onlyAsks(args) {
		s.Role, s.Kinds, s.MayWrite = Look, 0, false
		return
	}
	s.named(stem, args)
	if s.Role == Check {
		// A file called test_parser.py or check_links.sh is about one thing, and
		// whatever its name, it ran.
		s.Vague, s.MayWrite = true, true
		s.Kinds |= Run
		if guess.extra {
			s.Part, s.Targets = true, append(s.Targets, file)
		}
	}
}

// probe reads a request to a service. A download is not one.
func (s *Step) probe(c *shell.Command, name string, args []string) {
	if onlyAsks(args) {
		return
	}
	s.Role, s.Kinds = Check, Run
	installs := c.Pipe != 0 && shell.OneOf(s.line[c.Pipe].Name(), "sh bash tar")
	documents := slices.ContainsFunc(args, func(arg string) bool {
		_, rest, _ := strings.Cut(arg, "://")
		host, _, _ := strings.Cut(rest, "/")
		return shell.OneOf(host, "github.com api.github.com raw.githubusercontent.com registry.npmjs.org pypi.org crates.io proxy.golang.org")
	})
	if installs || documents || name == "curl" && slices.Contains(args, "-O") {
		s.Role, s.Kinds = Other, 0
	}
}
