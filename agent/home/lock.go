package home

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockPoll is short because locks here are held for microseconds.
const lockPoll = time.Millisecond

// ErrLocked says that another process holds the lock.
var ErrLocked = errors.New("another process holds the lock")

// Lock takes the lock that the file at path stands for, making the file if
// need be. It waits up to the given time, which may be zero, and then fails
// with [ErrLocked]. The system releases a lock when its process dies.
func Lock(path string, wait time.Duration) (unlock func(), err error) {
	unlock, err = lock(path, os.O_CREATE, wait)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), DirMode) == nil {
		return lock(path, os.O_CREATE, wait)
	}
	return unlock, err
}

// LockExisting is [Lock] without waiting, for a process that must create
// nothing in a directory that someone may be removing.
func LockExisting(path string) (unlock func(), err error) { return lock(path, 0, 0) }

func lock(path string, flag int, wait time.Duration) (unlock func(), err error) {
	lock := flock.New(path, flock.SetPermissions(FileMode), flock.SetFlag(os.O_RDWR|flag))
	held, err := lock.TryLock()
	if err == nil && !held && wait > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		if held, err = lock.TryLockContext(ctx, lockPoll); ctx.Err() != nil {
			err = nil
		}
	}
	if err == nil && !held {
		err = ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
