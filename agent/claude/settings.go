package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"stopgate/agent/coldjson"
)

// UserSettingsPath returns the settings file that applies to all of the user's projects.
func UserSettingsPath() (string, error) {
	dir, err := ConfigDir()
	return filepath.Join(dir, "settings.json"), err
}

// LocalSettingsPath returns a project's settings file for this machine alone.
func LocalSettingsPath(project string) string {
	return filepath.Join(project, ".claude", "settings.local.json")
}

// SharedSettingsPath returns the settings file that a project commits.
func SharedSettingsPath(project string) string {
	return filepath.Join(project, ".claude", "settings.json")
}

// CommandHook is one program registered for one event.
type CommandHook struct {
	Event string `json:"-"`
	// Matcher limits the event to some tools or sources. Empty means all.
	Matcher string `json:"-"`
	Command string `json:"command"`
	// Args make the client start Command itself. Without them, Command is a line for the shell.
	Args []string `json:"args,omitempty"`
	// Timeout is in seconds.
	Timeout float64 `json:"timeout,omitempty"`
	// Async hooks cannot block, and If narrows a hook to some calls.
	Async bool   `json:"async,omitempty"`
	If    string `json:"if,omitempty"`
}

// Settings is the text of a settings file. Its edits change no byte but their own.
type Settings struct {
	name   string
	text   jsonText
	layout jsonLayout
	// members are those of the file's object when its text was listed.
	members []jsonSpan
	listed  jsonText
}

// ParseSettings reads a settings file's text, in which only space means no settings.
// Its errors, and those of the edits, start with the name and a line number.
func ParseSettings(name string, text []byte) (*Settings, error) {
	if len(bytes.Trim(text, jsonSpace)) == 0 {
		text = []byte("{}\n")
	}
	s := &Settings{name: name, text: text}
	if !json.Valid(text) {
		syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
		return nil, fmt.Errorf("%s:%d: not valid JSON: %w", name, s.text.lineAt(max(0, int(syntax.Offset)-1)), syntax)
	}
	if root := s.text.root(); text[root.start] != '{' {
		return nil, fmt.Errorf("%s:%d: the settings must be a JSON object", name, s.text.lineAt(root.start))
	}
	s.layout = s.text.layout(s.topMembers())
	return s, nil
}

// topMembers keeps its result until an edit, because every look-up starts here and listing them scans the whole file.
func (s *Settings) topMembers() []jsonSpan {
	if !bytes.Equal(s.listed, s.text) {
		s.members, s.listed = s.text.children(s.text.root(), '{'), s.text
	}
	return s.members
}

// find follows keys from the root.
func (s *Settings) find(keys ...string) (at jsonSpan, found bool) {
	if len(keys) == 0 {
		return s.text.root(), true
	}
	at, found = lastUnder(s.topMembers(), keys[0])
	for i := 1; found && i < len(keys); i++ {
		at, found = s.text.member(at, keys[i])
	}
	return at, found
}

// Text returns the file as it now stands.
func (s *Settings) Text() []byte { return s.text }

// DisablesHooks returns the value of disableAllHooks, and whether the file sets it.
func (s *Settings) DisablesHooks() (disabled, set bool) {
	at, set := s.find("disableAllHooks")
	return set && string(s.text.value(at)) == "true", set
}

// PlanMode is the encoded default mode that starts every session in plan mode.
const PlanMode = `"plan"`

// DefaultMode returns the permission mode in which sessions start, as it is encoded, or "".
func (s *Settings) DefaultMode() string {
	if at, found := s.find("permissions", "defaultMode"); found {
		return string(s.text.value(at))
	}
	return ""
}

// SetDefaultMode sets that mode to an encoded value.
func (s *Settings) SetDefaultMode(mode string) error {
	permissions, err := s.container(s.text.root(), "permissions", "{}")
	if err != nil {
		return err
	}
	if at, found := s.text.member(permissions, "defaultMode"); found {
		s.text.splice(at.start, at.end, mode)
	} else {
		s.text.add(permissions, "defaultMode", []byte(mode), s.layout)
	}
	return nil
}

// RemoveDefaultMode takes that mode out, and "permissions" with it unless that holds more or was vacant before.
func (s *Settings) RemoveDefaultMode(before Vacancies) {
	permissions, _ := s.find("permissions")
	if at, found := s.find("permissions", "defaultMode"); found {
		s.text.remove(permissions, at)
		s.prune(before["permissions"], "permissions")
	}
}

// PlansDirectory returns the folder, as written, that the file names for plans, or "".
func (s *Settings) PlansDirectory() (folder string) {
	if at, set := s.find("plansDirectory"); set {
		_ = json.Unmarshal(s.text.value(at), &folder) // What is not a string names no folder.
	}
	return folder
}

// placedHook is a hook and the values that enclose it.
type placedHook struct {
	CommandHook
	groups, group, list, entry jsonSpan
}

