// Package session keeps what the hook remembers of each session between calls.
package session

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"stopgate/agent/coldjson"
	"stopgate/agent/event"
	"stopgate/agent/home"
)

// lockWait covers a parallel hook that is asking the work tree.
const lockWait = 3 * time.Second

const stateFile = "state.json"

// Dir returns the folder of a session's state and caches, given the client's id for it.
func Dir(dir home.Dir, id string) string { return dir.Path("sessions", event.SessionID(id)) }

// File is a session's state, locked against other hooks until it is closed.
type File struct {
	file   *os.File
	unlock func()
	// stored is what the file holds.
	stored  []byte
	changed bool
}

// Open locks a session's state and decodes it into state, which it leaves alone
// for a new session. If the state is damaged it returns both a usable File and an error.
func Open(dir home.Dir, id string, state any) (*File, error) {
	folder := Dir(dir, id)
	unlock, err := home.Lock(filepath.Join(folder, "lock"), lockWait)
	if err != nil {
		return nil, err
	}
	f := &File{unlock: unlock}
	if f.file, err = home.Open(filepath.Join(folder, stateFile), os.O_RDWR|os.O_CREATE); err == nil {
		f.stored, err = io.ReadAll(f.file)
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("read the session's state: %w", err)
	}
	return f, decode(f.stored, state)
}

// Peek decodes a session's state without waiting for its hooks, and reports whether there is any.
func Peek(dir home.Dir, id string, state any) (found bool, err error) {
	data, err := os.ReadFile(filepath.Join(Dir(dir, id), stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("read the session's state: %w", err)
	}
	return len(data) > 0, decode(data, state)
}

func decode(data []byte, state any) error {
	if len(data) == 0 {
		return nil
	}
	if err := coldjson.Decode(data, state); err != nil {
		return fmt.Errorf("the session's state was damaged, and starts afresh: %w", err)
	}
	return nil
}

// Save stores the state if it changed. It overwrites the file in one write,
// padded to its old length, because renaming or truncating makes some file
// systems wait for the disk, which takes longer than the rest of the hook.
func (f *File) Save(state any) error {
	data := coldjson.Append(make([]byte, 0, len(f.stored)), state)
	data = append(data, bytes.Repeat([]byte(" "), max(0, len(f.stored)-len(data)))...)
	if bytes.Equal(data, f.stored) {
		return nil
	}
	if _, err := f.file.WriteAt(data, 0); err != nil {
		return fmt.Errorf("save the session's state: %w", err)
	}
	f.stored, f.changed = data, true
	return nil
}

// Changed reports whether a save has had anything to write.
func (f *File) Changed() bool { return f.changed }

// Close releases the lock.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close()
	}
	f.unlock()
}
