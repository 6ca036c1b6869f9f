package worktree

import (
	"strconv"
	"strings"
)

// Unsaved counts a work tree's uncommitted files, and the commits by which its
// branch is behind its upstream, or else the remote's default branch. It fetches nothing.
func Unsaved(root string) (files, behind int, err error) {
	// git status would run the filters that the repository's config names. With none, git config exits 1.
	names, _ := git(root, "config", "--null", "--name-only", "--get-regexp", `^filter\.`)
	var args []string
	for name := range strings.SplitSeq(string(names), "\x00") {
		if strings.Contains(name, "=") {
			return 0, 0, nil // it could not be overridden
		} else if name != "" {
			args = append(args, "-c", name+"=")
		}
	}
	out, err := git(root, append(args, "status", "--porcelain", "--ignore-submodules=all", "--no-renames")...)
	if err != nil {
		return 0, 0, err
	}
	for _, ahead := range [...]string{"@{upstream}", "origin/HEAD"} {
		if count, err := git(root, "rev-list", "--count", "HEAD.."+ahead, "--"); err == nil {
			behind, _ = strconv.Atoi(strings.TrimSpace(string(count)))
			break
		}
	}
	return strings.Count(string(out), "\n"), behind, nil
}
