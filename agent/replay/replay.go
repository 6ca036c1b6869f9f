// Package replay runs the engine over past transcripts, to show what the gate
// would have done. It writes nothing and sends nothing.
package replay

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/engine"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
	"stopgate/agent/rule"
	"stopgate/agent/worktree"
)

// maxWorkers bounds the memory: each worker holds one session's index and evidence.
const maxWorkers = 8

// Options say how to replay.
type Options struct {
	User policy.User
	// Since leaves out earlier stops.
	Since time.Time
	// Progress, if set, is called after each session, from any goroutine.
	Progress func(done, total int)
}

// Run replays the sessions among the transcripts. A file that cannot be read is named in the report.
func Run(paths []string, options Options) Report {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return strings.Contains(filepath.ToSlash(path), "/subagents/") // read with their session
	})
	var (
		sessions   = make([]replayed, len(paths))
		next, done atomic.Int64
		group      sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(paths); i = int(next.Add(1)) - 1 {
				if sessions[i] = replay(paths[i], options); options.Progress != nil {
					options.Progress(int(done.Add(1)), len(paths))
				}
			}
		})
	}
	group.Wait()
	return summarise(sessions)
}

// replayed is what one session gave.
type replayed struct {
	path, project string
	stops         []stop
	err           error
}

// stop is one past stop as the engine judged it.
type stop struct {
	id   uint64
	time time.Time
	// first marks a turn's first stop, and interrupts the first in a turn that would have been blocked.
	first, interrupts bool
	verdict           event.Verdict
	findings          []event.Finding
	// detail is kept only for a stop that interrupts.
	detail *journal.Detail
}

func replay(path string, options Options) replayed {
	session := replayed{path: path}
	transcript, err := claude.Open(path, "")
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			session.err = err
		}
		return session
	}
	defer transcript.Close()

	origin := transcript.Origin()
	root := cmp.Or(worktree.Root(origin), origin)
	repo, _ := policy.LoadRepo(root) // As in the hook, a broken file is ignored.
	var (
		log     = evidence.NewLog(transcript, repo.Layout, root, origin)
		modes   = policy.Local(options.User, repo)
		state   engine.State
		turn    string
		blocked bool
	)
	session.project = worktree.Project(origin)
	for past := range transcript.Stops() {
		if past.Time.Before(options.Since) {
			continue
		}
		in := rule.Input{
			Trigger: past.Trigger, Now: past.Time, Config: options.User, Policy: modes, Calls: log,
			OpenLog: func() (*evidence.Log, error) { return log, nil },
		}
		state.Started = past.Time // no hook was there to miss a turn
		records := engine.Decide(&in, &state).Records
		record := records[slices.IndexFunc(records, func(r journal.Record) bool { return r.Type == event.TypeStop })]
		s := stop{id: past.ID, time: past.Time, first: past.Turn != turn, verdict: record.Verdict, findings: record.Findings}
		if turn = past.Turn; s.first {
			blocked = false
		}
		if record.Action == event.Blocked {
			// The agent never saw the block, so its edits stay unchecked. They are held against it once.
			state.Settled, state.Open = log.Offset(), nil
			if !blocked {
				s.interrupts, s.detail, blocked = true, &record.Detail, true
			}
		}
		session.stops = append(session.stops, s)
	}
	session.err = transcript.Err()
	return session
}
