package shipper

import (
	"net/http"
	"os"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

func TestAShiftShipsLateTokensAndThenRests(t *testing.T) {
	r := joinedRig(t)
	s, now := newSession(t, "s"), time.Now()
	shift := newShift(r.dir, now)
	r.stops(teamProject, "a")
	r.note(s)
	r.flush() // It must leave the note for the shift.
	shift.step(t.Context(), now)
	r.reply(s, "m1", 1)
	appendFile(t, subagentPath(s, "agent-a.jsonl"), replyLine("m2", 2, s.Dir, time.Now()))
	shift.step(t.Context(), now.Add(tick))
	r.expect("a", "s:1", "s:2")

	calls := r.calls
	shift.step(t.Context(), now.Add(2*tick))
	if r.calls != calls || shift.over(now.Add(idleTime)) || !shift.over(now.Add(idleTime+tick)) {
		t.Errorf("%d calls while idle, want none, and an end after %v", r.calls-calls, idleTime)
	}
}

func TestEveryWakeUpFetchesThePolicy(t *testing.T) {
	r := joinedRig(t)
	shift := newShift(r.dir, time.Now())
	for version := 1; version <= 2; version++ {
		r.with(func() { r.policy.Version = version })
		r.note(Session{})
		shift.step(t.Context(), time.Now())
		if got, _ := Current(r.dir); got.Team.Version != version {
			t.Errorf("cached version %d, want %d", got.Team.Version, version)
		}
	}
}

func TestAShiftFindsTheTokensOfAKilledClient(t *testing.T) {
	r := joinedRig(t)
	s := newSession(t, "s")
	r.note(s)
	newShift(r.dir, time.Now()).step(t.Context(), time.Now())
	r.reply(s, "m1", 1)
	newShift(r.dir, time.Now()).step(t.Context(), time.Now())
	r.expect("s:1")
}

func TestTheBackOffOutlivesWakeUpsAndProcesses(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, "a")
	r.answerWith(func(w http.ResponseWriter, _ event.Batch) bool {
		w.Header().Set("Retry-After", "600")
		problem(w, http.StatusServiceUnavailable, "upgrading")
		return true
	})
	now := time.Now()
	newShift(r.dir, now).step(t.Context(), now)
	r.answerWith(nil)

	shift, calls := newShift(r.dir, now), r.calls
	r.note(Session{})
	shift.step(t.Context(), now.Add(5*time.Minute))
	if r.calls != calls || shift.over(now.Add(time.Hour)) {
		t.Errorf("%d calls, want none, from a shipper that stays for its backlog", r.calls-calls)
	}
	shift.step(t.Context(), now.Add(time.Hour))
	r.expect("a")
	if !shift.over(now.Add(time.Hour)) {
		t.Error("the shipper stays with nothing to send")
	}
}

func TestALocalFaultIsShownWhileItLastsAndHoldsNothingElseUp(t *testing.T) {
	r := joinedRig(t)
	s, now := newSession(t, "s"), time.Now()
	shift := newShift(r.dir, now)
	r.stops(teamProject, "a")
	r.reply(s, "m1", 1)
	r.note(s)
	must(t, os.Mkdir(r.dir.Path(countedFile), home.DirMode))
	shift.step(t.Context(), now)
	r.expect("a")
	if Fault(r.dir) == "" {
		t.Error("no fault is shown")
	}
	must(t, os.Remove(r.dir.Path(countedFile)))
	shift.step(t.Context(), now.Add(faultPause))
	r.expect("a", "s:1")
	if fault := Fault(r.dir); fault != "" {
		t.Errorf("the fault %q is still shown", fault)
	}
}

func TestANoteIsLeftAloneWhileItMayStillBeWritten(t *testing.T) {
	dir := home.Dir(t.TempDir())
	path := dir.Path(notesFolder, "1")
	appendFile(t, path, `{"id":`)
	if sessions, files, err := readNotes(dir); len(sessions)+len(files) > 0 || err != nil {
		t.Errorf("got %v, %v, %v, want nothing yet", sessions, files, err)
	}
	longAgo := time.Now().Add(-2 * noteWriteTime)
	must(t, os.Chtimes(path, longAgo, longAgo))
	if sessions, files, err := readNotes(dir); len(sessions) > 0 || len(files) != 1 || err != nil {
		t.Errorf("got %v, %v, %v, want the file cleared away", sessions, files, err)
	}
}

func TestAWakeUpDuringTheShippersLastMomentIsNotLost(t *testing.T) {
	dir, shifts := home.Dir(t.TempDir()), 0
	must(t, os.WriteFile(dir.Path(runningLock), nil, 0o600))
	must(t, exclusively(dir, func() bool {
		if shifts++; shifts == 1 {
			must(t, Wake(dir, Session{ID: "late"})) // It finds the lock held, and starts nothing.
		} else {
			must(t, os.RemoveAll(dir.Path(notesFolder)))
		}
		return true
	}))
	if shifts != 2 {
		t.Errorf("%d shifts, want a second for the late note", shifts)
	}
}

func BenchmarkWakeARunningShipper(b *testing.B) {
	dir := home.Dir(b.TempDir())
	unlock, err := home.Lock(dir.Path(runningLock), 0)
	must(b, err)
	defer unlock()
	for b.Loop() {
		must(b, Wake(dir, Session{ID: "s", Transcript: "/a/s.jsonl", Project: teamProject, Dir: "/a"}))
	}
}
