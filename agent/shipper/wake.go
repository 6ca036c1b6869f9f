package shipper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"stopgate/agent/coldjson"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
)

const (
	// notesFolder holds one file for each wake-up that the shipper has yet to take in.
	notesFolder = "wake"
	// noteWriteTime is how long a note may stay incomplete before its hook is taken for dead.
	noteWriteTime = time.Minute
	// runningLock is held by the detached shipper for as long as it lives.
	runningLock = "shipper.lock"
)

// Session names a session whose tokens are to be counted.
type Session struct {
	// ID is the client's session id.
	ID string `json:"id"`
	// Transcript is the path of the main transcript. It may be empty, or not exist yet.
	Transcript string `json:"transcript"`
	// Project is the session's project, and Dir is the folder that it was taken from.
	Project string `json:"project"`
	Dir     string `json:"dir"`
	// Ended says that the session is over, unless it is resumed.
	Ended bool `json:"ended"`
}

// Wake notes the session and makes sure that a shipper will see the note and
// everything appended to the journal so far. With a zero session it only ships.
//
// An error is also left for [Fault], since a hook has nowhere else to put it.
//
// If no shipper is running, it starts this very program with the arguments
// "ship --home DIR". A test binary that gets here must handle those in TestMain.
func Wake(dir home.Dir, session Session) error {
	// The note comes first. A shipper looks for notes once more after it has
	// unlocked, so either it finds this one or the lock is found free here.
	err := errors.Join(writeNote(dir, session), start(dir))
	if err != nil {
		showFault(dir, err)
	}
	return err
}

func writeNote(dir home.Dir, session Session) error {
	if session.Transcript != "" {
		// The shipper works in another folder. Without a current one, the path leads nowhere anyway.
		session.Transcript, _ = filepath.Abs(session.Transcript)
	}
	file, err := home.Open(dir.Path(notesFolder, event.NewID(time.Now())), os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err == nil {
		_, err = file.Write(coldjson.Append(nil, &session))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("note the session for the shipper: %w", err)
	}
	return nil
}

// readNotes returns the noted sessions, oldest first, and the files that are
// done with once these have been counted. It passes over a note still being written.
func readNotes(dir home.Dir) (sessions []Session, files []string, err error) {
	entries, err := os.ReadDir(dir.Path(notesFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	for _, entry := range entries {
		var session Session
		path := dir.Path(notesFolder, entry.Name())
		if found, _ := home.Load(path, &session); found {
			sessions, files = append(sessions, session), append(files, path)
		} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()).Abs() > noteWriteTime {
			files = append(files, path)
		}
	}
	return sessions, files, nil
}

// start starts a shipper unless one is running. When callers race, all but
// one of the new processes find the lock taken and exit at once.
func start(dir home.Dir) error {
	unlock, err := home.Lock(dir.Path(runningLock), 0)
	if errors.Is(err, home.ErrLocked) {
		return nil
	} else if err != nil {
		return fmt.Errorf("start the shipper: %w", err)
	}
	unlock()
	trimErr := trimInPlaceOfTheShipper(dir)
	return errors.Join(home.Detach(dir, environment(), "ship", "--home", string(dir)), trimErr)
}

// environment is all that a process started by a hook gets. One thread leaves the other cores
// to the hooks. The home folder is passed only so that its name is never taken for a project's.
func environment() []string {
	return []string{"GOMAXPROCS=1", "HOME=" + os.Getenv("HOME"), "USERPROFILE=" + os.Getenv("USERPROFILE")}
}

// trimInPlaceOfTheShipper keeps the journal's cap where the shipper never gets to
// work, as under a sandbox that ends every process with the hook that started it.
func trimInPlaceOfTheShipper(dir home.Dir) error {
	if !journal.Overgrown(dir) {
		return nil
	}
	unlock, err := home.Lock(dir.Path(deliveryLock), 0)
	if errors.Is(err, home.ErrLocked) {
		return nil // A later hook tries again.
	} else if err != nil {
		return fmt.Errorf("trim the journal: %w", err)
	}
	defer unlock()
	return trimJournal(dir)
}
