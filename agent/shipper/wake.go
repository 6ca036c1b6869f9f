package shipper

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/go-faster/jx"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

const (
	// notesFolder holds one file for each wake-up that the shipper has yet to take in.
	notesFolder = "wake"
	// runningLock is held by the detached shipper for as long as it lives.
	runningLock = "shipper.lock"
)

// Session names a session whose tokens are to be counted.
type Session struct {
	// ID is the client's session id.
	ID string `json:"id"`
	// Transcript is the absolute path of the main transcript. It may be empty, or not exist yet.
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
// If no shipper is running, it starts this very program with the arguments
// "ship --home DIR". A test binary that gets here must handle those in TestMain.
func Wake(dir home.Dir, session Session) error {
	// The note comes first. A shipper looks for notes once more after it has
	// unlocked, so either it finds this one or the lock is found free here.
	return errors.Join(writeNote(dir, session), start(dir))
}

func writeNote(dir home.Dir, session Session) error {
	var e jx.Encoder
	e.Obj(func(e *jx.Encoder) {
		for _, field := range [...][2]string{
			{"id", session.ID}, {"transcript", session.Transcript}, {"project", session.Project}, {"dir", session.Dir},
		} {
			e.FieldStart(field[0])
			e.Str(field[1])
		}
		e.FieldStart("ended")
		e.Bool(session.Ended)
	})
	file, err := home.Open(dir.Path(notesFolder, event.NewID(time.Now())), os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err == nil {
		_, err = file.Write(e.Bytes())
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("note the session for the shipper: %w", err)
	}
	return nil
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
	// One thread leaves the other cores to the hooks.
	return home.Detach(dir, []string{"GOMAXPROCS=1"}, "ship", "--home", string(dir))
}
