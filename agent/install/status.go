package install

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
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
	// OnlyManagedBy is the managed file that turns off the hooks of every other scope, if any.
	OnlyManagedBy string
	// PluginOffBy is the settings file that turns the plugin off, if any.
	PluginOffBy string
	// PluginCeiling is the strictest mode that the user's own options for the plugin allow.
	PluginCeiling event.Mode

	// plugin is its full name, if a file names it.
	plugin string
	files  []*claude.Settings
}

// Where hooks can be installed.
const (
	UserScope    = "user"
	ProjectScope = "project"
	ManagedScope = "managed"
	PluginScope  = "plugin"
)

// Malformed returns an error for each hook entry in the files that the client would not take.
func (s State) Malformed() (errs []error) {
	for _, file := range s.files {
		errs = append(errs, file.Malformed()...)
	}
	return errs
}

// Installation is our hooks in one settings file.
type Installation struct {
	Settings string `json:"settings"`
	Scope    string `json:"scope"`
	Program  string `json:"program"`
	// Runnable is false if the program is gone, in which case the client goes on without it.
	Runnable bool `json:"runnable"`
	// Home is the state directory that the entries name, if they do.
	Home   home.Dir `json:"home,omitempty"`
	Events []string `json:"events"`

	hooks []claude.CommandHook
}

// Stop returns the entry that judges stops, unless there is none that could block one.
func (i Installation) Stop() (hook claude.CommandHook, found bool) {
	for _, hook := range i.hooks {
		if hook.Event == string(evidence.Stop) && !hook.Async && hook.If == "" {
			return hook, true
		}
	}
	return hook, false
}

// ProjectRoot returns the folder whose .claude applies to dir: the top of its repository, or else dir itself.
func ProjectRoot(dir string) string {
	if root := worktree.Root(dir); root != "" {
		return root
	}
	return dir
}

// Status reads the user's settings, those of the project that holds dir unless that is empty, the managed ones and the plugin's.
func Status(dir string) State {
	state := State{PluginCeiling: event.Block}
	user, err := claude.UserSettingsPath()
	if err != nil {
		state.Errors = append(state.Errors, err)
	} else {
		state.read(user, UserScope)
	}
	if dir != "" {
		root := ProjectRoot(dir)
		// In the home folder, the project's file is the user's.
		if shared := claude.SharedSettingsPath(root); !home.SameFile(shared, user) {
			state.read(shared, ProjectScope)
		}
		state.read(claude.LocalSettingsPath(root), ProjectScope)
	}
	disabledBelow, below := state.DisabledBy, len(state.Installations)
	for _, path := range claude.ManagedSettingsPaths() {
		state.read(path, ManagedScope)
	}
	if len(state.Installations) > below && state.DisabledBy == disabledBelow {
		state.DisabledBy = "" // Only a managed file can turn managed hooks off.
	}
	state.readPlugin()
	return state
}

// read adds one file, which takes precedence over those read before it.
func (s *State) read(path, scope string) {
	file, err := open(path)
	if err != nil {
		s.Errors = append(s.Errors, err)
		return
	} else if file.missing {
		return
	}
	s.files = append(s.files, file.Settings)
	if scope == UserScope {
		s.PluginCeiling = pluginCeiling(file.Settings)
	} else if scope == ManagedScope && file.OnlyManagedHooks() {
		s.OnlyManagedBy = path
	}
	if id, enabled := file.Plugin(pluginName); enabled {
		s.plugin, s.PluginOffBy = id, ""
	} else if id != "" && (s.plugin == "" || s.plugin == id) {
		s.PluginOffBy = path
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
	// The plugin has a line for each mode that its options allow, so that lowering them takes one away.
	if id, enabled := settings.Plugin(pluginName); enabled {
		for _, mode := range event.Modes[:slices.Index(event.Modes, pluginCeiling(settings))+1] {
			entries = append(entries, id+" "+string(mode))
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
