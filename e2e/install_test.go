package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stopgate/agent/claude"
	"stopgate/e2e/harness"
)

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// stopEntry returns the last Stop hook in a settings file.
func stopEntry(t *testing.T, path string) claude.CommandHook {
	t.Helper()
	var settings struct {
		Hooks struct {
			Stop []struct{ Hooks []claude.CommandHook }
		}
	}
	if err := json.Unmarshal([]byte(contents(t, path)), &settings); err != nil || len(settings.Hooks.Stop) == 0 {
		t.Fatalf("%s has no Stop hook: %v", path, err)
	}
	return settings.Hooks.Stop[len(settings.Hooks.Stop)-1].Hooks[0]
}

func link(t *testing.T, target, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, path); err != nil {
		t.Fatal(err)
	}
}

func TestInstallThroughALinkAndBack(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	const before = "{\n  \"model\": \"opus\"\n}\n"
	dotfile := filepath.Join(m.Home, "dotfiles", "claude.json")
	m.Write(dotfile, before)
	link(t, "../dotfiles/claude.json", filepath.Join(m.Claude, "settings.json"))

	if out := m.Run("install", "--dry-run"); !strings.Contains(out, "+ Stop") || contents(t, dotfile) != before {
		t.Errorf("a dry run printed %q and left %q", out, contents(t, dotfile))
	}
	m.Run("install")
	entry := stopEntry(t, dotfile)
	if entry.Command != harness.Program(t, "stopgate") || !slices.Equal(entry.Args, []string{"hook", "--home", m.State}) {
		t.Errorf("the entry is %+v, want the program with its state directory pinned", entry)
	}
	m.Run("uninstall")
	if got := contents(t, dotfile); got != before {
		t.Errorf("uninstall left %q, want %q", got, before)
	}
}

func TestInstallForAProjectKeepsThePathItWasCalledBy(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	stable := filepath.Join(m.Home, "bin", "stopgate")
	link(t, harness.Program(t, "stopgate"), stable)
	m.Write("src/main.go", "")
	command := m.Command(stable, "install", "--project")
	command.Dir = filepath.Join(m.Repo, "src")
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if entry := stopEntry(t, filepath.Join(m.Repo, ".claude", "settings.local.json")); entry.Command != stable {
		t.Errorf("the entry runs %s, want %s", entry.Command, stable)
	}
	if _, err := os.Stat(m.Claude); !os.IsNotExist(err) {
		t.Errorf("the user's settings were touched: %v", err)
	}
}

func TestBrokenSettingsAreLeftAlone(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	const broken = "{\n  \"model\": \"opus\",\n}"
	settings := filepath.Join(m.Home, "work", "settings.json")
	m.Write(settings, broken)
	m.Env = append(m.Env, "CLAUDE_CONFIG_DIR="+filepath.Dir(settings))
	for _, command := range []string{"install", "uninstall"} {
		if got := m.Try("", command); got.Exit != 1 || !strings.Contains(got.Stderr, settings+":3: ") || contents(t, settings) != broken {
			t.Errorf("%s gave %+v and left %q", command, got, contents(t, settings))
		}
	}
}
