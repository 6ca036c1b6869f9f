// Package harness runs the built programs as their users do: on a machine with
// an empty home and a clean environment, and as a server with its own Postgres.
// Whatever a test starts is ended when the test is.
//
// A package that uses it calls [Main] from its TestMain.
package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait. It is far beyond what is needed, so that a loaded machine fails no test.
const patience = 2 * time.Minute

var (
	binDir string
	given  string   // the folder from Use
	builds sync.Map // a program's name → func() error
)

// Main runs a package's tests and removes the programs built for them.
func Main(m *testing.M) {
	defer Prepare()()
	m.Run()
}

// Prepare is [Main] for a TestMain that runs the tests itself. It returns the function that removes the programs.
func Prepare() (cleanUp func()) {
	var err error
	if binDir, err = os.MkdirTemp("", "stopgate-bin-"); err != nil {
		panic(err)
	}
	return func() { os.RemoveAll(binDir) }
}

// Root returns the top of the source tree.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Use makes a test run the programs in a folder, in place of a fresh build. No other test may run meanwhile.
func Use(t testing.TB, folder string) {
	given = folder
	t.Cleanup(func() { given = "" })
}

// Program returns the path of a program in cmd, which is built once in a run.
func Program(t testing.TB, name string) string {
	t.Helper()
	if binDir == "" {
		t.Fatal("TestMain must call harness.Main")
	}
	if given != "" {
		return filepath.Join(given, name)
	}
	path := filepath.Join(binDir, name)
	once, _ := builds.LoadOrStore(name, sync.OnceValue(func() error { return build(name, path) }))
	if err := once.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return path
}

func build(name, path string) error {
	command := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/"+name) //nolint:noctx // One build serves many tests.
	command.Dir, command.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")                               // as they are shipped
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", name, err, out)
	}
	// go test reuses a result unless a file that the test itself looked at has changed.
	for _, folder := range []string{"agent", "cmd", "migrations", "server", "web"} {
		_ = filepath.WalkDir(filepath.Join(Root(), folder), func(string, fs.DirEntry, error) error { return nil })
	}
	return nil
}

// Eventually calls check until it returns nil, and fails the test with its last error if it never does.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("still after %v: %v", patience, err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

func run(t testing.TB, command *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr syncBuffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func succeed(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	result := run(t, command)
	if result.Exit != 0 {
		t.Fatalf("%s: exit status %d\n%s%s", command, result.Exit, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// scratch returns a folder with a short, real path that Postgres can enter even when it runs as another user.
func scratch(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "stopgate-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.Chmod(dir, 0o711)) //nolint:gosec // As the comment says.
	resolved, err := filepath.EvalSymlinks(dir)
	must(t, err)
	return resolved
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// syncBuffer collects output that may be read while the program runs.
type syncBuffer struct {
	mu   sync.Mutex
	data []byte
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.data = append(b.data, p...)
	return len(p), nil
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.data)
}
