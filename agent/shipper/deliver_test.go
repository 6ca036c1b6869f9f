package shipper

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/journal"
)

func TestRepliesThatKeepTheData(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	type answer = func(http.ResponseWriter, event.Batch)
	page := func(status int) answer {
		return func(w http.ResponseWriter, _ event.Batch) {
			w.Header().Set("Location", elsewhere.URL)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, `{"message":"Sign in"}`)
		}
	}
	ours := func(status int) answer {
		return func(w http.ResponseWriter, _ event.Batch) { problem(w, status, "no") }
	}
	ack := func(status int, change func(*event.Ack)) answer {
		return func(w http.ResponseWriter, batch event.Batch) {
			ack := event.Ack{Service: event.Service, Batch: batch.ID, Accepted: len(batch.Events)}
			change(&ack)
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(ack)
		}
	}
	for name, c := range map[string]struct {
		answer answer
		cause  Cause
		slow   bool
	}{
		"foreign 200":       {page(200), CauseForeign, false},
		"empty 200":         {func(http.ResponseWriter, event.Batch) {}, CauseForeign, false},
		"another batch":     {ack(200, func(a *event.Ack) { a.Batch = "cached" }), CauseForeign, false},
		"another service":   {ack(200, func(a *event.Ack) { a.Service = "" }), CauseForeign, false},
		"an absent refusal": {ack(200, func(a *event.Ack) { a.Accepted, a.Refused = 1, []event.Refusal{{Index: 2}} }), CauseForeign, false},
		"202":               {ack(202, func(*event.Ack) {}), CauseForeign, false},
		"302":               {page(302), CauseForeign, false},
		"307":               {page(307), CauseForeign, false},
		"foreign 400":       {page(400), CauseForeign, false},
		"foreign 422":       {page(422), CauseForeign, false},
		"foreign 413":       {page(413), CauseTooLarge, false},
		"foreign 401":       {page(401), CauseForeign, true},
		"401":               {ours(401), CauseToken, true},
		"403":               {ours(403), CauseToken, true},
		"404":               {page(404), CauseNotFound, true},
		"408":               {page(408), CauseServer, false},
		"429":               {ours(429), CauseBusy, false},
		"503":               {ours(503), CauseServer, false},
		"hang-up":           {func(http.ResponseWriter, event.Batch) { panic(http.ErrAbortHandler) }, CauseNetwork, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := joinedRig(t)
			r.stops(teamProject, "a", "b")
			r.answerWith(func(w http.ResponseWriter, batch event.Batch) bool { c.answer(w, batch); return true })
			if got := r.flush(); got.Left != 2 || got.Sent != 0 || got.Failure == nil || got.Failure.Cause != c.cause {
				t.Fatalf("got %+v (%+v), want 2 left for %s", got, got.Failure, c.cause)
			}
			status := r.status()
			if status.Outage == nil || status.Backlog != 2 || status.Quarantined != 0 {
				t.Fatalf("status %+v, want an outage and a backlog of 2", status)
			}
			if wait := status.Outage.RetryAt.Sub(status.Outage.Last); (wait > lastRetry) != c.slow || wait <= 0 {
				t.Errorf("the back-off is %v, want slow: %v", wait, c.slow)
			}
			r.answerWith(nil)
			r.flush()
			r.expect("a", "b")
			if status := r.status(); status.Outage != nil || status.Backlog != 0 {
				t.Errorf("after recovery: %+v", status)
			}
		})
	}
}

func TestALostReplyIsFollowedByTheSameIDs(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, "a")
	r.answerWith(func(_ http.ResponseWriter, batch event.Batch) bool {
		r.store(batch)
		r.answer = nil
		panic(http.ErrAbortHandler)
	})
	r.flush()
	r.flush()
	r.flush()
	r.expect("a", "a")
	if r.stored[0].ID != r.stored[1].ID {
		t.Errorf("sent again as %s, want %s", r.stored[1].ID, r.stored[0].ID)
	}
}