// Hooks lists the command hooks that match, in the file's order.
func (s *Settings) Hooks(match func(CommandHook) bool) []CommandHook {
	var hooks []CommandHook
	for _, placed := range s.placedHooks(match) {
		hooks = append(hooks, placed.CommandHook)
	}
	return hooks
}

// placedHooks passes over whatever is malformed, as the client does.
func (s *Settings) placedHooks(match func(CommandHook) bool) []placedHook {
	events, found := s.find("hooks")
	if !found {
		return nil
	}
	var hooks []placedHook
	for _, groups := range s.text.children(events, '{') {
		for _, group := range s.text.children(groups, '[') {
			members, matcher := s.text.children(group, '{'), ""
			list, found := lastUnder(members, "hooks")
			if at, set := lastUnder(members, "matcher"); !found || set && coldjson.Decode(s.text.value(at), &matcher) != nil {
				continue
			}
			for _, entry := range s.text.children(list, '[') {
				hook := CommandHook{Event: groups.key, Matcher: matcher}
				if coldjson.Decode(s.text.value(entry), &hook) == nil && match(hook) {
					hooks = append(hooks, placedHook{hook, groups, group, list, entry})
				}
			}
		}
	}
	return hooks
}

// AddHook registers a hook after the others of its event, in a group of its own.
func (s *Settings) AddHook(hook CommandHook) error {
	events, err := s.container(s.text.root(), "hooks", "{}")
	if err != nil {
		return err
	}
	groups, err := s.container(events, hook.Event, "[]")
	if err != nil {
		return err
	}
	type entry struct {
		Type string `json:"type"`
		CommandHook
	}
	var group bytes.Buffer
	encoder := json.NewEncoder(&group)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(struct {
		Matcher string  `json:"matcher,omitempty"`
		Hooks   []entry `json:"hooks"`
	}{hook.Matcher, []entry{{"command", hook}}}); err != nil {
		return fmt.Errorf("encode the %s hook: %w", hook.Event, err)
	}
	s.text.add(groups, "", bytes.TrimSpace(group.Bytes()), s.layout)
	return nil
}

// container returns the member of an object that is of the same kind as empty, adding it if there is none.
func (s *Settings) container(object jsonSpan, key, empty string) (jsonSpan, error) {
	at, found := s.text.member(object, key)
	if !found {
		size := len(s.text)
		s.text.add(object, key, []byte(empty), s.layout)
		object.end += len(s.text) - size
		at, _ = s.text.member(object, key)
	}
	if s.text[at.start] != empty[0] {
		return at, fmt.Errorf("%s:%d: %q must have the form %c…%c", s.name, s.text.lineAt(at.start), key, empty[0], empty[1])
	}
	return at, nil
}

// RemoveHooks takes out the hooks that match, and any group that held nothing
// else. Their events stay listed until [Settings.Prune].
func (s *Settings) RemoveHooks(match func(CommandHook) bool) {
	for {
		hooks := s.placedHooks(match)
		if len(hooks) == 0 {
			return
		}
		if hook := hooks[0]; len(s.text.children(hook.list, '[')) > 1 {
			s.text.remove(hook.list, hook.entry)
		} else {
			s.text.remove(hook.groups, hook.group)
		}
	}
}

// Vacancies holds the text of those places for hooks that are there but empty:
// the whole file's object (under "."), "hooks", each event's list, and "permissions".
type Vacancies map[string]string

// Vacancies returns what [Settings.Prune] needs to know of the file before hooks are added to it.
func (s *Settings) Vacancies() Vacancies {
	places := []jsonSpan{s.text.root()}
	places[0].key = "."
	if events, found := s.find("hooks"); found {
		places = append(append(places, events), s.text.children(events, '{')...)
	}
	if permissions, found := s.find("permissions"); found {
		places = append(places, permissions)
	}
	vacancies := Vacancies{}
	for _, at := range places {
		if s.text.empty(at) {
			vacancies[at.key] = string(s.text.value(at))
		}
	}
	return vacancies
}

// Prune drops the given events if they have no hooks left, and then "hooks" if
// it has no events, except that what was vacant before is put back as it was.
func (s *Settings) Prune(events []string, before Vacancies) {
	for _, name := range events {
		s.prune(before[name], "hooks", name)
	}
	s.prune(before["hooks"], "hooks")
	s.prune(before["."])
}

func (s *Settings) prune(before string, keys ...string) {
	at, found := s.find(keys...)
	switch {
	case !found || !s.text.empty(at):
	case json.Valid([]byte(before)):
		s.text.splice(at.start, at.end, before)
	case len(keys) > 0:
		parent, _ := s.find(keys[:len(keys)-1]...)
		s.text.remove(parent, at)
	}
}

// Equal reports whether two hooks are the same registration.
func (h CommandHook) Equal(other CommandHook) bool {
	return h.Event == other.Event && h.Matcher == other.Matcher && h.Command == other.Command &&
		h.Timeout == other.Timeout && h.Async == other.Async && h.If == other.If && slices.Equal(h.Args, other.Args)
}
