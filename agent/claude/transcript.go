package claude

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stopgate/agent/evidence"
)

// indexSuffix changes with the layout or the meaning of a record, which leaves older caches unused.
const indexSuffix = ".index1"

// Transcript is a session's record: its main file and its subagents' files.
// It implements [evidence.History], and is not safe for concurrent use.
type Transcript struct {
	path, cacheDir string
	main           *index
	// end is how many of the main file's records count, and until the latest time that does.
	end   int
	until int64

	helpers       []*helper
	helpersListed bool
	err           error
}

// helper is a subagent's file, which is opened only when a walk reaches back to its last change.
type helper struct {
	path   string
	latest int64
	x      *index
}

// Open indexes a transcript. The index is kept in cacheDir, if that is not empty.
func Open(path, cacheDir string) (*Transcript, error) {
	t := &Transcript{path: path, cacheDir: cacheDir, until: math.MaxInt64}
	var err error
	if t.main, err = openIndex(path, t.cachePath("main")); err != nil {
		return nil, err
	}
	if t.end = t.main.len(); t.end == 0 {
		t.Close()
		if t.main.damaged > 0 {
			return nil, fmt.Errorf("%s: not a transcript in JSON Lines", path)
		}
		return nil, fmt.Errorf("%s holds no conversation: %w", path, fs.ErrNotExist)
	}
	return t, nil
}

// Locate returns the path of the transcript that was written last under a
// session's id, or "". A session that moves to a worktree moves its transcript,
// and its hooks may still be given the old path.
func Locate(configDir, session string) (path string) {
	projects := filepath.Join(configDir, "projects")
	folders, _ := os.ReadDir(projects)
	var newest fs.FileInfo
	for _, folder := range folders {
		candidate := filepath.Join(projects, folder.Name(), filepath.Base(session)+transcriptSuffix)
		if info, err := os.Stat(candidate); err == nil && (newest == nil || info.ModTime().After(newest.ModTime())) {
			path, newest = candidate, info
		}
	}
	return path
}

func (t *Transcript) cachePath(name string) string {
	if t.cacheDir == "" {
		return ""
	}
	return filepath.Join(t.cacheDir, name+indexSuffix)
}

// Path returns the main file's path.
func (t *Transcript) Path() string { return t.path }

// Offset returns how much of the main file has been taken in.
func (t *Transcript) Offset() int64 { return t.main.end(t.end) }

// Err returns what went wrong while entries were read. If anything did, they are incomplete.
func (t *Transcript) Err() error {
	err := errors.Join(t.err, t.main.err)
	for _, h := range t.helpers {
		if h.x != nil {
			err = errors.Join(err, h.x.err)
		}
	}
	return err
}

// Close releases the files.
func (t *Transcript) Close() {
	t.main.close()
	for _, h := range t.helpers {
		if h.x != nil {
			h.x.close()
		}
	}
}

// Origin returns the folder in which the session began.
func (t *Transcript) Origin() string {
	return evidence.Resolve("", string(t.main.read(t.main.at(0)).cwd))
}

// Client returns the version of the client that wrote the last line.
func (t *Transcript) Client() string { return string(t.main.read(t.main.at(t.end - 1)).version) }

// Behind reports whether the file still lacks part of the turn that is
// stopping: the result of its last call, or all of it.
func (t *Transcript) Behind(stop evidence.Trigger) bool {
	c := t.main.walk(t.end)
	last := c.step(t)
	for last != nil && last.Helper {
		last = c.step(t)
	}
	if last == nil || !last.Answered {
		return true
	}
	if last.Kind != evidence.Reply || stop.Turn == "" || strings.HasSuffix(strings.TrimSpace(last.Call().Text), strings.TrimSpace(stop.Text)) {
		return false
	}
	for i := c.next; i >= 0; i = int(t.main.at(i).prev) {
		if r := t.main.at(i); r.is(flagResult | flagTurn) {
			turn := t.main.read(r).promptID
			return turn != nil && string(turn) != stop.Turn
		}
	}
	return false
}