func TestALargeBacklogGoesInOrderWithinTheLimits(t *testing.T) {
	r := joinedRig(t)
	names := numbered(event.MaxBatchEvents + 7)
	r.stops(teamProject, names...)
	var backlogs []int64
	r.answerWith(func(_ http.ResponseWriter, batch event.Batch) bool {
		backlogs = append(backlogs, batch.Machine.Backlog)
		return false
	})
	r.flush()
	r.expect(names...)
	if got := fmt.Sprint(backlogs); got != "[7 0]" {
		t.Errorf("the batches reported backlogs of %s, want [7 0]", got)
	}
}

func TestTooLargeSplitsTheBatch(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, numbered(50)...)
	r.answerWith(func(w http.ResponseWriter, batch event.Batch) bool {
		if len(batch.Events) > 4 {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		}
		return len(batch.Events) > 4
	})
	r.flush()
	r.expect(numbered(50)...)
}

func TestOurOwnRefusalsAreQuarantined(t *testing.T) {
	for _, status := range []int{400, 413, 422} {
		r := joinedRig(t)
		r.stops(teamProject, "a", "b")
		r.answerWith(func(w http.ResponseWriter, batch event.Batch) bool {
			if len(batch.Events) > 0 {
				problem(w, status, "never")
			}
			return len(batch.Events) > 0
		})
		if got := r.flush(); got != (Flushed{Quarantined: 2}) || r.last.Quarantined != 2 {
			t.Errorf("%d: got %+v and reported %+v, want 2 quarantined", status, got, r.last)
		}
		r.answerWith(nil)
		r.stops(teamProject, "c")
		r.flush()
		r.expect("c")
	}
}

func TestOneBadEventDoesNotCostItsBatch(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, "a", "bad", "c")
	r.stops(strings.Repeat("p", event.MaxEventBytes), "huge")
	r.answerWith(func(w http.ResponseWriter, batch event.Batch) bool {
		r.answer = nil
		return nil == json.NewEncoder(w).Encode(event.Ack{Service: event.Service, Batch: batch.ID, Accepted: 2, Refused: []event.Refusal{{Index: 1, Reason: "odd"}}})
	})
	if got := r.flush(); got != (Flushed{Sent: 2, Quarantined: 2}) {
		t.Errorf("got %+v, want 2 sent and 2 quarantined", got)
	}
	kept, err := os.ReadFile(r.status().Quarantine)
	must(t, err)
	lines := strings.Split(strings.TrimSpace(string(kept)), "\n")
	if len(lines) != 2 || !strings.Contains(lines[0], `"reason":"odd"`) || !strings.Contains(lines[0], `"bad"`) || !strings.Contains(lines[1], `"huge"`) {
		t.Errorf("the quarantine holds %.400s", kept)
	}
}

func TestTheQuarantineIsCapped(t *testing.T) {
	r := joinedRig(t)
	large := json.RawMessage(`"` + strings.Repeat("x", maxQuarantineBytes/3) + `"`)
	for _, reason := range []string{"first", "second", "third"} {
		must(t, quarantine(r.dir, []rejected{{Reason: reason, Event: large}}))
	}
	kept, err := os.ReadFile(r.status().Quarantine)
	must(t, err)
	if bytes.Count(kept, []byte("\n")) != 2 || bytes.Contains(kept, []byte("first")) || kept[0] != '{' {
		t.Errorf("the quarantine has %d bytes and starts %.60s, want the newest two", len(kept), kept)
	}
}

func TestAFlushSitsOutARateLimitOnlyWhileItGetsSomewhere(t *testing.T) {
	t.Parallel()
	r := joinedRig(t)
	r.stops(teamProject, numbered(event.MaxBatchEvents+1)...)
	r.answerWith(func(w http.ResponseWriter, _ event.Batch) bool {
		if len(r.bodies) == 2 {
			problem(w, http.StatusTooManyRequests, "slow down")
		}
		return len(r.bodies) == 2
	})
	if got := r.flush(); got != (Flushed{Sent: event.MaxBatchEvents + 1}) {
		t.Errorf("got %+v, want everything sent", got)
	}
}

func TestBackOff(t *testing.T) {
	for failures, most := range map[int]time.Duration{1: firstRetry, 3: 4 * firstRetry, 1000: lastRetry} {
		if got := new(Failure).backOff(failures); got < most/2 || got > most {
			t.Errorf("after %d failures: %v, want %v to %v", failures, got, most/2, most)
		}
	}
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "90": 90 * time.Second, "99999999999999": maxRetry,
		"Sat, 02 Jan 2027 12:05:00 GMT": 5 * time.Minute, "Sat, 02 Jan 2027 11:00:00 GMT": 0,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("Retry-After %q: got %v, want %v", header, got, want)
		}
	}
	var p progress
	p.fail(&Failure{}, now)
	if !p.backingOff(now) || p.backingOff(now.AddDate(-1, 0, 0)) {
		t.Error("the back-off must hold, unless the clock is set back")
	}
}

