package shipper

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
)

func subagentPath(s Session, names ...string) string {
	return filepath.Join(append([]string{strings.TrimSuffix(s.Transcript, ".jsonl"), "subagents"}, names...)...)
}

func TestARequestIsJournalledAgainOnlyWhenItGrows(t *testing.T) {
	r := joinedRig(t)
	s, fork := newSession(t, "s"), newSession(t, "fork")
	r.reply(s, "m1", 1)
	r.note(s)
	r.flush()
	r.reply(s, "m1", 1)
	r.flush()
	r.expect("s:1")
	r.reply(s, "m1", 40)
	appendFile(t, subagentPath(s, "workflow", "deep", "agent-a.jsonl"), replyLine("m2", 7, s.Dir, time.Now()))
	r.flush()
	r.reply(fork, "m1", 40)
	r.reply(fork, "m3", 9)
	r.note(fork)
	r.flush()
	r.expect("s:1", "s:40", "s:7", "fork:9")

	got := r.stored[1]
	if got.ID != event.HashID("m1") || got.Model != "claude-opus-5-6" || got.Project != teamProject || got.Request.Input != 3 {
		t.Errorf("got %+v", got)
	}
	if sent := strings.Join(r.bodies, ""); strings.Contains(sent, "canary") || strings.Contains(sent, s.Dir) {
		t.Errorf("private text was sent: %s", sent)
	}
}

func TestLostCachesCostNoRequest(t *testing.T) {
	r := joinedRig(t)
	s := newSession(t, "s")
	r.reply(s, "m1", 1)
	r.note(s)
	r.flush()
	appendFile(t, r.dir.Path(countedFile), "torn")
	must(t, os.WriteFile(trackedPath(r.dir, s.Transcript), []byte("{"), 0o600))
	r.reply(s, "m2", 2)
	r.flush()
	must(t, os.RemoveAll(r.dir.Path(trackedFolder)))
	r.flush()
	r.expect("s:1", "s:2")
}

func TestTheCountedFileIsCapped(t *testing.T) {
	r := joinedRig(t)
	must(t, os.WriteFile(r.dir.Path(countedFile), make([]byte, maxCountedBytes), 0o600))
	s := newSession(t, "s")
	r.note(s)
	for range 2 {
		r.reply(s, "m1", 1)
		r.flush()
	}
	r.expect("s:1")
	if info, err := os.Stat(r.dir.Path(countedFile)); err != nil || info.Size() > maxCountedBytes {
		t.Errorf("got %v, %v, want at most %d bytes", info, err, maxCountedBytes)
	}
}

func TestRequestsThatCannotBeJournalledAreReadAgain(t *testing.T) {
	r := joinedRig(t)
	s := newSession(t, "s")
	r.reply(s, "m1", 1)
	r.note(s)
	blocked := r.dir.Path("journal", "1.jsonl")
	must(t, os.MkdirAll(blocked, 0o700))
	if _, err := Flush(t.Context(), r.dir); err == nil {
		t.Error("the flush reported success")
	}
	must(t, os.Remove(blocked))
	r.flush()
	r.expect("s:1")
}

func TestHistoryIsSentOnlyByABackfillAndWithinTheLimits(t *testing.T) {
	r := joinedRig(t)
	history, yesterday := t.TempDir(), time.Now().AddDate(0, 0, -1)
	s := newSession(t, "s")
	s.Transcript = filepath.Join(history, "a", "s.jsonl")
	diary := repository(t, t.TempDir(), "github.com/me/diary")
	appendFile(t, s.Transcript, replyLine("old", 1, s.Dir, yesterday))
	r.reply(s, "new", 2)
	expired := Session{Transcript: filepath.Join(history, "b", "expired.jsonl")}
	appendFile(t, subagentPath(expired, "agent-a.jsonl"), replyLine("helper", 3, s.Dir, yesterday))
	appendFile(t, filepath.Join(history, "c", "x.jsonl"), replyLine("personal", 4, diary, yesterday))
	appendFile(t, filepath.Join(history, "d", "x.jsonl"), replyLine("deleted clone", 5, filepath.Join(history, "gone"), yesterday))
	r.note(s)
	r.flush()
	r.expect("s:2")

	r.with(func() { r.stored = nil })
	r.join(Options{History: history, Limits: Limits{Exclude: []string{"github.com/me"}}})
	r.flush()
	got := map[string]bool{}
	for _, name := range r.arrivals() {
		got[name] = true
	}
	if len(got) != 3 || !got["s:1"] || !got["s:2"] || !got["recorded:3"] {
		t.Errorf("the server got %v, want s:1, s:2 and recorded:3", got)
	}
}

func TestASessionThatMovesIntoAPersonalRepositoryReportsNothingOfIt(t *testing.T) {
	r := newRig(t)
	r.join(Options{Limits: Limits{Only: []string{"github.com/acme"}}})
	s, personal := newSession(t, "s"), newSession(t, "personal")
	personal.Project, personal.Dir = "github.com/me/diary", repository(t, t.TempDir(), "github.com/me/diary")
	for i, dir := range []string{
		filepath.Join(s.Dir, "src"),
		repository(t, filepath.Join(s.Dir, "submodule"), "github.com/other/lib"),
		t.TempDir(),
		repository(t, t.TempDir(), "github.com/acme/lab"),
		personal.Dir,
		repository(t, t.TempDir(), ""),
	} {
		appendFile(t, s.Transcript, replyLine(dir, i, dir, time.Now()))
	}
	appendFile(t, personal.Transcript, replyLine("visit", 9, s.Dir, time.Now()))
	r.note(s)
	r.note(personal)
	r.flush()
	r.expect("s:0", "s:1", "s:2", "s:3")
	for _, e := range r.stored {
		if e.Project != teamProject {
			t.Errorf("%+v names another project", e)
		}
	}
}

func TestSessionsAreForgottenWithTheirTranscripts(t *testing.T) {
	r := joinedRig(t)
	kept, expired, young := newSession(t, "kept"), newSession(t, "expired"), newSession(t, "young")
	r.reply(kept, "m1", 1)
	c := counter{dir: r.dir}
	must(t, c.count([]Session{kept, expired, young}))
	longAgo := time.Now().Add(-transcriptWait - time.Hour)
	for _, s := range []Session{kept, expired} {
		must(t, os.Chtimes(trackedPath(r.dir, s.Transcript), longAgo, longAgo))
	}
	sessions, err := trackedSessions(r.dir)
	if _, statErr := os.Stat(trackedPath(r.dir, expired.Transcript)); err != nil || len(sessions) != 2 || statErr == nil {
		t.Errorf("got %+v, %v, want only the expired one gone", sessions, err)
	}
}
