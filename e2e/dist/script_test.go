package dist

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"stopgate/agent/event"
	"stopgate/server/auth"
	"stopgate/server/download"
)

// installer is one of the two scripts.
type installer struct {
	path string
	// run gives its interpreter a line.
	run func(m *machine, line string) (string, error)
	// line is the one on the dashboard, and withFlags the same with flags for join.
	line      func(server string) string
	withFlags func(server, flags string) string
}

func TestTheShellInstaller(t *testing.T) {
	line := func(server string) string { shell, _ := download.Lines(server); return shell }
	installer{
		path: "/install.sh", line: line,
		run:       func(m *machine, line string) (string, error) { return m.exec("", "sh", "-c", line) },
		withFlags: func(server, flags string) string { return line(server) + " -s -- " + flags },
	}.test(t)
}

func (i installer) test(t *testing.T) {
	a := serve(t, release(builtAgent(t)))
	token := "STOPGATE_TOKEN=" + shipToken(t, a)
	refused := func(t *testing.T, line, cause string) {
		t.Helper()
		m := newMachine(t)
		m.Env = append(m.Env, token)
		out, err := i.run(m, line)
		if left, _ := os.ReadDir(filepath.Join(m.Home, ".local", "bin")); err == nil || len(left) > 0 {
			t.Errorf("got the error %v and the files %v, want a failure that leaves none", err, left)
		}
		holds(t, out, cause)
	}

	t.Run("installs, hooks and joins, and does so again", func(t *testing.T) {
		m := newMachine(t)
		folder := filepath.Join(m.Home, "my [own] tool's")
		m.Env = append(m.Env, token, "STOPGATE_BIN_DIR="+folder)
		for _, line := range []string{i.line(a.URL), i.withFlags(a.URL, "--name 'my desk'")} {
			out, err := i.run(m, line)
			if holds(t, out, "Joined "+a.URL, "to your PATH"); err != nil {
				t.Fatal(err)
			}
		}
		program := filepath.Join(folder, "stopgate")
		holds(t, m.do("", program, "doctor"), "sent back by "+program, "knows this machine as dev@example.com")
		holds(t, m.do("", program, "status", "--json"), `"name": "my desk"`)
		if left, _ := os.ReadDir(folder); len(left) != 1 {
			t.Errorf("the folder holds %v, want only the program", left)
		}
	})
	t.Run("fails with a wrong token", func(t *testing.T) {
		m := newMachine(t)
		m.Env = append(m.Env, "STOPGATE_TOKEN=made-up")
		if out, err := i.run(m, i.line(a.URL)); err == nil || !strings.Contains(out, "401") {
			t.Errorf("got %v:\n%s", err, out)
		}
	})
	t.Run("installs nothing that was changed on the way", func(t *testing.T) {
		refused(t, i.line(serve(t, spoil("#!/bin/sh\n", pack("#!/bin/sh\n#"))).URL), "does not match")
	})
	t.Run("says when there is no agent", func(t *testing.T) {
		refused(t, i.line(serve(t, nil).URL), "has no agent for")
	})
	t.Run("keeps the address as text", func(t *testing.T) {
		// The stand-in shows what it is given. A fragment is never sent, so each download gets the open page before it.
		a, m := serve(t, release("#!/bin/sh\nprintf '<%s>\\n' \"$@\"\n")), newMachine(t)
		address := a.URL + event.AgentPath + agentFile() + "#'’\"$(mkdir${IFS}ran)`x`;$HOME&@CHECKSUMS@"
		must(t, a.DB.SetURL(t.Context(), address))
		out, err := i.run(m, i.line(a.URL))
		if holds(t, out, "<join>\n<"+address+">\n"); err != nil {
			t.Error(err)
		}
	})
	t.Run("does nothing if cut short", func(t *testing.T) {
		a, m := serve(t, release("#!/bin/sh\n")), newMachine(t)
		script := strings.TrimSpace(a.Anonymous().Get(i.path).Want(200).Body)
		for _, end := range []int{len(script) / 2, strings.LastIndex(script, "}")} {
			_, _ = i.run(m, script[:end])
		}
		if _, err := os.Stat(filepath.Join(m.Home, ".local", "bin")); err == nil {
			t.Error("part of the script ran")
		}
	})
}

func TestThePagesShowOneLineOnlyWhereItWorks(t *testing.T) {
	with, without := serve(t, release("")), serve(t, nil)
	lead, other := with.Browser("lead@example.com", auth.Admin), without.Browser("lead@example.com", auth.Admin)
	for _, page := range []string{"/setup", "/machines", "/account"} {
		lead.Get(page).Want(200).Has("curl -fsSL", with.URL+"/install.sh", with.URL+"/install.ps1")
		other.Get(page).Want(200).Has("stopgate join " + without.URL).Lacks("install.sh")
	}
	m := newMachine(t)
	m.Run("join", with.URL, "--token", shipToken(t, with))
	m.Run("flush")
	lead.Get("/machines").Want(200).Has("dev@example.com", with.URL+"/install.sh")
}

func TestOnlyAgentsAreOpen(t *testing.T) {
	agents := release("the program")
	agents["notes.txt"] = &fstest.MapFile{}
	a := serve(t, agents)
	stranger := a.Anonymous()
	stranger.Header.Set("X-Forwarded-Host", "other.example.com")
	stranger.Get(event.AgentPath + agentFile()).Want(200).Has("the program")
	stranger.Get("/install.sh").Want(200).Has(a.URL).Lacks("other.example.com")
	stranger.Get(event.ReleasePath).Want(401)
	for _, name := range []string{"", ".", "notes.txt", event.AgentFile("plan9", "386")} {
		stranger.Get(event.AgentPath + name).Want(404)
	}
}
