package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Ignored reports whether git ignores a file, which need not exist. Outside a repository it does not.
func Ignored(file string) (bool, error) {
	if dir, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
		file = filepath.Join(dir, filepath.Base(file))
	}
	root := Root(filepath.Dir(file))
	if root == "" {
		return false, nil
	}
	_, err := git(root, "check-ignore", "-q", "--", file)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}

// Diff is the lines that a commit would put in a file and take out of it.
type Diff struct{ Path, Added, Removed string }

// Staging is what is done to the index before a commit. Its lists hold git's patterns for paths.
type Staging struct {
	// Added takes tracked and untracked files as they are now, Forced ignored ones too, and Updated tracked ones alone.
	Added, Forced, Updated []string
	// Only leaves out whatever else is in the index.
	Only bool
}

const (
	// maxNewFileBytes leaves out files too large to be source or settings.
	maxNewFileBytes = 4 << 20
	// maxNewBytes is what can be read well within the hook's deadline.
	maxNewBytes = 64 << 20
)

// Pending returns what a commit in a folder would change, leaving the index as it is. Its calls of git run at once.
func Pending(dir string, staging Staging) ([]Diff, error) {
	root := Root(dir)
	if root == "" {
		return nil, nil
	}
	var (
		r                         = pending{root: root}
		staged, current           []Diff
		tracked, added, forced    []string
		stagedErr, currentErr     error
		listErr, addErr, forceErr error
		calls                     sync.WaitGroup
	)
	paths := r.inside(slices.Concat(staging.Added, staging.Forced, staging.Updated))
	// Where every file goes in as the work tree has it, what the index holds now is of no account.
	if !staging.Only && !slices.Contains(paths, wholeTree) && !slices.Contains(paths, root) {
		calls.Go(func() { staged, stagedErr = r.diff("--cached") })
		calls.Go(func() { tracked, listErr = r.list(paths, "--cached") })
	}
	calls.Go(func() { added, addErr = r.list(r.inside(staging.Added), "--others", "--exclude-standard") })
	calls.Go(func() { forced, forceErr = r.list(r.inside(staging.Forced), "--others") })
	if len(paths) > 0 {
		current, currentErr = r.current(paths)
	}
	calls.Wait()

	slices.Sort(tracked)
	staged = slices.DeleteFunc(staged, func(d Diff) bool {
		_, found := slices.BinarySearch(tracked, d.Path)
		return found
	})
	fresh, readErr := read(slices.Concat(added, forced))
	return slices.Concat(staged, current, fresh), cmp.Or(stagedErr, listErr, currentErr, addErr, forceErr, readErr)
}

// wholeTree is git's name for every path.
const wholeTree = ":/"

type pending struct{ root string }

// inside drops the paths of other repositories, and those that an unknown variable hides.
func (r pending) inside(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		rel, err := filepath.Rel(r.root, path)
		return !strings.HasPrefix(path, ":") && (err != nil || !filepath.IsLocal(rel))
	})
}

// current compares the tracked files among the paths, as the work tree has them, with the last commit.
func (r pending) current(paths []string) ([]Diff, error) {
	diffs, err := r.diff(append([]string{"HEAD", "--"}, paths...)...)
	if _, failed := errors.AsType[*exec.ExitError](err); !failed {
		return diffs, err
	} else if _, headErr := git(r.root, "rev-parse", "-q", "--verify", "HEAD"); headErr == nil {
		return nil, err
	}
	tracked, err := r.list(paths, "--cached") // the first commit
	if err != nil {
		return nil, err
	}
	return read(tracked)
}

func (r pending) list(paths []string, flags ...string) (files []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	out, err := git(r.root, slices.Concat([]string{"ls-files", "-z"}, flags, []string{"--"}, paths)...)
	for name := range strings.SplitSeq(string(out), "\x00") {
		if name != "" {
			files = append(files, filepath.Join(r.root, name))
		}
	}
	return files, err
}

// read returns new files as the lines that they add.
func read(files []string) (diffs []Diff, err error) {
	var size int64
	for _, file := range files {
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxNewFileBytes {
			continue
		}
		if size += info.Size(); size > maxNewBytes {
			return diffs, fmt.Errorf("the commit adds more than %d MiB", maxNewBytes>>20)
		}
		if text, err := os.ReadFile(file); err == nil { // Git cannot add what cannot be read.
			diffs = append(diffs, Diff{Path: file, Added: string(text)})
		}
	}
	return diffs, nil
}

func (r pending) diff(args ...string) (diffs []Diff, err error) {
	options, err := withoutFilters(r.root)
	if err != nil {
		return nil, err
	}
	patch, err := git(r.root, slices.Concat(options, []string{
		"-c", "core.quotePath=false",
		"diff", "-U0", "-M", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-prefix", "--ignore-submodules=all",
	}, args)...)
	for _, file := range strings.Split("\n"+string(patch), "\ndiff --git ")[1:] {
		header, hunks, _ := strings.Cut(file, "\n@@")
		_, name, _ := strings.Cut(header, "\n+++ ")
		var added, removed strings.Builder
		for line := range strings.Lines(hunks) {
			switch line[0] {
			case '+':
				added.WriteString(line[1:])
			case '-':
				removed.WriteString(line[1:])
			}
		}
		diffs = append(diffs, Diff{filepath.Join(r.root, strings.Trim(name, "\t\"")), added.String(), removed.String()})
	}
	return diffs, err
}
