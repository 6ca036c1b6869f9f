package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReplaceKeepsALinkAndItsTargetsPermissions(t *testing.T) {
	dir := t.TempDir()
	link, file := filepath.Join(dir, "link"), filepath.Join(dir, "dotfiles", "file")
	must(t, os.Symlink("dotfiles/file", link))
	must(t, Replace(link, []byte("first")))
	must(t, os.Chmod(file, 0o640))
	must(t, Replace(link, []byte("second")))

	data, err := os.ReadFile(file)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(file))
	must(t, err)
	info, err := entries[0].Info()
	must(t, err)
	if string(data) != "second" || len(entries) != 1 || info.Mode() != 0o640 {
		t.Errorf("got %q with mode %v among %d files, want the second text, mode 0640 and no other file", data, info.Mode(), len(entries))
	}
}

func TestReadTextRefusesWhatCouldNeverEnd(t *testing.T) {
	big := filepath.Join(t.TempDir(), "big")
	must(t, os.WriteFile(big, nil, FileMode))
	must(t, os.Truncate(big, MaxTextBytes+1))
	for path, want := range map[string]string{big: "larger than 4 MiB", os.DevNull: "not a regular file"} {
		if _, err := ReadText(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestALockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	if _, err := LockExisting(path); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("locking a file that is not there: got %v", err)
	}
	unlock, err := Lock(path, 0)
	must(t, err)
	if _, err := Lock(path, 5*time.Millisecond); !errors.Is(err, ErrLocked) {
		t.Fatalf("a second holder: got %v, want ErrLocked", err)
	}
	go unlock()
	unlock, err = Lock(path, time.Minute)
	must(t, err)
	unlock()
}
