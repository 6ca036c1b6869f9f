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
