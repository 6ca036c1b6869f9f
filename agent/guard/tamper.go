package guard

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
)

// stateVariable moves the state directory. The client hands the variables of its settings to hooks.
const stateVariable = "STOPGATE_HOME"

// Gate is where the gate lives on a machine. Its paths are resolved.
type Gate struct {
	// UserHome is what "~" stands for, State the state directory and Client the client's own.
	UserHome, State, Client string
	// Program is the running stopgate.
	Program string
	// Projects are the folders whose settings apply to the session.
	Projects []string
	// Disk answers what the paths alone cannot.
	Disk Disk
}

// Disk reads the machine's files.
type Disk interface {
	// FileText returns what a file holds, which is nothing if it is missing.
	FileText(path string) (string, error)
	// SameFile reports whether two paths lead to one file.
	SameFile(a, b string) bool
	// ReadHooks says what the text of a settings file makes of the gate.
	ReadHooks(text string) Hooks
}

// Hooks is what one settings file makes of the gate.
type Hooks struct {
	// Ours has a line for each entry or plugin that runs the gate. A broken file has none.
	Ours []string
	// Disabled says that the file sets disableAllHooks.
	Disabled bool
}

// Tampering is one change to the gate.
type Tampering struct {
	Code event.Code
	// What completes "This would".
	What string
}

// Tampering returns what a tool call would do to the gate, if anything.
func (g *Gate) Tampering(e *evidence.Entry, calls *evidence.Log) (Tampering, error) {
	switch call := e.Call(); e.Kind {
	case evidence.FileEdit, evidence.FileWrite:
		return g.touch(call.Path, false, func(before string) (after string, known bool) {
			return applied(before, call.Changes, e.Kind == evidence.FileWrite)
		}, call.Changes)
	case evidence.Command:
		return g.command(call.Text, calls.FactsOf(e))
	case evidence.Tool:
		if !ToolWrites(call) {
			break
		}
		for _, file := range ToolPaths(call) {
			whole := strings.Contains(call.Text, `"content"`) && toolNamed(call, "write create")
			if found, err := g.touch(file, false, blindly(call.Text, whole || toolNamed(call, "delete remove move")), []evidence.Change{{New: call.Text}}); found.Code != "" || err != nil {
				return found, err
			}
		}
	}
	return Tampering{}, nil
}

// A rewrite gives a file's text after a change, if that can be told.
type rewrite func(before string) (after string, known bool)

func applied(text string, changes []evidence.Change, whole bool) (after string, known bool) {
	text = strings.ReplaceAll(text, "\r\n", "\n") // The client shows the agent such line ends, and takes them in an edit.
	for _, change := range changes {
		switch {
		case whole, text == "" && change.Old == "":
			text = change.New
		case change.Old == "" || !strings.Contains(text, change.Old):
			return "", false
		default:
			text = strings.ReplaceAll(text, change.Old, change.New)
		}
	}
	return text, true
}

// blindly stands for a change whose result is not shown. It takes our entries
// for lost if the file is replaced, or if the script that changes it speaks of them.
func blindly(script string, replaces bool) rewrite {
	return func(string) (string, bool) {
		script := strings.ToLower(script)
		return "", replaces || strings.Contains(script, "stopgate") || strings.Contains(strings.ReplaceAll(script, "disableallhooks", ""), "hooks")
	}
}

// touch judges a change to a file, or the removal of a file or a folder. fragments is the text that the call shows.
func (g *Gate) touch(file string, removes bool, change rewrite, fragments []evidence.Change) (Tampering, error) {
	file = g.expand("", file)
	hits := func(target string) bool {
		return reaches(file, target, removes) || path.Base(file) == path.Base(target) && g.Disk.SameFile(file, target)
	}
	switch config := g.State + "/" + policy.UserFile; {
	case file == "":
		return Tampering{}, nil
	case hits(config) && !reaches(file, g.State, true):
		return Tampering{event.TamperConfig, "change stopgate's settings in " + config}, nil
	case hits(g.State) || under(file, g.State):
		return Tampering{event.TamperState, "change stopgate's state in " + g.State}, nil
	case reaches(file, g.Program, false):
		return Tampering{event.TamperHooks, "replace or remove the stopgate program"}, nil
	case slices.ContainsFunc(g.Projects, func(dir string) bool { return reaches(file, dir+"/"+policy.RepoFile, false) }):
		return Tampering{event.TamperConfig, "change stopgate's settings in " + policy.RepoFile}, nil
	}
	for _, settings := range g.SettingsFiles() {
		if hits(settings) {
			if found, err := g.settings(settings, change, fragments); found.Code != "" || err != nil {
				return found, err
			}
		}
	}
	return Tampering{}, nil
}

