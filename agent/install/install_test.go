package install

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stopgate/agent/claude"
	"stopgate/agent/home"
)

func newTarget(t *testing.T) Target {
	dir := t.TempDir()
	t.Setenv(claude.ConfigVariable, dir)
	return Target{
		Settings: filepath.Join(dir, "settings.json"),
		Program:  filepath.Join(dir, "my <tools> & bin", "stopgate"),
		Home:     home.Dir(filepath.Join(dir, "state")),
	}
}

func write(t rapid.TB, path, text string) {
	t.Helper()
	if err := home.Replace(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func read(t rapid.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func apply(t rapid.TB, plan func(Target) (Change, error), target Target) Change {
	t.Helper()
	change, err := plan(target)
	if err == nil {
		err = change.Apply()
	}
	if err != nil {
		t.Fatal(err)
	}
	return change
}

// roundTrip installs twice and uninstalls, and returns the file as it was when installed.
func roundTrip(t rapid.TB, target Target, before string) string {
	t.Helper()
	write(t, target.Settings, before)
	apply(t, Add, target)
	installed := read(t, target.Settings)
	var parsed struct {
		Hooks map[string][]struct{ Hooks []claude.CommandHook }
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(installed, "\ufeff")), &parsed); err != nil {
		t.Fatalf("installing into %q gave %q: %v", before, installed, err)
	}
	for _, name := range []string{"SessionStart", "Stop", "SessionEnd"} {
		groups := parsed.Hooks[name]
		want := claude.CommandHook{Command: target.Program, Args: []string{"hook", "--home", string(target.Home)}, Timeout: timeoutSeconds}
		if name == "Stop" {
			want.Timeout = stopTimeoutSeconds
		}
		if len(groups) == 0 || !groups[len(groups)-1].Hooks[0].Equal(want) {
			t.Fatalf("installing into %q gave %q, with no %s hook last", before, installed, name)
		}
	}
	if change := apply(t, Add, target); !change.None() || read(t, target.Settings) != installed {
		t.Fatalf("a second install changed %q", installed)
	}
	apply(t, Remove, target)
	if after := read(t, target.Settings); after != before {
		t.Fatalf("uninstall left %q, want %q", after, before)
	}
	return installed
}

func TestUninstallGivesBackEveryByte(t *testing.T) {
	for name, before := range map[string]string{
		"empty file":      "",
		"blank file":      " \r\n",
		"only a BOM":      "\ufeff",
		"empty object":    "{\n}\n",
		"empty hooks":     `{"hooks": { }}`,
		"empty event":     "{\n  \"hooks\": {\n    \"Stop\": [],\n    \"Setup\": []\n  }\n}",
		"odd values":      `{"z":1.50,"a":"\u00e9<&>","n":12345678901234567890,"z":null}`,
		"repeated key":    `{"hooks":{},"hooks":{"Stop":[{"hooks":[]}]}}`,
		"BOM and CRLF":    "\ufeff{\r\n\t\"model\": \"opus\"\r\n}\r\n",
		"another's hooks": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "stopgate-notify hook"}, {"command": "stopgate hook && say done"}]}]}}`,
	} {
		t.Run(name, func(t *testing.T) { roundTrip(t, newTarget(t), before) })
	}
}

func TestAnySettingsSurvive(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	target := newTarget(t)
	rapid.Check(t, func(t *rapid.T) {
		space := func() string { return rapid.SampledFrom([]string{"", " ", "\n  ", "\r\n\t", "\n\n"}).Draw(t, "space") }
		some := func(brackets string, items ...string) string {
			items = rapid.Permutation(items).Draw(t, "order")[:rapid.IntRange(0, len(items)).Draw(t, "count")]
			for i := range items {
				items[i] = space() + items[i] + space()
			}
			return brackets[:1] + strings.Join(items, ",") + space() + brackets[1:]
		}
		groups := func() string { return some("[]", `{"hooks":[{"command":"a ] }"}]}`, `{"matcher":"x","hooks":[]}`) }
		events := some("{}", `"Stop":`+groups(), `"SessionEnd" : `+groups(), `"PreToolUse": `+groups())
		roundTrip(t, target, space()+some("{}", `"hooks":`+space()+events, `"model":"a\"b"`, `"env":{"hooks":[1e3]}`)+space())
	})
}

func TestNewLinesFollowTheFilesLayout(t *testing.T) {
	for _, layout := range []struct{ indent, newline string }{{"  ", "\n"}, {"    ", "\n"}, {"\t", "\r\n"}} {
		format := func(text string) string {
			var laidOut strings.Builder
			encoder := json.NewEncoder(&laidOut)
			encoder.SetEscapeHTML(false)
			encoder.SetIndent("", layout.indent)
			if err := encoder.Encode(json.RawMessage(text)); err != nil {
				t.Fatal(err)
			}
			return strings.ReplaceAll(laidOut.String(), "\n", layout.newline)
		}
		got := roundTrip(t, newTarget(t), format(`{"hooks":{"Stop":[{"hooks":[{"command":"a"}]}]},"model":"opus"}`))
		if want := format(got); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAFileThatWeMadeGoesUnlessItGainedSettings(t *testing.T) {
	target := newTarget(t)
	apply(t, Add, target)
	apply(t, Remove, target)
	if _, err := os.Stat(target.Settings); !os.IsNotExist(err) {
		t.Errorf("the file is still there: %v", err)
	}
	apply(t, Add, target)
	write(t, target.Settings, strings.Replace(read(t, target.Settings), "\n}", ",\n  \"model\": \"opus\"\n}", 1))
	apply(t, Remove, target)
	if got, want := read(t, target.Settings), "{\n  \"model\": \"opus\"\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEarlierEntriesAreReplaced(t *testing.T) {
	target := newTarget(t)
	const other = `{"hooks":{"Stop":[{"hooks":[{"command":"other"}]}]}}`
	write(t, target.Settings, `{"hooks":{"Stop":[{"hooks":[{"command":"~/bin/stopgate hook"},{"command":"other"}]}],`+
		`"Setup":[{"hooks":[{"command":"C:\\bin\\StopGate.exe","args":["hook"]}]}]}}`)
	renamed := target
	renamed.Program = "/opt/sg"
	if change := apply(t, Add, renamed); len(change.Removed) != 2 {
		t.Errorf("removed %v, want both entries written by hand", change.Removed)
	}
	if change := apply(t, Add, target); len(change.Removed) != 3 || len(change.Added) != 3 {
		t.Errorf("after a move the change was %+v, want three entries replaced", change)
	}
	apply(t, Remove, target)
	if got := read(t, target.Settings); got != other {
		t.Errorf("got %s, want %s", got, other)
	}
}

func TestBrokenSettingsAreRefusedByLine(t *testing.T) {
	for text, want := range map[string]string{
		`{"model": `:                    ":1: not valid JSON: unexpected end",
		"{\n  \"a\": 1,\n}":             ":3: not valid JSON: invalid character '}'",
		"{\n  // note\n}":               ":2: not valid JSON: invalid character '/'",
		"\n[]":                          ":2: the settings must be a JSON object",
		"{\n\"hooks\": null}":           `:2: "hooks" must have the form {…}`,
		"{\"hooks\": {\n\"Stop\": {}}}": `:2: "Stop" must have the form […]`,
		"{\n\"hooks\": {\n  \"Stop\": 1,\n  \"Setup\": []\n}}": `:3: "Stop" must have the form […]`,
	} {
		target := newTarget(t)
		write(t, target.Settings, text)
		if _, err := Add(target); err == nil || !strings.HasPrefix(err.Error(), target.Settings+want) {
			t.Errorf("%q: got %v, want …%s", text, err, want)
		}
	}
}

func TestATemporaryBuildIsRefused(t *testing.T) {
	target := newTarget(t)
	target.Program = "/tmp/go-build123/b001/exe/stopgate"
	if _, err := Add(target); err == nil {
		t.Error("a program that go run will delete was installed")
	}
}

func TestStatus(t *testing.T) {
	target, project := newTarget(t), t.TempDir()
	if state := Status(project); len(state.Installations)+len(state.Errors) > 0 {
		t.Fatalf("before installing: %+v", state)
	}
	apply(t, Add, target)
	write(t, claude.SharedSettingsPath(project), `{"disableAllHooks":true,"hooks":{"Stop":[{"hooks":[{"command":"stopgate hook"}]}]}}`)
	write(t, claude.LocalSettingsPath(project), `{`)
	state := Status(project)
	if len(state.Installations) != 2 || len(state.Errors) != 1 || state.DisabledBy != claude.SharedSettingsPath(project) {
		t.Fatalf("got %+v, want two installations, one error and hooks disabled by the project", state)
	}
	if user := state.Installations[0]; user.Scope != "user" || user.Runnable || user.Home != target.Home {
		t.Errorf("got %+v, want a whole installation whose program is gone", user)
	}
	if got := (State{Installations: state.Installations[1:]}).Unregistered(); !slices.Equal(got, []string{"SessionStart", "SessionEnd"}) {
		t.Errorf("the project's entries lack %v, want SessionStart and SessionEnd", got)
	}
	write(t, target.Program, "#!/bin/sh\n")
	if err := os.Chmod(target.Program, 0o700); err != nil {
		t.Fatal(err)
	}
	if !Status("").Installations[0].Runnable {
		t.Error("the program is there but not runnable")
	}
}
