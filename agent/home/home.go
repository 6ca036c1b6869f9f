// Package home owns the agent's state directory and the ways files are safely changed in it.
package home

import (
	"fmt"
	"os"
	"path/filepath"
)

// Variable names the state directory when no flag does.
const Variable = "STOPGATE_HOME"

// Everything in the state directory is for its owner alone.
const (
	DirMode  = 0o700
	FileMode = 0o600
)

// Dir is the absolute path of the state directory, which need not exist yet.
type Dir string

// Find returns the state directory: pinned if it is not empty, else $STOPGATE_HOME, else ~/.stopgate.
func Find(pinned string) (Dir, error) {
	if pinned == "" {
		pinned = os.Getenv(Variable)
	}
	if pinned == "" {
		return Default()
	}
	dir, err := filepath.Abs(pinned)
	if err != nil {
		return "", fmt.Errorf("find the state directory: %w", err)
	}
	return Dir(dir), nil
}

// Default returns ~/.stopgate, whatever $STOPGATE_HOME says.
func Default() (Dir, error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the state directory (set %s): %w", Variable, err)
	}
	return Find(filepath.Join(user, ".stopgate"))
}

// Path returns the path of a file in the state directory.
func (d Dir) Path(names ...string) string {
	return filepath.Join(append([]string{string(d)}, names...)...)
}
