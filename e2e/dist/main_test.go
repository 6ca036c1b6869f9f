// Package dist tests the ways in which stopgate reaches a machine, and is checked and updated there.
package dist

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/event"
	"stopgate/e2e/harness"
	"stopgate/server/app"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) {
	defer harness.Prepare()()
	storetest.Main(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func holds(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

// machine has on its PATH only its own bin, which starts with the system's usual tools and no client.
type machine struct {
	*harness.Machine
	t   *testing.T
	bin string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	m := &machine{Machine: harness.NewMachine(t), t: t}
	m.bin = filepath.Join(m.Home, "tools")
	must(t, os.Mkdir(m.bin, 0o700))
	for tool := range strings.FieldsSeq("sh git curl uname sed mkdir mktemp rm gzip chmod mv dirname sha256sum shasum") {
		if path, err := exec.LookPath(tool); err == nil {
			must(t, os.Symlink(path, filepath.Join(m.bin, tool)))
		}
	}
	m.Env = append(m.Env, "PATH="+m.bin, "TMPDIR="+m.Home)
	return m
}

// put writes a program into the machine's bin, and returns its path.
func (m *machine) put(name, text string) string {
	m.t.Helper()
	path := filepath.Join(m.bin, name)
	m.Write(path, text)
	must(m.t, os.Chmod(path, 0o750))
	return path
}

// exec runs any program, and returns all that it printed.
func (m *machine) exec(stdin, program string, args ...string) (string, error) {
	command := m.Command(program, args...)
	command.Stdin = strings.NewReader(stdin)
	out, err := command.CombinedOutput()
	return string(out), err
}

// do is exec for a program that must succeed.
func (m *machine) do(stdin, program string, args ...string) string {
	m.t.Helper()
	out, err := m.exec(stdin, program, args...)
	if err != nil {
		m.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return out
}

// falseClaim returns a session that has just said what nothing backs.
func (m *machine) falseClaim() *claudetest.Session {
	s := m.Session()
	s.Prompt("Fix the sum.")
	s.Edit("calc.go", "a - b", "a + b")
	s.Say("All tests pass.")
	return s
}

// stops counts those in the local log.
func (m *machine) stops() int {
	m.t.Helper()
	return strings.Count(m.Run("log", "--json"), `"type":"stop"`)
}

func agentFile() string { return event.AgentFile(runtime.GOOS, runtime.GOARCH) }

func pack(program string) []byte {
	var packed bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	_, _ = zip.Write([]byte(program))
	_ = zip.Close()
	return packed.Bytes()
}

// release holds one agent, for this platform.
func release(program string) fstest.MapFS { return fstest.MapFS{agentFile(): {Data: pack(program)}} }

// spoilt is a release whose download differs from what its checksum was taken of, which the server reads first.
type spoilt struct {
	sound, sent fstest.MapFS
	read        atomic.Bool
}

func spoil(program string, sent []byte) *spoilt {
	return &spoilt{sound: release(program), sent: fstest.MapFS{agentFile(): {Data: sent}}}
}

func (s *spoilt) Open(name string) (fs.File, error) {
	if name == agentFile() && s.read.Swap(true) {
		return s.sent.Open(name)
	}
	return s.sound.Open(name)
}

func builtAgent(t *testing.T) string { return read(t, harness.Program(t, "stopgate")) }

func serve(t *testing.T, agents fs.FS) *apptest.App {
	return apptest.Start(t, func(c *app.Config) { c.Agents = agents })
}

func shipToken(t *testing.T, a *apptest.App) string {
	t.Helper()
	token, err := a.Auth.CreateToken(t.Context(), a.User("dev@example.com", auth.Member), auth.Ship)
	must(t, err)
	return token
}

func count(t *testing.T, a *apptest.App, query string) (n int) {
	t.Helper()
	must(t, a.DB.QueryRow(t.Context(), query).Scan(&n))
	return n
}
