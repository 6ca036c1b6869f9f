package claude

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ConfigVariable names the client's configuration directory when it is not ~/.claude.
const ConfigVariable = "CLAUDE_CONFIG_DIR"

const transcriptSuffix = ".jsonl"

// ConfigDir returns the absolute path of the client's configuration directory, which need not exist.
func ConfigDir() (string, error) {
	if dir := os.Getenv(ConfigVariable); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find Claude Code's directory: %w", err)
	}
	return filepath.Join(dir, ".claude"), nil
}

// Transcripts lists the transcripts at any depth under dir, subagents' included,
// in a fixed order. dir may be the configuration directory, its projects folder,
// one project's folder or one file. Symbolic links are followed.
//
// A folder that cannot be read is an error, returned beside all that was found.
func Transcripts(dir string) ([]string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		nested, err := Subagents(dir)
		return append([]string{dir}, nested...), err
	}
	// The rest of the configuration directory holds other JSON Lines files, and whole repositories.
	projects := filepath.Join(dir, "projects")
	if info, err := os.Stat(projects); err == nil && info.IsDir() {
		dir = projects
	}
	return transcriptsUnder(dir)
}

// Subagents lists the transcripts of a session's subagents, at any depth and in
// a fixed order. Its errors are those of [Transcripts]; having none is no error.
func Subagents(transcriptPath string) ([]string, error) {
	session, ok := strings.CutSuffix(transcriptPath, transcriptSuffix)
	if !ok {
		return nil, nil
	}
	return transcriptsUnder(filepath.Join(session, "subagents"))
}

func transcriptsUnder(dir string) ([]string, error) {
	var walk transcriptWalk
	walk.folder(dir)
	return walk.found, errors.Join(walk.errs...)
}

type transcriptWalk struct {
	found []string
	errs  []error
	// linked holds the folders reached through links, so that a loop is walked once.
	linked []fs.FileInfo
}

func (w *transcriptWalk) folder(dir string) {
	entries, err := os.ReadDir(dir)
	// The client deletes expired sessions at any time.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.errs = append(w.errs, err)
	}
	for _, entry := range entries {
		path, kind := filepath.Join(dir, entry.Name()), entry.Type()
		if kind&fs.ModeSymlink != 0 {
			kind = w.follow(path)
		}
		switch {
		case kind.IsDir():
			w.folder(path)
		case kind.IsRegular() && strings.HasSuffix(path, transcriptSuffix):
			w.found = append(w.found, path)
		}
	}
}

// follow returns the kind of a link's target, or still a link if it dangles or was walked before.
func (w *transcriptWalk) follow(path string) fs.FileMode {
	info, err := os.Stat(path)
	if err != nil {
		return fs.ModeSymlink
	}
	if info.IsDir() {
		for _, seen := range w.linked {
			if os.SameFile(seen, info) {
				return fs.ModeSymlink
			}
		}
		w.linked = append(w.linked, info)
	}
	return info.Mode().Type()
}
