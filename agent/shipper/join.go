package shipper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
)

// Options are a person's choices at join.
type Options struct {
	Server Server
	// Name labels the machine on the dashboard.
	Name      string
	Ephemeral bool
	Limits    Limits
	// History, if it is not empty, is a folder of transcripts. Their requests are
	// sent, with what was journalled under no enrolment, however old they are.
	History string
}

// Joined says what became of the enrolment that was in force before a join.
type Joined struct {
	// Renewed says that it goes on, with its backlog.
	Renewed bool
	// Left is set when it ended.
	Left *Status
}

// Join checks the server and the token, and only then enrols the machine.
//
// Joining the same address again keeps the name, the CA and Only unless new
// ones are given, and adds to Exclude. For the same person it also keeps the
// enrolment, so that a new token loses nothing.
// Nothing is sent before the next [Wake] or [Flush].
func Join(ctx context.Context, dir home.Dir, options Options) (result Joined, err error) {
	old := earlierLink(dir, options.Server.URL)
	l := options.over(old)
	client, err := newClient(l.Server)
	if err != nil {
		return result, err
	}
	defer client.close()
	hello, team, err := client.hello(ctx)
	if err != nil {
		return result, err
	}

	unlock, err := home.Lock(dir.Path(enrolmentLock), enrolmentWait)
	if err != nil {
		return result, err
	}
	defer unlock()
	l.Renewed, l.User, l.UserID = time.Now(), hello.User, hello.UserID
	samePerson := old.User == l.User || old.UserID == l.UserID && l.UserID != 0
	if result.Renewed = old.Enrolment != "" && samePerson; !result.Renewed {
		if result.Left, err = end(dir); err != nil {
			return result, err
		}
		l.Enrolment, l.Joined, l.Backfill = event.NewID(l.Renewed), l.Renewed, time.Time{}
		l.Unwritten = journal.Unwritten(dir)
		if l.Start, err = journal.End(dir); err != nil {
			return result, err
		}
	}
	if options.History != "" {
		l.Backfill = l.Renewed
	}
	if err := home.Save(dir.Path(teamFolder, linkFile), l); err != nil {
		return result, err
	}
	if err := home.Save(dir.Path(enrolmentFile), Enrolment{l.Enrolment, team, l.Ephemeral}); err != nil || options.History == "" {
		return result, err
	}
	if err := noteHistory(dir, options.History); err != nil {
		return result, fmt.Errorf("joined, but some history cannot be read: %w", err)
	}
	return result, nil
}

// earlierLink returns the link in force if it is to this address, and else the zero value.
func earlierLink(dir home.Dir, url string) (old link) {
	if _, err := home.Load(dir.Path(teamFolder, linkFile), &old); err != nil || old.Server.URL != url {
		return link{}
	}
	return old
}

func (o Options) over(l link) link {
	o.Server.CA = cmp.Or(o.Server.CA, l.Server.CA)
	l.Server, l.Name, l.Ephemeral = o.Server, cmp.Or(o.Name, l.Name), o.Ephemeral
	if len(o.Limits.Only) > 0 {
		l.Limits.Only = o.Limits.Only
	}
	// Keeping one more project at home must not let another out.
	l.Limits.Exclude = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.Limits.Exclude, o.Limits.Exclude))))
	return l
}

// noteHistory notes every session that has a transcript in the folder.
func noteHistory(dir home.Dir, folder string) error {
	paths, listErr := claude.Transcripts(folder)
	if len(paths) == 0 && errors.Is(listErr, fs.ErrNotExist) {
		return nil
	}
	const subagents = string(filepath.Separator) + "subagents" + string(filepath.Separator)
	noted := map[string]bool{}
	for _, path := range paths {
		if session, _, ok := strings.Cut(strings.TrimPrefix(path, folder), subagents); ok {
			path = folder + session + filepath.Ext(path)
		}
		if !noted[path] {
			noted[path] = true
			if err := writeNote(dir, Session{Transcript: path, Ended: true}); err != nil {
				return err
			}
		}
	}
	return listErr
}

// Leave ends the enrolment and forgets its token and policy. What has not been
// sent never will be. It returns the enrolment's last status, or nil if none could be read.
func Leave(dir home.Dir) (*Status, error) {
	unlock, err := home.Lock(dir.Path(enrolmentLock), enrolmentWait)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return end(dir)
}

func end(dir home.Dir) (*Status, error) {
	// A damaged enrolment can be left too.
	last, _ := ReadStatus(dir)
	if err := errors.Join(os.RemoveAll(dir.Path(enrolmentFile)), os.RemoveAll(dir.Path(teamFolder))); err != nil {
		return nil, fmt.Errorf("leave the team: %w", err)
	}
	return last, nil
}
