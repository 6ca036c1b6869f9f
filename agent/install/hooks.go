package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"stopgate/agent/claude"
	"stopgate/agent/home"
)

// wanted returns our entries. They start the program with no shell and name the
// state directory, which a repository's env setting could otherwise redirect.
func wanted(t Target) []claude.CommandHook {
	if t.Program == PortableProgram {
		return Everywhere(t.Program, "hook")
	}
	hooks := registrations(t.Policies...)
	for i := range hooks {
		hooks[i].Command, hooks[i].Args = t.Program, []string{"hook", "--home", string(t.Home)}
	}
	return hooks
}

// Program returns the absolute path by which the client should start the running
// program. That is the one it was called by, since a package manager's link
// outlives the versioned file behind it.
func Program() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find this program: %w", err)
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil && home.SameFile(called, running) {
		return filepath.Abs(called)
	}
	return running, nil
}

// temporary reports whether the program was built by go run, and so will be deleted.
func temporary(program string) bool {
	return programName(program) == "stopgate" && strings.Contains(filepath.ToSlash(program), "/go-build")
}

// ours returns a test for our entries: those of the given programs, and of a stopgate at any other path.
func ours(programs ...string) func(claude.CommandHook) bool {
	return func(hook claude.CommandHook) bool {
		program, args := invocation(hook)
		if len(args) == 0 || args[0] != "hook" {
			return false
		}
		name := programName(program)
		return name == "stopgate" || slices.Contains(programs, program) ||
			strings.HasPrefix(name, "stopgate") && pinnedHome(args) != ""
	}
}

// invocation also reads an entry that someone wrote as a shell line, if that is one plain command.
func invocation(hook claude.CommandHook) (program string, args []string) {
	if len(hook.Args) > 0 {
		return hook.Command, hook.Args
	}
	words := strings.Fields(hook.Command)
	if len(words) == 0 || strings.ContainsAny(hook.Command, "&|;<>`\n") {
		return "", nil
	}
	return strings.Trim(words[0], `"'`), words[1:]
}

func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}

func pinnedHome(args []string) string {
	if i := slices.Index(args, "--home"); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

// without returns the hooks that are not among the others.
func without(hooks, others []claude.CommandHook) []claude.CommandHook {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook claude.CommandHook) bool {
		return slices.ContainsFunc(others, hook.Equal)
	})
}

func eventsOf(hooks []claude.CommandHook) []string {
	var events []string
	for _, hook := range hooks {
		if !slices.Contains(events, hook.Event) {
			events = append(events, hook.Event)
		}
	}
	return events
}
