package worktree

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stopgate/agent/home"
)

var errFilterName = errors.New(`a git filter's name holds "=", so it cannot be turned off`)

// withoutFilters returns the options that empty every filter. Git would otherwise run the repository's command on each file that it compares.
func withoutFilters(root string) (options []string, err error) {
	if !slices.ContainsFunc(configFiles(root), mayNameFilter) {
		return nil, nil
	}
	keys, _ := git(root, "config", "-z", "--name-only", "--get-regexp", `^filter\.`) // It fails when there are none.
	for key := range strings.SplitSeq(string(keys), "\x00") {
		if strings.Contains(key, "=") {
			return nil, errFilterName
		} else if key != "" {
			options = append(options, "-c", key+"=")
		}
	}
	return options, nil
}

// configFiles lists what [git] reads its settings from, given the little of the environment that it gets.
func configFiles(root string) []string {
	_, gitDir := findRepository(root)
	prefix := filepath.Dir(filepath.Dir(gitProgram()))
	files := []string{
		filepath.Join(commonDir(gitDir), "config"), filepath.Join(gitDir, "config.worktree"), "/etc/gitconfig", filepath.Join(prefix, "etc", "gitconfig"),
	}
	for _, variable := range [...]string{"HOME", "USERPROFILE"} {
		if user := os.Getenv(variable); user != "" {
			files = append(files, filepath.Join(user, ".gitconfig"), filepath.Join(user, ".config", "git", "config"))
		}
	}
	return files
}

// mayNameFilter errs towards yes. Git has no way to spell a section's name but in full, in some letter case.
func mayNameFilter(path string) bool {
	if !filepath.IsAbs(path) {
		return true // Git would look for it from the repository's top.
	}
	text, err := home.ReadText(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	text = bytes.ToLower(text)
	return bytes.Contains(text, []byte("[filter")) || bytes.Contains(text, []byte("[include"))
}

// commonDir returns the git directory that a linked worktree shares with the others.
func commonDir(gitDir string) string {
	if common := readPointer(gitDir, "commondir", ""); common != "" {
		return common
	}
	return gitDir
}