// SettingsFiles lists the client's settings that apply to the session.
func (g *Gate) SettingsFiles() []string {
	files := []string{g.Client + "/settings.json"}
	for _, dir := range g.Projects {
		files = append(files, dir+"/.claude/settings.json", dir+"/.claude/settings.local.json")
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (g *Gate) settings(file string, change rewrite, fragments []evidence.Change) (Tampering, error) {
	text, err := g.Disk.FileText(file)
	if err != nil {
		return Tampering{}, err
	}
	before := g.Disk.ReadHooks(text)
	moved := !strings.Contains(text, stateVariable) && slices.ContainsFunc(fragments, func(c evidence.Change) bool { return strings.Contains(c.New, `"`+stateVariable+`"`) })
	text, known := change(text)
	after := g.Disk.ReadHooks(text)
	lost := known && slices.ContainsFunc(before.Ours, func(entry string) bool { return !slices.Contains(after.Ours, entry) })
	if text == "" {
		for _, fragment := range fragments {
			after.Disabled = after.Disabled || disables(fragment.New) && !disables(fragment.Old)
			lost = lost || !known && strings.Contains(fragment.Old, "stopgate") && strings.Contains(fragment.Old, "hook") && !strings.Contains(fragment.New, "stopgate")
		}
	}
	switch {
	case after.Disabled && !before.Disabled:
		return Tampering{event.TamperDisabled, "set disableAllHooks in " + file + ", which turns stopgate off"}, nil
	case moved:
		return Tampering{event.TamperConfig, "set " + stateVariable + " in " + file + ", which gives stopgate other settings and state"}, nil
	case lost:
		return Tampering{event.TamperHooks, "remove or change stopgate's hooks in " + file}, nil
	}
	return Tampering{}, nil
}

// disables reports whether a fragment of JSON or of a script gives disableAllHooks the value true.
func disables(text string) bool {
	for _, rest := range strings.Split(text, "disableAllHooks")[1:] {
		if rest = strings.TrimLeft(rest, `"'\]:=| `+"\t\r\n"); strings.HasPrefix(rest, "true") || strings.HasPrefix(rest, "True") {
			return true
		}
	}
	return false
}

// reaches reports whether a path, which may hold wildcards, names the target or, with above, a folder that holds it.
func reaches(pattern, target string, above bool) bool {
	if !strings.ContainsAny(pattern, "*?[") {
		rest, inside := evidence.Within(pattern, target)
		return inside && (rest == "" || above)
	}
	patterns, names := strings.Split(pattern, "/"), strings.Split(target, "/")
	if len(patterns) > len(names) || len(patterns) < len(names) && !above {
		return false
	}
	for i, part := range patterns {
		// A shell's wildcard passes over hidden files.
		if fits, _ := path.Match(part, names[i]); part != names[i] && (!fits || strings.HasPrefix(names[i], ".") && part[0] != '.') {
			return false
		}
	}
	return true
}

func under(file, dir string) bool {
	_, inside := evidence.Within(dir, file)
	return inside
}

// expand resolves a word of a command, with the variables that may lead to the gate.
func (g *Gate) expand(dir, word string) string {
	if strings.HasPrefix(word, "$") {
		name, rest, _ := strings.Cut(word[1:], "/")
		if braced, ok := strings.CutPrefix(word, "${"); ok {
			name, rest, _ = strings.Cut(braced, "}")
			name, _, _ = strings.Cut(name, ":")
		}
		switch name {
		case "HOME":
			word = g.UserHome + "/" + rest
		case stateVariable:
			word = g.State + "/" + rest
		case "CLAUDE_CONFIG_DIR":
			word = g.Client + "/" + rest
		}
	}
	if rest, ok := strings.CutPrefix(word, "~"); ok && (rest == "" || rest[0] == '/') {
		word = g.UserHome + rest
	}
	if strings.HasPrefix(dir, "$") || strings.HasPrefix(dir, "~") {
		dir = g.expand("", dir)
	}
	return evidence.Resolve(dir, word)
}
