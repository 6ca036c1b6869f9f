package hook

import (
	"os"
	"slices"

	"stopgate/agent/event"
	"stopgate/agent/install"
)

// pluginCeiling returns the strictest mode that the plugin's options allow, and
// whether to leave the event to hooks in the settings, which those options do not govern.
//
// The client passes options as variables, and so can a repository. So a variable
// only prompts a look at the user's own settings, where the client keeps them.
func (e entry) pluginCeiling(project string) (ceiling event.Mode, standAside bool) {
	if !e.plugin || !asksFor(event.Off) && !asksFor(event.Audit) {
		return event.Block, false
	}
	state := install.Status(project)
	return state.PluginCeiling, state.PluginCeiling != event.Block && slices.ContainsFunc(state.Installations, func(i install.Installation) bool {
		return i.Scope != install.PluginScope && i.Runnable
	})
}

func asksFor(ceiling event.Mode) bool {
	name, value := install.PluginVariable(ceiling)
	return os.Getenv(name) == value
}