// Landmarks implements [evidence.History]. It leaves out subagents' files.
func (t *Transcript) Landmarks() iter.Seq[*evidence.Entry] {
	return func(yield func(*evidence.Entry) bool) {
		for i := t.end - 1; i >= 0; i = int(t.main.at(i).prev) {
			if i = int(t.main.at(i).landmark); i < 0 || !yield(t.main.entry(t, i, t.main.resultOf(i, t.end))) {
				return
			}
		}
	}
}

// Entries implements [evidence.History]. Subagents run beside the main agent,
// so their entries are merged in by time.
func (t *Transcript) Entries() iter.Seq[*evidence.Entry] {
	return func(yield func(*evidence.Entry) bool) {
		main, side := t.main.walk(t.end), merger{t: t, waiting: t.listHelpers(), until: t.until}
		for e := main.step(t); e != nil; e = main.step(t) {
			millis := e.Time.UnixMilli()
			if e.Kind == evidence.Delegation {
				millis-- // what a subagent does in the millisecond of its start still comes after it
			}
			for h := side.after(millis); h != nil; h = side.after(millis) {
				if !yield(h) {
					return
				}
			}
			if !yield(e) {
				return
			}
			if main.rewound {
				main.rewound, side.until = false, main.rewoundTo
			}
		}
	}
}

// listHelpers returns the subagents' files, the last changed first.
func (t *Transcript) listHelpers() []*helper {
	if t.helpersListed {
		return t.helpers
	}
	t.helpersListed = true
	paths, err := Subagents(t.path)
	t.err = errors.Join(t.err, err)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			t.helpers = append(t.helpers, &helper{path: path, latest: info.ModTime().UnixMilli() + clockSlackMillis})
		}
	}
	slices.SortStableFunc(t.helpers, func(a, b *helper) int { return int(b.latest - a.latest) })
	return t.helpers
}

// clockSlackMillis covers file systems that keep times to two seconds.
const clockSlackMillis = 2000

// hasHelper reports whether the file of a subagent, or of a workflow's subagents, is there.
func (t *Transcript) hasHelper(id string) bool {
	return slices.ContainsFunc(t.listHelpers(), func(h *helper) bool {
		return strings.Contains(strings.TrimPrefix(h.path, strings.TrimSuffix(t.path, transcriptSuffix)), id)
	})
}

// merger yields the entries of all subagents, newest first.
type merger struct {
	t       *Transcript
	waiting []*helper
	open    []strand
	// until hides what came later: after a past stop, or on a rewound branch.
	until int64
}

type strand struct {
	cursor
	head *evidence.Entry
}

// after returns the newest entry left that began after the given time, or nil.
func (m *merger) after(millis int64) *evidence.Entry {
	for len(m.waiting) > 0 && m.waiting[0].latest >= millis {
		m.admit(m.waiting[0])
		m.waiting = m.waiting[1:]
	}
	for len(m.open) > 0 {
		newest := 0
		for i := range m.open {
			if m.open[i].head.Time.After(m.open[newest].head.Time) {
				newest = i
			}
		}
		s := &m.open[newest]
		e := s.head
		if e.Time.UnixMilli() <= millis {
			break
		}
		if s.head = s.step(m.t); s.head == nil {
			m.open = slices.Delete(m.open, newest, newest+1)
		}
		if e.Time.UnixMilli() <= m.until {
			return e
		}
	}
	return nil
}

func (m *merger) admit(h *helper) {
	if h.x == nil {
		x, err := openIndex(h.path, m.t.cachePath(fmt.Sprintf("%016x", hashOf([]byte(h.path)))))
		if err != nil {
			m.t.err = errors.Join(m.t.err, err)
			return
		}
		h.x = x
	}
	if h.x.len() == 0 || h.x.at(0).millis > m.until {
		return
	}
	s := strand{cursor: h.x.walk(h.x.len())}
	if s.head = s.step(m.t); s.head != nil {
		m.open = append(m.open, s)
	}
}
