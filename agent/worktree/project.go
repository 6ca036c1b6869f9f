// Package worktree finds the repository and project that a folder belongs to, and what changed in it.
package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/policy"
)

// Root returns the top of the git work tree that holds dir, or "" if there is
// none. dir need not exist any more. It runs no program.
func Root(dir string) string {
	root, _ := findRepository(dir)
	return root
}

// Project names the project that dir belongs to, in a form that may leave the
// machine: its git remote as [policy.Remote] writes it, else the bare name of
// the repository or folder. Every worktree of a repository has the same name.
// It runs no program, and returns "" only for an empty dir.
func Project(dir string) string {
	if dir == "" {
		return ""
	}
	root, gitDir := findRepository(dir)
	if root == "" {
		return printableName(folderName(dir))
	}
	if common := readPointer(gitDir, "commondir", ""); common != "" {
		gitDir, root = common, strings.TrimSuffix(common, ".git")
		// A bare repository is often kept beside its worktrees under a name such as ".bare".
		if strings.HasPrefix(filepath.Base(common), ".") {
			root = filepath.Dir(common)
		}
	}
	// An unreadable config names no remote.
	config, _ := home.ReadText(filepath.Join(gitDir, "config"))
	if remote := projectRemote(string(config)); remote != "" {
		return printableName(remote)
	}
	return printableName(folderName(root))
}

// findRepository returns the nearest folder from dir upwards that has a .git, and the git directory that this stands for.
func findRepository(dir string) (root, gitDir string) {
	// This also keeps a path from another system from being looked up under the current directory.
	if !filepath.IsAbs(dir) {
		return "", ""
	}
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		gitDir = filepath.Join(dir, ".git")
		if info, err := os.Stat(gitDir); err == nil {
			if info.IsDir() {
				return dir, gitDir
			}
			if gitDir = readPointer(dir, ".git", "gitdir:"); gitDir != "" {
				return dir, gitDir
			}
		}
		if dir == filepath.Dir(dir) {
			return "", ""
		}
	}
}

// readPointer returns the path that a file in dir gives after the prefix, or "".
func readPointer(dir, name, prefix string) string {
	text, err := home.ReadText(filepath.Join(dir, name))
	path, ok := strings.CutPrefix(string(text), prefix)
	if path = strings.TrimSpace(path); err != nil || !ok || path == "" {
		return ""
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// projectRemote returns origin from a git config file, else the first remote that is not a local path.
func projectRemote(config string) string {
	var first, remote string
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			header, line, _ = strings.Cut(header, "]")
			remote = remoteOfSection(header)
		}
		key, value, _ := strings.Cut(line, "=")
		if remote == "" || !strings.EqualFold(strings.TrimSpace(key), "url") {
			continue
		}
		url := policy.Remote(configValue(value))
		if remote == "origin" && url != "" {
			return url
		}
		if first == "" {
			first = url
		}
	}
	return first
}

// remoteOfSection returns the name in `remote "name"` or the older `remote.name`, and "" for any other section.
func remoteOfSection(header string) string {
	i := strings.IndexAny(header, " \t.")
	if i < 0 || !strings.EqualFold(header[:i], "remote") {
		return ""
	}
	return strings.Trim(header[i+1:], " \t\"")
}

// configValue drops a value's quotes and its trailing comment.
func configValue(raw string) string {
	value := make([]byte, 0, len(raw))
	quoted := false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(raw):
			i++
			value = append(value, raw[i])
		case (c == '#' || c == ';') && !quoted:
			return string(value)
		default:
			value = append(value, c)
		}
	}
	return string(value)
}

// folderName returns the last name in a path of any system. A home folder's is a person's, so that is not used.
func folderName(dir string) string {
	names := strings.FieldsFunc(dir, func(r rune) bool { return r == '/' || r == '\\' })
	if len(names) > 0 && strings.HasSuffix(names[0], ":") {
		names = names[1:] // a Windows drive
	} else if len(names) > 2 && names[0] == "mnt" && len(names[1]) == 1 {
		names = names[2:] // the same, seen from WSL
	}
	if len(names) == 0 {
		return "root"
	}
	if len(names) == 2 && (names[0] == "home" || strings.EqualFold(names[0], "Users")) {
		return "home"
	}
	if own, err := os.UserHomeDir(); err == nil && strings.EqualFold(filepath.Clean(own), filepath.Clean(dir)) {
		return "home"
	}
	return names[len(names)-1]
}

// printableName makes a name valid UTF-8 with no control characters, within [event.MaxProjectBytes].
func printableName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name)
	return strings.ToValidUTF8(name[:min(len(name), event.MaxProjectBytes)], "")
}