func TestANewerVersionsEventShipsUnchangedAndItsLocalFieldsStay(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, "a")
	const wire = `{"id":"1","type":"novel","zeta":{"b":[1.50,"<x>"],"a":1e400},"time":"2027-01-02T00:00:00Z"}`
	r.appendRaw(`{"secret":"canary","event":` + wire + `,"enrolment":"` + r.status().Machine + `"}` + "\n")
	r.flush()
	if sent := strings.Join(r.bodies, ""); !strings.Contains(sent, wire) || strings.Contains(sent, "canary") {
		t.Errorf("sent %s, want %s and no canary", sent, wire)
	}
}

func TestATornRecordIsCountedOnce(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, "a")
	r.appendRaw(`{"event":{"id":"1","ty`)
	r.flush()
	r.stops(teamProject, "b")
	r.flush()
	r.flush()
	r.expect("a", "b")
	if got := r.status().Dropped; got != (Drops{Torn: 1}) || r.last.Dropped != 1 {
		t.Errorf("dropped %+v and reported %d, want one torn", got, r.last.Dropped)
	}
}

func TestEvictionCountsOnlyWhatWasStillToBeSent(t *testing.T) {
	r := newRig(t)
	r.join(Options{Limits: Limits{Exclude: []string{"diary"}}})
	nextSegment := func() { r.appendRaw(strings.Repeat(" ", 8<<20) + "\n") }
	r.stops(teamProject, "shipped")
	r.flush()
	nextSegment()
	r.stops(teamProject, "lost", "lost too")
	r.stops("diary", "personal")
	nextSegment()
	r.stops(teamProject, "kept")
	m, err := loadMembership(r.dir)
	must(t, err)
	for _, step := range []struct{ limit, evicted, backlog int64 }{{journal.MaxBytes, 0, 3}, {9 << 20, 0, 3}, {1 << 20, 2, 1}, {0, 2, 1}} {
		must(t, m.trim(r.dir, step.limit))
		if got := r.status(); got.Dropped.Total() != step.evicted || got.Backlog != step.backlog {
			t.Fatalf("at %d bytes: %+v with %d waiting, want %+v", step.limit, got.Dropped, got.Backlog, step)
		}
	}
	r.flush()
	r.expect("shipped", "kept")
	if r.last.Dropped != 2 {
		t.Errorf("reported %d drops, want 2", r.last.Dropped)
	}
}

func TestProgressThatCannotBeReadOrSavedLosesNothing(t *testing.T) {
	r := newRig(t)
	r.stops(teamProject, "before")
	r.join(Options{})
	r.stops(teamProject, "a")
	path := r.dir.Path(teamFolder, progressFile)
	must(t, os.Mkdir(path, 0o700))
	if got, err := Flush(t.Context(), r.dir); err == nil || got.Sent != 1 {
		t.Errorf("got %+v and %v, want the event sent and the fault reported", got, err)
	}
	must(t, os.Remove(path))
	appendFile(t, path, `{"cursor":`)
	r.flush()
	r.expect("a", "a")
}

func TestAPreviewIsWhatThenGoes(t *testing.T) {
	r := joinedRig(t)
	s := newSession(t, "s")
	r.stops(teamProject, "a")
	r.reply(s, "m1", 5)
	r.note(s)
	var out bytes.Buffer
	events, err := Preview(r.dir, &out)
	if err != nil || events != 2 || r.calls != 1 {
		t.Fatalf("%d events, %d calls, %v: want 2 events and no call since the join", events, r.calls, err)
	}
	r.flush()
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	want := strings.TrimSuffix(lines[0][1:], "}") + `,"events":[` + strings.Join(lines[1:], ",") + "]}\n"
	if !strings.HasSuffix(r.bodies[0], want) {
		t.Errorf("sent %s, previewed %s", r.bodies[0], &out)
	}
}
