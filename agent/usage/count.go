// Package usage adds up the tokens in local transcripts, and estimates what they cost.
package usage

import (
	"cmp"
	"errors"
	"hash/maphash"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"stopgate/agent/claude"
	"stopgate/agent/event"
)

// maxReaders is where memory bandwidth, and no longer the processors, sets the pace.
const maxReaders = 8

// Ledger holds each request of some transcripts once.
type Ledger struct {
	seeds [2]maphash.Seed

	mu       sync.Mutex
	requests map[requestKey]*request
}

// requestKey is a 128-bit hash of a message id, which is smaller than the id and as sure to be unique.
type requestKey [2]uint64

type request struct {
	key    requestKey
	tokens event.Tokens
	// millis is the Unix time.
	millis   int64
	origin   *origin
	fast, us bool
}

// origin is what a run of requests in one transcript has in common.
type origin struct {
	session, model, dir string
	file                *transcript
}

type transcript struct {
	path string
	// ended is the time of its last request.
	ended int64
}

// Read counts the requests in the given transcripts, several files at a time.
// Files that cannot be read are an error, returned beside the count of the others.
func Read(paths []string) (*Ledger, error) {
	ledger := &Ledger{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, requests: map[requestKey]*request{}}
	var (
		readers sync.WaitGroup
		taken   atomic.Int64
		errs    = make([]error, len(paths))
	)
	for range min(runtime.GOMAXPROCS(0), maxReaders) {
		readers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(paths)); i = taken.Add(1) - 1 {
				// The client deletes expired transcripts at any time.
				if err := ledger.read(paths[i]); !errors.Is(err, fs.ErrNotExist) {
					errs[i] = err
				}
			}
		})
	}
	readers.Wait()
	return ledger, errors.Join(errs...)
}

func (l *Ledger) read(path string) error {
	var (
		file  = &transcript{path: path}
		from  = &origin{file: file}
		found []*request
	)
	_, err := claude.ReadRequests(path, claude.RequestCursor{}, func(r claude.Request) {
		if next := (origin{r.Session, r.Model, r.Dir, file}); next != *from {
			from = new(next)
		}
		key := requestKey{maphash.String(l.seeds[0], r.MessageID), maphash.String(l.seeds[1], r.MessageID)}
		found = append(found, &request{key, r.Tokens, r.Time.UnixMilli(), from, r.Fast, r.US})
		file.ended = max(file.ended, r.Time.UnixMilli())
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range found {
		if known, ok := l.requests[r.key]; ok {
			known.merge(r)
		} else {
			l.requests[r.key] = r
		}
	}
	return err
}

// merge takes in another sighting of the same request, with the same outcome in
// whatever order they come. A fork's copy is not marked as one, so the request
// goes to the transcript that ended first: a fork starts after all that it copies.
func (r *request) merge(other *request) {
	r.tokens, r.fast, r.us = r.tokens.Max(other.tokens), r.fast || other.fast, r.us || other.us
	if cmp.Or(
		cmp.Compare(other.millis, r.millis),
		cmp.Compare(other.origin.file.ended, r.origin.file.ended),
		cmp.Compare(other.origin.file.path, r.origin.file.path),
	) < 0 {
		r.millis, r.origin = other.millis, other.origin
	}
}
