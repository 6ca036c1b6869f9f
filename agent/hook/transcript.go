package hook

import (
	"errors"
	"io/fs"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/evidence"
	"stopgate/agent/session"
)

const (
	// lagWait is how long a transcript is given to catch up. The client is up to 120 ms behind.
	lagWait = 600 * time.Millisecond
	lagPoll = 40 * time.Millisecond
)

// openLog reads the session's transcript, wherever the client has put it.
func (w *world) openLog() (*evidence.Log, error) {
	for waited := time.Duration(0); ; waited += lagPoll {
		transcript, err := claude.Open(w.trigger.Transcript, session.Dir(w.home, w.trigger.Session))
		// A claim is judged only against a transcript that is whole.
		if err == nil && (w.reply == nil || !transcript.Behind(w.trigger) || len(w.reply().Claims) == 0) {
			w.transcript = transcript
			return evidence.NewLog(transcript, w.layout, w.root, w.tree, transcript.Origin()), nil
		}
		if err == nil {
			transcript.Close()
		}
		switch {
		case waited >= lagWait:
			return nil, errors.New("the transcript lags behind the session")
		case (err == nil || errors.Is(err, fs.ErrNotExist)) && w.relocate():
		case w.trigger.Transcript == "":
			return nil, errors.New("the payload names no transcript")
		case err != nil:
			return nil, err
		default:
			time.Sleep(lagPoll)
		}
	}
}

// relocate looks for a newer transcript of the session in another project's folder.
func (w *world) relocate() (moved bool) {
	configDir, err := claude.ConfigDir()
	if err != nil {
		return false
	}
	path := claude.Locate(configDir, w.trigger.Session)
	if moved = path != "" && path != w.trigger.Transcript; moved {
		w.trigger.Transcript = path
	}
	return moved
}
