//go:build unix

package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestThePrivateDatabaseIsBackedUpWhileServingAndRestoredElsewhere(t *testing.T) {
	old, fresh, file := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "backup.gz")
	server, _, token := serve(t, old)
	output(t, old, "backup", file)
	if err := errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the backup is %v (%v), want a private file", info, err)
	}
	refused := func(want string, args ...string) {
		t.Helper()
		if out, err := command(t, fresh, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%v: got %q (%v), want a failure that says %q", args, out, err, want)
		}
	}
	// A mistaken directory must not replace a good backup with an empty one.
	refused("check --data-dir", "backup", file)
	output(t, fresh, "restore", file)
	refused("--replace", "restore", file)

	piped, err := command(t, old, "backup", "-").Output()
	restore := command(t, fresh, "restore", "--replace", "-")
	restore.Stdin = bytes.NewReader(piped)
	if out, restoreErr := restore.CombinedOutput(); err != nil || restoreErr != nil {
		t.Fatalf("through a pipe: %v, %v\n%s", err, restoreErr, out)
	}
	server, url, _ := serve(t, fresh)
	wantStatus(t, url+"/api/v1/hello", token, 200)
	if err := errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil {
		t.Error(err)
	}
}
