// Package faults breaks each part between a hook and the database while events flow, and accounts for every event.
package faults

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/shipper"
	"stopgate/e2e/harness"
)

var seed = flag.Uint64("seed", 1, "decides the events, the order of the faults and their timing")

const (
	// writers run at once in each round, beside as many real hooks.
	writers = 8
	// batchWait is how long a fault waits for a batch to strike at. A shipper that is backing off sends none.
	batchWait = 3 * time.Second
)

// size says how many events are written, and how often each fault strikes meanwhile.
type size struct{ events, cycles int }

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || children[os.Args[1]] == nil {
		harness.Main(m)
	} else if err := children[os.Args[1]](); err != nil {
		log.Fatal(err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is one machine and one server. Its faults run on the test's goroutine.
type world struct {
	*ledger
	t         *testing.T
	r         *rand.Rand
	server    *harness.Server
	machine   *harness.Machine
	proxy     *proxy
	dir       home.Dir
	enrolment string
	fill      func() (free func())
	// work holds the processes of the round under way.
	work sync.WaitGroup
	// share is how many events each writer gets.
	share int
	// midBatch counts the kills that came with a batch under way.
	midBatch int
}

func TestNothingIsLostOrDoubled(t *testing.T) {
	w := &world{ledger: newLedger(), t: t, r: rand.New(rand.NewPCG(*seed, 0)), server: harness.NewServer(t), machine: harness.NewMachine(t)}
	w.proxy, w.dir, w.fill = newProxy(t, w.server.URL), home.Dir(w.machine.State), smallDisk(t, w.machine.State)
	t.Cleanup(w.machine.KillShipper) // before its disk goes
	w.machine.Run("join", w.proxy.URL, "--token", w.server.Token("dev@example.com", "ship"))
	enrolment, err := shipper.Current(w.dir)
	must(t, err)
	w.enrolment = enrolment.ID

	faults := []func(){w.killShipper, w.killFlush, w.killServer, w.killPostgres, w.loseReplies, w.tearJournal, w.fillDisk}
	w.share = scale.events/(scale.cycles*len(faults)*writers) + 1
	for range scale.cycles {
		for _, i := range w.r.Perm(len(faults)) {
			faults[i]()
			w.work.Wait()
		}
	}

	// One more whole record ends any torn line.
	w.hook()
	w.work.Wait()
	w.awaitServer()
	harness.Eventually(t, func() error {
		if result := w.machine.Try("", "flush"); result.Exit != 0 {
			return fmt.Errorf("flush: %s", result.Stderr)
		}
		return nil
	})
	w.audit()
}

// load starts a round's writers and hooks.
func (w *world) load() {
	for range writers {
		w.start(w.nextJob(true))
		w.hook()
	}
}

func (w *world) nextJob(requests bool) job {
	first := w.number(w.share)
	return plan(w.r, w.dir, w.enrolment, first, first+w.share, requests)
}

func (w *world) start(j job) {
	w.work.Go(func() {
		succeeded, err := j.run()
		if err != nil {
			w.t.Error("a writer failed:", err)
		}
		w.record(j, succeeded)
	})
}

// hook runs the real hook for the start of a new session, which also wakes the shipper.
func (w *world) hook() {
	hook := w.machine.Command(harness.Program(w.t, "stopgate"), "hook")
	hook.Stdin = strings.NewReader(w.machine.Session().Payload("SessionStart", claudetest.Fields{"source": "startup"}))
	w.hooks++
	w.work.Go(func() {
		if out, err := hook.CombinedOutput(); err != nil {
			w.t.Errorf("a hook failed: %v\n%s", err, out)
		}
	})
}

// flush sends without regard to the back-off that the last fault left, whatever comes of it.
func (w *world) flush() *os.Process {
	flush := w.machine.Command(harness.Program(w.t, "stopgate"), "flush")
	must(w.t, flush.Start())
	w.work.Go(func() { _ = flush.Wait() })
	return flush.Process
}

// flow starts a round, and returns once there is a backlog and more is being written.
func (w *world) flow() {
	w.awaitServer()
	w.start(w.nextJob(true))
	w.work.Wait()
	w.load()
}

// awaitBatch returns at a random moment in or soon after the storing of a batch.
func (w *world) awaitBatch() {
	delay := time.Duration(w.r.IntN(40_000)) * time.Microsecond
	select {
	case <-w.proxy.batch:
		w.midBatch++
		time.Sleep(delay)
	case <-time.After(batchWait):
	}
}

func (w *world) awaitServer() {
	harness.Eventually(w.t, func() error {
		reply, err := http.Get(w.server.URL + "/readyz") //nolint:noctx // It is on loopback.
		if err != nil {
			return err
		}
		if _ = reply.Body.Close(); reply.StatusCode != http.StatusOK {
			return fmt.Errorf("readyz: %s", reply.Status)
		}
		return nil
	})
}

func (w *world) killShipper() {
	w.flow()
	w.awaitBatch()
	w.machine.KillShipper()
}

func (w *world) killFlush() {
	w.flow()
	flush := w.flush()
	w.awaitBatch()
	_ = flush.Kill() // It may have finished.
}

func (w *world) killServer() {
	w.flow()
	w.flush()
	w.awaitBatch()
	w.server.Kill()
	w.server.Start()
}

// killPostgres kills the postmaster and every child of it, so that no transaction can finish.
func (w *world) killPostgres() {
	w.flow()
	text, err := os.ReadFile(filepath.Join(w.server.DataDir, "postgres", "postmaster.pid"))
	must(w.t, err)
	postmaster, _, _ := strings.Cut(string(text), "\n")
	processes, err := exec.CommandContext(w.t.Context(), "ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	must(w.t, err)
	w.flush()
	w.awaitBatch()
	for line := range strings.Lines(string(processes)) {
		if ids := strings.Fields(line); ids[0] == postmaster || ids[1] == postmaster {
			pid, err := strconv.Atoi(ids[0])
			must(w.t, err)
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have gone with the others.
		}
	}
}

func (w *world) loseReplies() {
	w.proxy.toLose.Add(2)
	w.flow()
	harness.Eventually(w.t, func() error {
		if w.machine.Try("", "flush"); w.proxy.toLose.Load() > 0 {
			return fmt.Errorf("%d replies are still to be lost", w.proxy.toLose.Load())
		}
		return nil
	})
}

// tearJournal leaves the starts of records, as hooks do that are killed while they write.
func (w *world) tearJournal() {
	w.flow()
	w.flush()
	for range 5 {
		record := fmt.Sprintf(`{"event":{"id":%q,"type":"stop"},"enrolment":%q,"detail":{"claim":%q}}`, idOf(w.number(1)), w.enrolment, canary)
		unlock, err := home.Lock(w.dir.Path("journal", "lock"), time.Minute)
		must(w.t, err)
		tail, _, err := journal.Tail(w.dir)
		must(w.t, err)
		segment, err := os.OpenFile(w.dir.Path("journal", fmt.Sprint(tail.Segment, ".jsonl")), os.O_WRONLY|os.O_APPEND, 0)
		must(w.t, err)
		_, err = segment.WriteString("\n" + record[:1+w.r.IntN(len(record)-1)])
		must(w.t, err)
		must(w.t, segment.Close())
		unlock()
		time.Sleep(time.Duration(w.r.IntN(20)) * time.Millisecond)
	}
}

// fillDisk has writers, the shipper and a flush all meet a full disk.
func (w *world) fillDisk() {
	w.flow()
	w.work.Wait()
	if w.fill != nil {
		defer w.fill()()
	}
	w.flush()
	for range 2 {
		j := w.nextJob(false)
		if w.fill == nil {
			j.Room = 1 + w.r.Uint64N(5000)
		}
		w.start(j)
	}
	w.work.Wait()
}
