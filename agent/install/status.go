package install

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"stopgate/agent/claude"
	"stopgate/agent/home"
	"stopgate/agent/worktree"
)

// State is what Claude Code's settings say about our hooks in one project.
type State struct {
	// Installations is empty if the hooks are not installed.
	Installations []Installation
	// DisabledBy is the settings file whose disableAllHooks turns every hook off, if any.
	DisabledBy string
	// Errors holds one error for each settings file that could not be read.
	Errors []error
}

// Installation is our hooks in one settings file.
type Installation struct {
	Settings string `json:"settings"`
	// Scope is "user" or "project".
	Scope   string `json:"scope"`
	Program string `json:"program"`
	// Runnable is false if the program is gone, in which case the client goes on without it.
	Runnable bool `json:"runnable"`
	// Home is the state directory that the entries name, if they do.
	Home   home.Dir `json:"home,omitempty"`
	Events []string `json:"events"`

	hooks []claude.CommandHook
}

// ProjectRoot returns the folder whose .claude applies to dir: the top of its repository, or else dir itself.
func ProjectRoot(dir string) string {
	if root := worktree.Root(dir); root != "" {
		return root
	}
	return dir
}

// Status reads the user's settings and, unless dir is empty, those of the project that holds it.
func Status(dir string) State {
	var state State
	user, err := claude.UserSettingsPath()
	if err != nil {
		state.Errors = append(state.Errors, err)
	} else {
		state.read(user, "user")
	}
	if dir == "" {
		return state
	}
	root := ProjectRoot(dir)
	// In the home folder, the project's file is the user's.
	if shared := claude.SharedSettingsPath(root); !home.SameFile(shared, user) {
		state.read(shared, "project")
	}
	state.read(claude.LocalSettingsPath(root), "project")
	return state
}

// read adds one file, which takes precedence over those read before it.
func (s *State) read(path, scope string) {
	file, err := open(path)
	if err != nil {
		s.Errors = append(s.Errors, err)
		return
	}
	if disabled, set := file.DisablesHooks(); disabled {
		s.DisabledBy = path
	} else if set {
		s.DisabledBy = ""
	}
	// Without its own path, only a renamed program goes unrecognised.
	running, _ := Program()
	hooks := file.Hooks(ours(running))
	if len(hooks) == 0 {
		return
	}
	program, args := invocation(hooks[0])
	found := Installation{
		Settings: path, Scope: scope, Program: program, Runnable: runnable(program, len(hooks[0].Args) == 0),
		Home: home.Dir(pinnedHome(args)), Events: eventsOf(hooks), hooks: hooks,
	}
	s.Installations = append(s.Installations, found)
}

// Entries returns a line for each hook or plugin in a settings file's text that runs
// stopgate, and whether the text turns every hook off. The client ignores a broken file.
func Entries(text, program string) (entries []string, disabled bool) {
	if !strings.Contains(text, "stopgate") && !strings.Contains(text, "disableAllHooks") {
		return nil, false
	}
	settings, err := claude.ParseSettings("", []byte(strings.TrimPrefix(text, "\ufeff")))
	if err != nil {
		return nil, false
	}
	for _, hook := range settings.Hooks(ours(program)) {
		entries = append(entries, fmt.Sprint(hook))
	}
	for _, plugin := range settings.EnabledPlugins() {
		if strings.HasPrefix(plugin, "stopgate@") {
			entries = append(entries, plugin)
		}
	}
	disabled, _ = settings.DisablesHooks()
	return entries, disabled
}

func runnable(program string, throughShell bool) bool {
	if throughShell {
		if rest, ok := strings.CutPrefix(program, "~/"); ok {
			program = "$HOME/" + rest
		}
		program = os.ExpandEnv(program)
	}
	_, err := exec.LookPath(program)
	return err == nil
}
