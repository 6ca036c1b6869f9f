// Package check says what the commands of a shell line do (edit, look up, test,
// build…) and, from the line's output and exit status, how each check ended.
// It does no I/O.
package check

import (
	"strings"

	"stopgate/agent/shell"
)

// Kind is a set of things that a check can show.
type Kind uint8

// The kinds.
const (
	Test Kind = 1 << iota
	Build
	Lint
	Types
	Run // ran the code or probed it: a script, a binary, a request to a URL
	Deploy

	// suite is what a task such as "check" or "ci" may cover.
	suite = Test | Build | Lint | Types
	// static are the kinds whose tools say nothing when all is well.
	static = Build | Lint | Types
)

// String joins the names of the kinds with "+", or returns "none".
func (k Kind) String() string {
	var names []string
	for i, name := range [...]string{"test", "build", "lint", "types", "run", "deploy"} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, "+")
}

// Outcome is how a step ended.
type Outcome uint8

// The outcomes.
const (
	Unknown Outcome = iota // neither output nor exit status tells
	Passed
	Failed
	Pending // still running
	Empty   // no test ran, or an edit changed nothing
	NotRun  // an earlier command failed first, or the program was not found
)

func (o Outcome) String() string {
	return [...]string{"unknown", "passed", "failed", "pending", "empty", "not run"}[o]
}

// Role is what a step does.
type Role uint8

// The roles.
const (
	Look   Role = iota // changes nothing and proves nothing
	Lookup             // searches or reads
	Edit               // changes files
	Format             // a formatter's rewrite
	Check              // tests, builds, lints, runs or deploys
	Commit             // git commit or push: a check only if hooks visibly ran
	Other              // changes something that is not source: git add, mkdir, npm install
	Opaque             // has an unknown effect
)

func (r Role) String() string {
	return [...]string{"look", "lookup", "edit", "format", "check", "commit", "other", "opaque"}[r]
}

// A Step is one effect of a command line. A command that sends its output to a
// file gives two: the Edit, then the command itself.
type Step struct {
	Role Role
	// Text is the simple command as written, without pipes and redirects.
	Text string
	// Tool names the runner ("go test", "npm run lint"), to tell a re-run of a
	// check from another check.
	Tool string
	Dir  string

	// Kinds is what a Check can show.
	Kinds Kind
	// Part says that a Check is narrowed to some packages, files or tests.
	Part bool
	// Filtered says that a Check picks tests by name or leaves some out.
	Filtered bool
	// Targets is what a Check is narrowed to.
	Targets []string
	// Vague says that a Check is a task or script whose name does not tell
	// which kinds it covers, so Kinds is a guess.
	Vague bool
	// OnlyTypes says that a Check is of types alone, so a bundler may succeed where it fails.
	OnlyTypes bool
	// CI says that a Check reports on pushed commits, not on the work tree.
	CI bool
	// Observes says that a Look is at a running system: its status or its logs.
	Observes bool
	// Log is the file that receives a Check's output, if one does.
	Log string
	// MayWrite says that the step could also rewrite source files.
	MayWrite bool

	// Paths are the files or directories of an Edit, empty if they are unknown,
	// and those that a Lookup reads. They are clean slash paths, resolved against
	// Dir; they may hold glob characters or start with "~".
	Paths []string
	// Removes says that an Edit deletes Paths.
	Removes bool
	// Stashes and Restores mark "git stash" and "git stash pop" or "apply".
	Stashes, Restores bool
	// Reverts says that an Edit puts Paths back as git last had them.
	Reverts bool
	// Old and New are an Edit's replaced and written text, where the command shows it.
	Old, New string

	// Query is a Lookup's identity: "read:" and a path, or a pattern and its scope.
	Query string

	line   []shell.Command // the whole line, which Judge needs
	at     int             // the step's command in line
	family family
	task   string // the name of the task or script, if the step runs one
	twin   bool   // the step is only the redirect of its command
}

// Options adjust Read.
type Options struct {
	PowerShell bool
	// Checks are a repository's own check commands.
	Checks []Custom
}

// A Custom check is any command that starts with the words of Command. Zero
// Kinds make it Vague.
type Custom struct {
	Command string
	Kinds   Kind
}

// A Result is what a command line gave back.
type Result struct {
	Output string
	// Failed says that the line ran and ended with an error, and Exit is its
	// status if that is known.
	Failed bool
	Exit   int
	// HiddenFailure says that the client saw tests fail although the line succeeded.
	HiddenFailure bool
	// Background says that the line is still running.
	Background bool
}

// A Verdict is how one step ended. A Commit or Opaque step counts as a check
// only if its Kinds are not zero.
type Verdict struct {
	Outcome Outcome
	// Kinds are the step's kinds, refined by what the output shows to have run.
	Kinds Kind
	// FailedKinds are those of Kinds that failed.
	FailedKinds Kind
	// Undiagnosed says that a failed tool's whole output names no failure, as when it could not start.
	Undiagnosed bool
	// Passed is the number of tests reported as passing.
	Passed int
	// Line is the line of output that tells the outcome, if one does.
	Line string
}

// A family is the ecosystem of a tool or of a line of output. It tells whose
// line it is when several tools print into one output.
type family uint8

const (
	anyFamily family = iota
	golang
	javascript
	python
	rust
	jvm
	dotnet
	native // C, C++, Swift and their build tools
	ruby
	php
	elixir
)

// compiles reports whether the family's tests can pass only once the code builds.
func (f family) compiles() bool {
	return f == golang || f >= rust && f <= native || f == elixir
}
