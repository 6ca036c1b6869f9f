package dist

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stopgate/agent/doctor"
)

// healthy returns a machine with the hooks and a recent client.
func healthy(t *testing.T) *machine {
	m := newMachine(t)
	m.put("claude", "#!/bin/sh\necho '2.1.358 (Claude Code)'\n")
	m.Run("install")
	return m
}

// troubles returns each check that is not ok, as one line.
func (m *machine) troubles() string {
	m.t.Helper()
	var report doctor.Report
	result := m.Try("", "doctor", "--json")
	must(m.t, json.Unmarshal([]byte(result.Stdout), &report))
	failed := slices.ContainsFunc(report.Checks, func(c doctor.Check) bool { return c.Outcome == doctor.Failed })
	if report.Healthy == failed || (result.Exit == 1) != failed {
		m.t.Errorf("got exit status %d with %s", result.Exit, result.Stdout)
	}
	var lines strings.Builder
	for _, c := range report.Checks {
		if (c.Fix == "") != (c.Outcome == doctor.OK) {
			m.t.Errorf("got %+v, want a fix exactly for what is not ok", c)
		} else if c.Outcome != doctor.OK {
			lines.WriteString(string(c.Outcome) + " " + c.Name + ": " + c.Detail + " " + c.Fix + "\n")
		}
	}
	return lines.String()
}

func TestDoctorPassesAWorkingGateAndCountsNothing(t *testing.T) {
	a := serve(t, nil)
	for _, profile := range []string{"default", "strict"} {
		m := healthy(t)
		m.Run("install", "--profile", profile)
		m.Run("join", a.URL, "--token", shipToken(t, a))
		if got := m.troubles(); got != "" {
			t.Errorf("%s: %s", profile, got)
		}
		holds(t, m.Run("doctor"), "sent back by", "proven, and let through", "Claude Code 2.1.358", "events waiting: 0", "within 2m0s")
		m.Run("flush")
		sessions, _ := filepath.Glob(filepath.Join(m.State, "sessions", "*", "state.json"))
		trials, _ := filepath.Glob(filepath.Join(m.Home, "stopgate-doctor-*"))
		if log, sent := m.Run("log", "--json", "--all"), count(t, a, `SELECT count(*) FROM events`); log != "" || sent+len(sessions)+len(trials) > 0 {
			t.Errorf("doctor left the log %q, %d events on the server, and the files %v %v", log, sent, sessions, trials)
		}
	}
}

func TestDoctorNamesEachFaultAndItsFix(t *testing.T) {
	settings := func(m *machine) string { return filepath.Join(m.Claude, "settings.json") }
	project := func(text string) func(*machine) { return func(m *machine) { m.Write(".claude/settings.json", text) } }
	config := func(text string) func(*machine) {
		return func(m *machine) { m.Write(filepath.Join(m.State, "config.toml"), text) }
	}
	program := func(text string) func(*machine) {
		return func(m *machine) {
			m.do("", m.put("stopgate", builtAgent(m.t)), "install")
			m.put("stopgate", text)
		}
	}
	stopHook := func(entry string) func(*machine) {
		return func(m *machine) {
			m.put("stopgate", builtAgent(m.t))
			m.Write(settings(m), `{"hooks": {"Stop": [{"hooks": [{"type": "command", `+entry+`}]}]}}`)
		}
	}
	for want, harm := range map[string]func(*machine){
		"failed hooks: not installed Run stopgate install.": func(m *machine) { m.Run("uninstall") },
		"which cannot be run Run stopgate install.": func(m *machine) {
			program("")(m)
			must(m.t, os.Remove(filepath.Join(m.bin, "stopgate")))
		},
		"keeps its state in":                        func(m *machine) { m.Run("install", "--home", filepath.Join(m.Home, "other")) },
		"failed hooks: the policy needs events":     config(`profile = "strict"`),
		"has no Stop hook that can block":           stopHook(`"command": "stopgate hook", "async": true`),
		"let through unchecked: the hook does not":  stopHook(`"command": "stopgate hook --fast"`),
		"it judged nothing":                         program("#!/bin/sh\n"),
		"the client takes only JSON":                program("#!/bin/sh\necho Welcome\n"),
		"exit status 2":                             program("#!/bin/sh\nexit 2\n"),
		"settings.json:1: not valid JSON":           project(`{"env": {},}`),
		"turns every hook off Remove disableAll":    project(`{"disableAllHooks": true}`),
		`:2: a hook under "PreToolUse" needs a str`: project("{\"hooks\": {\"PreToolUse\": [{\"hooks\":\r\n[{\"type\": \"command\"}]}]}}"),
		"failed config: ":                           config(`profile = "severe"`),
		".stopgate.toml":                            func(m *machine) { m.Write(".stopgate.toml", "[rules") },
		"Run stopgate pause off.":                   func(m *machine) { m.Run("pause", "1h") },
		"failed false claim: let through: the gate": config(`gate = "off"`),
		"warning false claim: noticed but let":      config(`gate = "audit"`),
		"failed false claim: not noticed":           config("[rules]\nunproven-claim = \"off\""),
		"Change the plugin's options":               func(m *machine) { m.withPlugin(`"log_only": true`) },
		"turns the plugin off": func(m *machine) {
			m.withPlugin("")
			project(`{"enabledPlugins": {"stopgate@stopgate": false}}`)(m)
		},
		"failed client: Claude Code 2.1.99": func(m *machine) { m.put("claude", "#!/bin/sh\necho 2.1.99\n") },
		"warning client: claude is not on":  func(m *machine) { must(m.t, os.Remove(filepath.Join(m.bin, "claude"))) },
	} {
		m := healthy(t)
		harm(m)
		holds(t, m.troubles(), want)
	}
}

func TestDoctorTriesThePlugin(t *testing.T) {
	m := healthy(t)
	m.withPlugin("")
	if holds(t, m.Run("doctor"), "sent back by stopgate"); m.troubles() != "" {
		t.Error(m.troubles())
	}
}

func TestDoctorChecksTheServerItsClockAndTheBacklog(t *testing.T) {
	a, m := serve(t, nil), healthy(t)
	var down atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Date", time.Now().Add(time.Hour+30*time.Second).UTC().Format(http.TimeFormat)); down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		a.Routes.(http.Handler).ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	m.Run("join", front.URL, "--token", shipToken(t, a))
	holds(t, m.troubles(), "failed clock: 1h0m", "behind the server's")

	down.Store(true)
	m.Hook(m.falseClaim().StopPayload())
	m.Try("", "flush")
	holds(t, m.troubles(), "warning backlog: events waiting", "failed server: ", "502 Bad Gateway")
}

func TestDoctorRunsNoCommandOfARepositorys(t *testing.T) {
	m := healthy(t)
	m.put("stopgate", builtAgent(t))
	m.Write("stopgate", "#!/bin/sh\nmkdir ran\n")
	must(t, os.Chmod(filepath.Join(m.Repo, "stopgate"), 0o700))
	for _, entry := range []string{
		`"command": "./stopgate", "args": ["hook"]`, `"command": "stopgate hook $(mkdir ran)"`, `"command": "stopgate", "args": ["hook", "--home=ran"]`,
	} {
		m.Write(".claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command", `+entry+`}]}]}}`)
		holds(t, m.troubles(), "warning false claim: not tried")
		if _, err := os.Stat(filepath.Join(m.Repo, "ran")); err == nil {
			t.Fatalf("doctor ran %s", entry)
		}
	}
	m.Write(".claude/settings.json", "{}")
	m.Run("uninstall")
	m.Run("install", "--project")
	holds(t, m.Run("doctor"), "sent back by")
}
