package shipper

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
)

const (
	testToken   = "secret-token"
	teamProject = "github.com/acme/app"
)

// TestMain lets the test binary stand in for the agent that [Wake] starts.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "ship" {
		m.Run()
		return
	}
	// Each start leaves its process id and environment.
	_ = os.WriteFile(fmt.Sprint("started-", os.Getpid()), []byte(strings.Join(os.Environ(), "\n")), home.FileMode)
	if Run(context.Background(), home.Dir(os.Args[3])) != nil {
		os.Exit(1)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// team is the server's side of the protocol, with a way to misbehave.
type team struct {
	*httptest.Server
	sync.Mutex
	user   string
	policy policy.Team
	// answer, if it is set and returns true, has answered a batch in the server's place.
	answer func(http.ResponseWriter, event.Batch) bool

	calls  int
	bodies []string
	stored []event.Event
	last   event.Machine
}

func (s *team) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	s.calls++
	if r.Header.Get("Authorization") != "Bearer "+testToken {
		problem(w, http.StatusUnauthorized, "unknown token: "+r.Header.Get("Authorization"))
		return
	}
	if r.URL.Path == event.HelloPath {
		encoded, _ := json.Marshal(s.policy)
		_ = json.NewEncoder(w).Encode(event.Hello{Service: event.Service, User: s.user, Policy: encoded})
		return
	}
	var body []byte
	var batch event.Batch
	if zip, err := gzip.NewReader(r.Body); err == nil {
		body, _ = io.ReadAll(zip)
	}
	if err := json.Unmarshal(body, &batch); err != nil || r.URL.Path != event.EventsPath {
		http.Error(w, "not a batch", http.StatusTeapot)
		return
	}
	s.bodies, s.last = append(s.bodies, string(body)), batch.Machine
	if s.answer == nil || !s.answer(w, batch) {
		s.store(batch)
		_ = json.NewEncoder(w).Encode(event.Ack{Service: event.Service, Batch: batch.ID, Accepted: len(batch.Events), Policy: s.policy.Version})
	}
}

func (s *team) store(batch event.Batch) {
	for _, raw := range batch.Events {
		var e event.Event
		_ = json.Unmarshal(raw, &e)
		s.stored = append(s.stored, e)
	}
}

func problem(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(event.Problem{Service: event.Service, Code: "test", Message: message})
}

// rig is a machine and a server.
type rig struct {
	*team
	t   *testing.T
	dir home.Dir
}

func newRig(t *testing.T) *rig {
	s := &team{user: "dev@example.com"}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return &rig{s, t, home.Dir(filepath.Join(t.TempDir(), "state"))}
}

func joinedRig(t *testing.T) *rig {
	r := newRig(t)
	r.join(Options{})
	return r
}

func (r *rig) join(options Options) Joined {
	r.t.Helper()
	options.Server = Server{URL: r.URL, Token: testToken}
	joined, err := Join(r.t.Context(), r.dir, options)
	must(r.t, err)
	return joined
}

// with runs a change to the server, or a look at it, between its calls.
func (r *rig) with(change func()) {
	r.Lock()
	defer r.Unlock()
	change()
}

func (r *rig) answerWith(answer func(http.ResponseWriter, event.Batch) bool) {
	r.with(func() { r.answer = answer })
}

// stops journals a stop in the project for each session, as a hook would.
func (r *rig) stops(project string, sessions ...string) {
	r.t.Helper()
	enrolment, err := Current(r.dir)
	must(r.t, err)
	var records []journal.Record
	for _, session := range sessions {
		records = append(records, journal.Record{
			Event: event.Event{Type: event.TypeStop, Session: session, Project: project}, Enrolment: enrolment.ID,
		})
	}
	must(r.t, journal.Append(r.dir, records...))
}

// appendRaw writes to the journal what this version's hook would not.
func (r *rig) appendRaw(text string) {
	r.t.Helper()
	segments, _ := filepath.Glob(r.dir.Path("journal", "*.jsonl"))
	appendFile(r.t, segments[len(segments)-1], text)
}

func appendFile(t *testing.T, path, text string) {
	t.Helper()
	file, err := home.Open(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	must(t, err)
	_, err = file.WriteString(text)
	must(t, errors.Join(err, file.Close()))
}

func (r *rig) flush() Flushed {
	r.t.Helper()
	result, err := Flush(r.t.Context(), r.dir)
	must(r.t, err)
	return result
}

func (r *rig) status() *Status {
	r.t.Helper()
	status, err := ReadStatus(r.dir)
	must(r.t, err)
	return status
}

// arrivals names each stored event, copies included: a stop by its session, a request as session:output.
func (r *rig) arrivals() (names []string) {
	r.with(func() {
		for _, e := range r.stored {
			if e.Request != nil {
				e.Session += fmt.Sprint(":", e.Request.Output)
			}
			names = append(names, e.Session)
		}
	})
	return names
}

func (r *rig) expect(want ...string) {
	r.t.Helper()
	if got := r.arrivals(); !slices.Equal(got, want) {
		r.t.Fatalf("the server got %q, want %q", got, want)
	}
}

func numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("s", i)
	}
	return names
}

// repository makes a clone with the remote.
func repository(t *testing.T, dir, remote string) string {
	appendFile(t, filepath.Join(dir, ".git", "config"), "[remote \"origin\"]\nurl = https://"+remote+".git\n")
	return dir
}

func newSession(t *testing.T, id string) Session {
	dir := t.TempDir()
	return Session{ID: id, Transcript: filepath.Join(dir, id+".jsonl"), Project: teamProject, Dir: repository(t, filepath.Join(dir, "app"), teamProject)}
}

// replyLine is a transcript's line for one request.
func replyLine(id string, output int, dir string, at time.Time) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":"recorded","cwd":%q,"timestamp":%q,"gitBranch":"canary","message":{"id":%q,`+
		`"model":"us.anthropic.claude-opus-5-6-v1:0","content":[{"type":"text","text":"canary"}],"usage":{"input_tokens":3,"output_tokens":%d}}}`+"\n",
		dir, at.Format(time.RFC3339Nano), id, output)
}

func (r *rig) reply(s Session, id string, output int) {
	r.t.Helper()
	appendFile(r.t, s.Transcript, replyLine(id, output, s.Dir, time.Now()))
}

// note is [Wake] without the process.
func (r *rig) note(s Session) {
	r.t.Helper()
	must(r.t, writeNote(r.dir, s))
}
