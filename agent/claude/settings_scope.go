package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"stopgate/agent/home"
)

// ManagedSettingsPaths returns the files in which an organisation can put settings, each overriding those before it.
func ManagedSettingsPaths() []string {
	dir := "/etc/claude-code"
	switch runtime.GOOS {
	case "darwin":
		dir = "/Library/Application Support/ClaudeCode"
	case "windows":
		dir = `C:\Program Files\ClaudeCode`
	}
	more, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json")) // The pattern is sound.
	return append([]string{filepath.Join(dir, "managed-settings.json")}, more...)
}

// ProjectSets reports whether a project's settings give hooks an environment variable, in any letter case.
func ProjectSets(project, variable string) bool {
	user, _ := UserSettingsPath() // In the home folder, the project's file is the user's.
	for _, path := range [...]string{SharedSettingsPath(project), LocalSettingsPath(project)} {
		text, err := home.ReadText(path)
		if os.IsNotExist(err) || home.SameFile(path, user) {
			continue
		}
		if err != nil {
			return true // The client may have read what we cannot.
		}
		settings, err := ParseSettings(path, text)
		if err != nil {
			continue // The client ignores it too.
		}
		if env, found := settings.find("env"); found && slices.ContainsFunc(settings.text.children(env, '{'), func(at jsonSpan) bool {
			return strings.EqualFold(at.key, variable)
		}) {
			return true
		}
	}
	return false
}

// OnlyManagedHooks reports whether a managed file turns off the hooks of every other scope.
func (s *Settings) OnlyManagedHooks() bool {
	at, set := s.find("allowManagedHooksOnly")
	return set && string(s.text.value(at)) == "true"
}

// Plugin returns the full name, "name@marketplace", under which the file turns a plugin on or off, or else "".
func (s *Settings) Plugin(name string) (id string, enabled bool) {
	if plugins, found := s.find("enabledPlugins"); found {
		for _, plugin := range s.text.children(plugins, '{') {
			if strings.HasPrefix(plugin.key, name+"@") && !enabled {
				id, enabled = plugin.key, string(s.text.value(plugin)) == "true"
			}
		}
	}
	return id, enabled
}

// PluginOption returns the value of a plugin's option as text, or "" if it is not set.
func (s *Settings) PluginOption(name, option string) string {
	if plugins, found := s.find("pluginConfigs"); found {
		for _, plugin := range s.text.children(plugins, '{') {
			if at, set := s.find("pluginConfigs", plugin.key, "options", option); set && strings.HasPrefix(plugin.key, name+"@") {
				return strings.Trim(string(s.text.value(at)), `"`)
			}
		}
	}
	return ""
}

// PluginHooksPath returns the file that holds an installed plugin's hooks, or "" if the client has no copy of the plugin.
func PluginHooksPath(id string) string {
	dir, _ := ConfigDir() // Without one, the file is not found.
	var installed struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	text, _ := home.ReadText(filepath.Join(dir, "plugins", "installed_plugins.json"))
	if json.Unmarshal(text, &installed) != nil || len(installed.Plugins[id]) == 0 {
		return ""
	}
	return filepath.Join(installed.Plugins[id][0].InstallPath, "hooks", "hooks.json")
}
