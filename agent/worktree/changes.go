package worktree

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// Change is a file and the time of its last change, which no program can set back.
type Change struct {
	Path string
	Time time.Time
}

// ChangedSince lists the files of a work tree, tracked or not ignored, that
// changed at or after a time, committed or not. It looks only at those for
// which keep, given the path from the root, is true. A deleted file counts as
// changed when its folder last did.
func ChangedSince(root string, since time.Time, keep func(string) bool) ([]Change, error) {
	out, err := git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	names := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	parts := make([][]Change, min(runtime.GOMAXPROCS(0), maxStatThreads))
	var group sync.WaitGroup
	for i := range parts {
		group.Go(func() {
			for _, name := range names[len(names)*i/len(parts) : len(names)*(i+1)/len(parts)] {
				if !keep(name) {
					continue
				}
				path := filepath.Join(root, name)
				at, err := changeTime(path)
				if err != nil {
					at, _ = changeTime(filepath.Dir(path))
				}
				if !at.Before(since) {
					parts[i] = append(parts[i], Change{path, at})
				}
			}
		})
	}
	group.Wait()
	return slices.Concat(parts...), nil
}

// maxStatThreads is where more threads stop helping the file system.
const maxStatThreads = 8

// ChangedAt returns when a file last changed.
func ChangedAt(path string) (time.Time, error) { return changeTime(path) }
