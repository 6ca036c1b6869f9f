//go:build unix

package shipper

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
)

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw", what)
		}
	}
}

// started returns the process ids of the shippers that were started for the machine.
func (r *rig) started() (pids []int) {
	files, _ := filepath.Glob(r.dir.Path("started-*"))
	for _, file := range files {
		pid, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(file), "started-"))
		pids = append(pids, pid)
	}
	return pids
}

// exited reaps the process, which is a child of the test's, so that its id is not used again before.
func exited(pid int) bool {
	reaped, err := syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
	return reaped == pid || errors.Is(err, syscall.ECHILD)
}

func (r *rig) killShippers() {
	for _, pid := range r.started() {
		if !exited(pid) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			eventually(r.t, "the shipper die", func() bool { return exited(pid) })
		}
		_ = os.Remove(r.dir.Path("started-" + strconv.Itoa(pid)))
	}
}

func detachedRig(t *testing.T) *rig {
	r := joinedRig(t)
	t.Cleanup(r.killShippers)
	return r
}

func TestEventsArriveUnaskedFromAShipperWithoutTheHooksEnvironment(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "canary")
	r := detachedRig(t)
	s := newSession(t, "s")
	r.stops(teamProject, "a")
	s.Ended = true
	must(t, Wake(r.dir, s))
	eventually(t, "the stop", func() bool { return len(r.arrivals()) == 1 })
	r.reply(s, "m1", 1)
	eventually(t, "the late tokens", func() bool { return len(r.arrivals()) == 2 })
	r.expect("a", "s:1")
	environment, err := os.ReadFile(r.dir.Path("started-" + strconv.Itoa(r.started()[0])))
	if err != nil || strings.Contains(string(environment), "canary") {
		t.Errorf("the shipper's environment is %q, %v", environment, err)
	}
}

func TestAnOutageKeepsOneShipperWhichRecoversByItself(t *testing.T) {
	t.Parallel()
	r := detachedRig(t)
	r.answerWith(func(http.ResponseWriter, event.Batch) bool { panic(http.ErrAbortHandler) })
	r.stops(teamProject, "first")
	must(t, Wake(r.dir, Session{}))
	eventually(t, "the outage", func() bool { return r.status().Outage != nil })
	var hooks sync.WaitGroup
	for _, name := range numbered(20) {
		r.stops(teamProject, name)
		hooks.Go(func() {
			if err := Wake(r.dir, Session{ID: name}); err != nil {
				t.Error(err)
			}
		})
	}
	hooks.Wait()
	r.answerWith(nil)
	eventually(t, "the backlog", func() bool { return len(r.arrivals()) == 21 })
	if pids := r.started(); len(pids) != 1 {
		t.Errorf("started %v, want one shipper", pids)
	}
}

func TestAShipperKilledBeforeTheAcknowledgementLosesNothing(t *testing.T) {
	t.Parallel()
	r := detachedRig(t)
	s := newSession(t, "s")
	r.stops(teamProject, "a")
	r.reply(s, "m1", 1)
	posted, killed := make(chan struct{}), make(chan struct{})
	r.answerWith(func(http.ResponseWriter, event.Batch) bool {
		r.answer = nil
		close(posted)
		<-killed
		return true
	})
	must(t, Wake(r.dir, s))
	<-posted
	r.killShippers()
	close(killed)
	must(t, Wake(r.dir, Session{}))
	eventually(t, "the events", func() bool { return slices.Equal(r.arrivals(), []string{"a", "s:1"}) })
}

func TestTheShipperGoesWithItsStateDirectoryEvenInTheMiddleOfABatch(t *testing.T) {
	t.Parallel()
	r := detachedRig(t)
	r.stops(teamProject, "a")
	pids := make(chan []int, 1)
	r.answerWith(func(http.ResponseWriter, event.Batch) bool {
		r.answer = nil
		pids <- r.started()
		return os.RemoveAll(string(r.dir)) != nil
	})
	must(t, Wake(r.dir, Session{}))
	pid := (<-pids)[0]
	eventually(t, "the shipper exit", func() bool { return exited(pid) })
	if _, err := os.Stat(string(r.dir)); err == nil {
		t.Error("the state directory is back")
	}
}

func TestTheStateIsPrivate(t *testing.T) {
	r := joinedRig(t)
	s := newSession(t, "s")
	r.reply(s, "m1", 1)
	r.note(s)
	r.flush()
	must(t, filepath.Walk(string(r.dir), func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&^home.DirMode != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestAStartingShipperWritesNothingAtFirst(t *testing.T) {
	t.Parallel()
	r := detachedRig(t)
	r.stops(teamProject, "a")
	began := time.Now()
	must(t, Wake(r.dir, newSession(t, "s")))
	files := func() []string {
		top, _ := filepath.Glob(r.dir.Path("*"))
		below, _ := filepath.Glob(r.dir.Path("*", "*"))
		return slices.DeleteFunc(append(top, below...), func(path string) bool { return strings.Contains(path, "started-") })
	}
	before := files()
	eventually(t, "the shipper write", func() bool { return !slices.Equal(files(), before) })
	// Load can only make this longer.
	if waited := time.Since(began); waited < 500*time.Millisecond {
		t.Errorf("after %v the files went from %q to %q", waited, before, files())
	}
}

func TestAHookKeepsTheCapWhenNoShipperHas(t *testing.T) {
	t.Parallel()
	r := detachedRig(t)
	r.stops(teamProject, "evicted")
	first, _, err := journal.Tail(r.dir)
	must(t, err)
	const segment, segments = 8 << 20, journal.MaxBytes/(8<<20) + 2
	for n := range int64(segments) {
		path := r.dir.Path("journal", strconv.FormatInt(first.Segment+1+n, 10)+".jsonl")
		appendFile(t, path, "")
		must(t, os.Truncate(path, segment))
	}
	must(t, os.WriteFile(r.dir.Path(enrolmentFile), []byte("{damaged"), home.FileMode))
	must(t, trimInPlaceOfTheShipper(r.dir))
	if left, _ := filepath.Glob(r.dir.Path("journal", "*.jsonl")); len(left)*segment != journal.MaxBytes {
		t.Errorf("%d segments are left, want %d bytes", len(left), journal.MaxBytes)
	}
	r.join(Options{})
	var p progress
	if _, err := home.Load(r.dir.Path(teamFolder, progressFile), &p); err != nil || p.Dropped.Evicted != 1 {
		t.Errorf("got %+v (%v), want the one event counted", p.Dropped, err)
	}
}

func TestAFailedWakeUpShowsInStatus(t *testing.T) {
	r := joinedRig(t)
	must(t, os.MkdirAll(r.dir.Path(runningLock), home.DirMode))
	if err := Wake(r.dir, Session{}); err == nil || Fault(r.dir) != err.Error() {
		t.Errorf("Wake gave %v, and the fault is %q", err, Fault(r.dir))
	}
}
