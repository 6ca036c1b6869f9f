package worktree

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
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

// Pending returns what a commit in a folder would change, leaving the index as it is.
func Pending(dir string, staging Staging) ([]Diff, error) {
	root := Root(dir)
	if root == "" {
		return nil, nil
	}
	r := pending{root: root}
	if !staging.Only {
		r.diff("--cached")
	}
	if paths := r.inside(slices.Concat(staging.Added, staging.Forced, staging.Updated)); len(paths) > 0 {
		tracked := r.list(paths, "--cached")
		slices.Sort(tracked)
		r.diffs = slices.DeleteFunc(r.diffs, func(d Diff) bool {
			_, found := slices.BinarySearch(tracked, d.Path)
			return found
		})
		if _, err := git(root, "rev-parse", "-q", "--verify", "HEAD"); err != nil {
			r.read(tracked) // the first commit
		} else {
			r.diff(append([]string{"HEAD", "--"}, paths...)...)
		}
		r.read(r.list(r.inside(staging.Added), "--others", "--exclude-standard"))
		r.read(r.list(r.inside(staging.Forced), "--others"))
	}
	return r.diffs, r.err
}

type pending struct {
	root  string
	diffs []Diff
	size  int64
	err   error
}

// inside drops the paths of other repositories, and those that an unknown variable hides.
func (r *pending) inside(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		rel, err := filepath.Rel(r.root, path)
		return !strings.HasPrefix(path, ":") && (err != nil || !filepath.IsLocal(rel))
	})
}

func (r *pending) git(args ...string) string {
	if r.err != nil {
		return ""
	}
	out, err := git(r.root, args...)
	r.err = err
	return string(out)
}

func (r *pending) list(paths []string, flags ...string) (files []string) {
	if len(paths) == 0 {
		return nil
	}
	for name := range strings.SplitSeq(r.git(slices.Concat([]string{"ls-files", "-z"}, flags, []string{"--"}, paths)...), "\x00") {
		if name != "" {
			files = append(files, filepath.Join(r.root, name))
		}
	}
	return files
}

func (r *pending) read(files []string) {
	for _, file := range files {
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxNewFileBytes {
			continue
		}
		if r.size += info.Size(); r.size > maxNewBytes {
			r.err = fmt.Errorf("the commit adds more than %d MiB", maxNewBytes>>20)
			return
		}
		if text, err := os.ReadFile(file); err == nil { // Git cannot add what cannot be read.
			r.diffs = append(r.diffs, Diff{Path: file, Added: string(text)})
		}
	}
}

// diff runs git with every filter emptied: comparing a file would otherwise run the repository's command on it.
func (r *pending) diff(args ...string) {
	options := []string{"-c", "core.quotePath=false"}
	filters, _ := git(r.root, "config", "-z", "--name-only", "--get-regexp", `^filter\.`) // It fails when there are none.
	for key := range strings.SplitSeq(string(filters), "\x00") {
		if strings.Contains(key, "=") {
			r.err = errors.New("a git filter's name holds \"=\", so it cannot be turned off")
		} else if key != "" {
			options = append(options, "-c", key+"=")
		}
	}
	patch := r.git(slices.Concat(options, []string{
		"diff", "-U0", "-M", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-prefix", "--ignore-submodules=all",
	}, args)...)
	for _, file := range strings.Split("\n"+patch, "\ndiff --git ")[1:] {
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
		r.diffs = append(r.diffs, Diff{filepath.Join(r.root, strings.Trim(name, "\t\"")), added.String(), removed.String()})
	}
}
