package install

import (
	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/policy"
)

const (
	// PortableProgram is how entries that hold no path name the program, which the client then finds on PATH.
	PortableProgram = "stopgate"

	pluginName = "stopgate"
)

// Everywhere returns entries for every event that any rule needs. They are for files that serve people whose policies differ.
func Everywhere(program string, args ...string) []claude.CommandHook {
	var all policy.Policy
	for i := range all.Modes {
		all.Modes[i] = event.Block
	}
	hooks := registrations(all)
	for i := range hooks {
		hooks[i].Command, hooks[i].Args = program, args
	}
	return hooks
}

// pluginCeiling returns the strictest mode that a file's options for the plugin allow.
func pluginCeiling(settings *claude.Settings) event.Mode {
	switch {
	case settings.PluginOption(pluginName, "enabled") == "false":
		return event.Off
	case settings.PluginOption(pluginName, "log_only") == "true":
		return event.Audit
	}
	return event.Block
}

// PluginVariable returns the variable and value by which the client passes the option that sets a ceiling below block.
func PluginVariable(ceiling event.Mode) (name, value string) {
	if ceiling == event.Off {
		return "CLAUDE_PLUGIN_OPTION_ENABLED", "false"
	}
	return "CLAUDE_PLUGIN_OPTION_LOG_ONLY", "true"
}

// readPlugin adds the hooks of the plugin, if the settings that were read leave it on.
func (s *State) readPlugin() {
	if s.plugin == "" || s.PluginOffBy != "" {
		return
	}
	if path := claude.PluginHooksPath(s.plugin); path != "" {
		s.read(path, PluginScope)
	}
}
