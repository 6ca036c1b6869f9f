package dist

import (
	"encoding/json"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stopgate/agent/policy"
	"stopgate/e2e/harness"
)

// complete returns what the shell would offer after the given words, the last of which is being typed.
func (m *machine) complete(program string, words ...string) (offered []string) {
	m.t.Helper()
	for line := range strings.Lines(m.do("", program, append([]string{"__completeNoDesc"}, words...)...)) {
		if strings.HasPrefix(line, ":") {
			break
		}
		offered = append(offered, strings.TrimSpace(line))
	}
	return offered
}

// walk visits a command and all below it, with its help. It passes over the two that cobra adds.
func (m *machine) walk(program string, path []string, visit func(path []string, help string, leaf bool)) {
	help := m.do("", program, append(slices.Clone(path), "--help")...)
	leaf := !strings.Contains(help, " [command]\n")
	if visit(path, help, leaf); leaf {
		return
	}
	for _, name := range m.complete(program, append(slices.Clone(path), "")...) {
		if name != "help" && name != "completion" {
			m.walk(program, append(slices.Clone(path), name), visit)
		}
	}
}

func TestEveryCommandHasHelpWithExamplesThatItTakes(t *testing.T) {
	// These print neither a table nor a list. A new command goes here, or takes --json.
	const plain = "install,uninstall,upgrade,dispute,hook,pause,flush,join,leave,plan check,plan verify,plan handoff," +
		"serve,health,backup,restore,recover,login-link,token create,token revoke,person export,person erase"
	m, flag := newMachine(t), regexp.MustCompile(` --[a-z-]+`)
	for _, name := range []string{"stopgate", "stopgate-server"} {
		program, commands := harness.Program(t, name), 0
		holds(t, m.do("", program, "--version"), name+" version ")
		for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
			holds(t, m.do("", program, "completion", shell), "__complete")
		}
		m.walk(program, nil, func(path []string, help string, leaf bool) {
			if commands++; !leaf && len(path) > 0 {
				return
			}
			command := strings.Join(append([]string{name}, path...), " ")
			_, rest, _ := strings.Cut(help, "\nExamples:\n")
			examples, flags, _ := strings.Cut(rest, "\n\n")
			if !strings.Contains(examples, command) {
				t.Errorf("%s: the help has no example", command)
			}
			for _, used := range flag.FindAllString(examples, -1) {
				if leaf && !strings.Contains(flags, used+" ") {
					t.Errorf("%s: an example uses%s, which it does not take", command, used)
				}
			}
			if leaf && strings.Contains(flags, " --json ") == slices.Contains(strings.Split(plain, ","), strings.Join(path, " ")) {
				t.Errorf("%s: want it either to take --json or to be listed as plain", command)
			}
		})
		if commands < 10 {
			t.Errorf("%s: found only %d commands", name, commands)
		}
	}
}

func TestTheShellIsOfferedRulesAndOtherValues(t *testing.T) {
	m := newMachine(t)
	var rules []string
	for _, rule := range policy.Rules {
		rules = append(rules, rule.Name+"=")
	}
	for typed, want := range map[string]string{
		"stopgate replay --rule ":               strings.Join(rules, " "),
		"stopgate replay --rule plan-drift=":    "",
		"stopgate install --profile ":           "default strict",
		"stopgate pause ":                       "15m 1h 24h off",
		"stopgate-server token create --scope ": "ship read",
		"stopgate-server serve --log-format ":   "text json",
	} {
		words := strings.Split(typed, " ")
		if got := strings.Join(m.complete(harness.Program(t, words[0]), words[1:]...), " "); got != want {
			t.Errorf("after %q, got %q, want %q", typed, got, want)
		}
	}
}

func TestWhatIsOfferedIsTakenAndEveryTableComesAsJSON(t *testing.T) {
	m := newMachine(t)
	program, s := harness.Program(t, "stopgate"), m.Session()
	s.Prompt("Implement the following plan:\n\n# Sum\n\n1. Fix `calc.go`. Proof: `go test ./...`\n2. Describe it in `NOTES.md`\n")
	s.Edit("calc.go", "a - b", "a + b")
	s.Say("All tests pass.")
	m.Hook(s.StopPayload())
	m.Run("install")
	m.walk(program, nil, func(path []string, help string, leaf bool) {
		if !leaf || !strings.Contains(help, " --json ") {
			return
		}
		out := m.Run(append(path, "--json")...)
		if err := json.NewDecoder(strings.NewReader(out)).Decode(new(any)); err != nil {
			t.Errorf("%s --json printed %q: %v", path, out, err)
		}
		for _, flag := range []string{"--since", "--until", "--by", "--type", "--profile"} {
			if strings.Contains(help, "    "+flag+" ") {
				for _, value := range m.complete(program, append(path, flag, "")...) {
					m.Run(append(path, flag, value)...)
				}
			}
		}
	})
	holds(t, m.Run("plan", "tally", "--json"), `"open": 2`, `"title": "Describe it in`)
}

func TestColourIsOnlyForATerminalWithoutNoColor(t *testing.T) {
	m := healthy(t)
	for variable, coloured := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		// tmux is the terminal, and -e keeps the colours in what it shows.
		tmux := func(args ...string) string {
			return m.do("", "tmux", append([]string{"-S", m.Home + "/tmux-" + variable}, args...)...)
		}
		tmux("new-session", "-d", "sh", "-c", variable+" "+harness.Program(t, "stopgate")+" doctor; read line")
		t.Cleanup(func() { _ = exec.Command("tmux", "-S", m.Home+"/tmux-"+variable, "kill-server").Run() }) //nolint:noctx // The test's context has ended.
		var screen string
		harness.Eventually(t, func() error {
			if screen = tmux("capture-pane", "-e", "-p"); !strings.Contains(screen, "clock") {
				return errors.New("doctor has not finished: " + screen)
			}
			return nil
		})
		if strings.Contains(screen, "\x1b[") != coloured {
			t.Errorf("with %s, got %q", variable, screen)
		}
	}
	if m.Env = append(m.Env, "TERM=xterm"); strings.Contains(m.Run("doctor"), "\x1b") {
		t.Error("a pipe got colour")
	}
}
