// Package deploy tests what is in deploy/ with the real tools, and without a
// container engine: it runs the same commands and files as plain processes.
package deploy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"stopgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// source returns the path of a file in the source tree.
func source(path string) string { return filepath.Join(harness.Root(), path) }

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

// command prepares a program with an empty home, and none of this machine's variables but PATH.
func command(t testing.TB, env []string, words ...string) *exec.Cmd {
	t.Helper()
	if words[0] == "stopgate-server" {
		words = append([]string{harness.Program(t, words[0])}, words[1:]...)
	}
	cmd := exec.Command(words[0], words[1:]...) //nolint:noctx // start ends it gracefully, after the test's context.
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, env...)
	return cmd
}

// output runs a command that must succeed.
func output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// start runs a command until the test ends or stop is called, which returns how it ended.
func start(t testing.TB, cmd *exec.Cmd) (stop func() error) {
	t.Helper()
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	must(t, cmd.Start())
	stop = sync.OnceValue(func() error {
		_ = cmd.Process.Signal(syscall.SIGTERM) // It may have ended already.
		return cmd.Wait()
	})
	t.Cleanup(func() {
		if err := stop(); t.Failed() {
			t.Logf("%s ended with %v:\n%s", cmd, err, &log)
		}
	})
	return stop
}

var addressesGiven sync.Map

// freeAddress returns an address on loopback that nothing listens on, and never the same one twice.
func freeAddress(t testing.TB) string {
	t.Helper()
	for {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		must(t, err)
		must(t, listener.Close())
		if _, given := addressesGiven.LoadOrStore(listener.Addr().String(), true); !given {
			return listener.Addr().String()
		}
	}
}

// get fetches a URL that must answer 200, and decodes its JSON into result, if any.
func get(t testing.TB, url, token string, result any) error {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s %s (%w)", url, response.Status, body, err)
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(body, result)
}
