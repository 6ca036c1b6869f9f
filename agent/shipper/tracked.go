package shipper

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/worktree"
)

const (
	// trackedFolder holds a file for each noted session whose transcript still exists.
	trackedFolder = "transcripts"
	// transcriptWait is how long a noted session may have no transcript: the client writes none before the first prompt.
	transcriptWait = 7 * 24 * time.Hour
)

// tracked says how far a session's transcripts have been counted.
type tracked struct {
	Session
	// Backfill is that of the link for which the files were last read from their start.
	Backfill time.Time           `json:"backfill,omitzero"`
	Files    map[string]readMark `json:"files"`

	changed bool
}

// readMark holds a file's size and time as well, so that an unchanged one is not opened.
type readMark struct {
	Cursor   claude.RequestCursor `json:"cursor"`
	Size     int64                `json:"size"`
	Modified int64                `json:"modified"`
}

func trackedPath(dir home.Dir, transcript string) string {
	return dir.Path(trackedFolder, event.HashID(transcript)+".json")
}

// loadTracked returns an empty record for a missing or damaged file, so that the session is read again.
func loadTracked(path string) *tracked {
	var t tracked
	if _, err := home.Load(path, &t); err != nil || t.Files == nil {
		return &tracked{Files: map[string]readMark{}}
	}
	return &t
}

// note takes in a wake-up. One from a backfill knows only the path, and must not erase what a hook said.
func (t *tracked) note(s Session) {
	if t.Session != s && (s.ID != "" || t.Transcript == "") {
		t.Session, t.changed = s, true
	}
}

// trackedSessions lists the sessions noted so far, and forgets those whose transcripts have expired.
func trackedSessions(dir home.Dir) ([]Session, error) {
	entries, err := os.ReadDir(dir.Path(trackedFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var sessions []Session
	for _, entry := range entries {
		path := dir.Path(trackedFolder, entry.Name())
		t := loadTracked(path)
		if _, err := os.Stat(t.Transcript); err != nil {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > transcriptWait && os.Remove(path) == nil {
				continue
			}
		}
		sessions = append(sessions, t.Session)
	}
	return sessions, nil
}

// place is what a working directory makes of a session's requests.
type place struct{ project, visited string }

// placeOf counts every request for the project that the session started in, as
// its stops are. One made in another repository names that too, so that it
// stays home if either is personal.
func (t *tracked) placeOf(dir string, limits Limits) place {
	if t.Project == "" && t.Dir == "" {
		t.Project, t.Dir, t.changed = worktree.Project(dir), dir, true
		if _, err := os.Stat(dir); err != nil && worktree.Root(dir) == "" && len(limits.Exclude) > 0 {
			t.Project = "" // The clone is gone, and with it the remote that may be excluded.
		}
	}
	here := worktree.Project(dir)
	if dir == t.Dir || here == t.Project {
		return place{project: t.Project}
	}
	// A submodule is part of its project, and so is a scratch folder, unless it is excluded by name.
	own := worktree.Root(t.Dir)
	nested := own != "" && strings.HasPrefix(dir, own+string(filepath.Separator))
	if !nested && worktree.Root(dir) != "" || limits.excludes(here) {
		return place{t.Project, here}
	}
	return place{project: t.Project}
}
