package worktree

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Unsaved counts a work tree's uncommitted files, and the commits by which its
// branch is behind its upstream, or else the remote's default branch. It fetches nothing.
func Unsaved(root string) (files, behind int, err error) {
	options, err := withoutFilters(root)
	if err != nil {
		return 0, 0, err
	}
	out, err := git(root, append(options, "status", "--porcelain=v2", "--branch", "--ahead-behind", "--ignore-submodules=all", "--no-renames")...)
	if err != nil {
		return 0, 0, err
	}
	count := ""
	for line := range strings.Lines(string(out)) {
		if counts, ok := strings.CutPrefix(line, "# branch.ab "); ok {
			_, count, _ = strings.Cut(counts, "-")
		} else if line[0] != '#' {
			files++
		}
	}
	if count == "" && mayHaveDefaultBranch(root) {
		out, _ = git(root, "rev-list", "--count", "HEAD..origin/HEAD", "--") // Without one, nothing is ahead.
		count = string(out)
	}
	behind, _ = strconv.Atoi(strings.TrimSpace(count))
	return files, behind, nil
}

// mayHaveDefaultBranch looks for origin/HEAD, which as a symbolic name is never packed, unless all names are kept in tables.
func mayHaveDefaultBranch(root string) bool {
	_, gitDir := findRepository(root)
	for _, name := range [...]string{"refs/remotes/origin/HEAD", "reftable"} {
		if _, err := os.Lstat(filepath.Join(commonDir(gitDir), name)); err == nil {
			return true
		}
	}
	return false
}
