// Package claudetest writes transcripts and hook payloads as Claude Code does, for tests and benchmarks.
package claudetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"stopgate/agent/event"
)

// Failer is the part of testing.TB that a Session needs, so that a program can use one too.
type Failer interface {
	Helper()
	Fatal(args ...any)
}

// Fields is a JSON object.
type Fields = map[string]any

// Total is the known sum of some requests, in the shape that stopgate reports it.
type Total struct {
	Requests int64 `json:"requests"`
	event.Tokens
}

// Session appends to one transcript. Each call is on disk when it returns, and fails the test if it cannot be.
type Session struct {
	ID string
	// Path is the transcript, which exists from its first line on.
	Path string
	// Dir and Model are written on the lines that follow.
	Dir, Model string
	// Clock is the time of the last line, and moves a second with each. While it is zero, lines carry the real time.
	Clock time.Time

	t               Failer
	total           *Total
	agent           string
	parent          any
	promptID, reply string
	sentBack        bool
}

// New starts a session in the working directory dir, with its transcript under the client's configuration directory.
func New(t Failer, configDir, dir string) *Session {
	id := newUUID()
	folder := strings.NewReplacer("/", "-", `\`, "-", ":", "-", ".", "-").Replace(dir)
	return &Session{
		ID: id, Path: filepath.Join(configDir, "projects", folder, id+".jsonl"),
		Dir: dir, Model: "claude-opus-4-6", t: t, total: new(Total),
	}
}

// Total returns what the session and its subagents have used, without what a fork copied.
func (s *Session) Total() Total { return *s.total }

// Prompt starts a turn with a typed prompt.
func (s *Session) Prompt(text string) {
	s.t.Helper()
	s.promptID, s.sentBack = newUUID(), false
	s.user(text, Fields{"origin": Fields{"kind": "human"}, "promptSource": "typed", "turnOrigin": "human"})
	s.Append(object("type", "last-prompt", "lastPrompt", text, "sessionId", s.ID))
}

// Say ends the model's work with a reply.
func (s *Session) Say(text string) {
	s.t.Helper()
	s.reply = text
	s.request("end_turn", object("type", "text", "text", text))
}

// Feedback sends the agent back, as the client does when a Stop hook blocks with this reason.
func (s *Session) Feedback(reason string) {
	s.t.Helper()
	s.sentBack = true
	s.user("Stop hook feedback:\n"+reason, Fields{"isMeta": true, "hookFeedback": Fields{"event": "Stop"}})
}

// Fork returns a new session that starts with a copy of this one's history.
func (s *Session) Fork() *Session {
	s.t.Helper()
	history, err := os.ReadFile(s.Path)
	s.must(err)
	fork := *s
	fork.ID, fork.total = newUUID(), new(Total)
	fork.Path = filepath.Join(filepath.Dir(s.Path), fork.ID+".jsonl")
	fork.Append(bytes.TrimSpace(bytes.ReplaceAll(history, []byte(s.ID), []byte(fork.ID))))
	return &fork
}

// Payload returns a hook's input for an event: the common fields, then the given ones.
func (s *Session) Payload(hookEvent string, fields Fields) string {
	s.t.Helper()
	all := Fields{
		"hook_event_name": hookEvent, "session_id": s.ID, "transcript_path": s.Path, "cwd": s.Dir,
		"permission_mode": "default", "model": s.Model,
	}
	if s.promptID != "" {
		all["prompt_id"] = s.promptID
	}
	maps.Copy(all, fields)
	return string(encode(all))
}

// StopPayload returns the Stop hook's input after the last [Session.Say].
func (s *Session) StopPayload() string {
	s.t.Helper()
	return s.Payload("Stop", Fields{
		"last_assistant_message": s.reply, "stop_hook_active": s.sentBack,
		"background_tasks": []any{}, "session_crons": []any{},
	})
}

// Append adds a line as it is.
func (s *Session) Append(line []byte) {
	s.t.Helper()
	s.must(os.MkdirAll(filepath.Dir(s.Path), 0o700))
	file, err := os.OpenFile(s.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	s.must(err)
	_, err = fmt.Fprintf(file, "%s\n", line)
	s.must(err)
	s.must(file.Close())
}

// request writes one reply, a line to a block, each with the whole usage.
func (s *Session) request(stopReason string, blocks ...json.RawMessage) {
	s.t.Helper()
	n := s.total.Requests % 100
	tokens := event.Tokens{Input: 3 + n, Output: 50 + n, CacheRead: 2000 + 300*n, CacheWrite5m: 100, CacheWrite1h: 200}
	*s.total = Total{s.total.Requests + 1, s.total.Add(tokens)}
	usage := object(
		"input_tokens", tokens.Input, "cache_creation_input_tokens", tokens.CacheWrite5m+tokens.CacheWrite1h,
		"cache_read_input_tokens", tokens.CacheRead, "output_tokens", tokens.Output, "service_tier", "standard",
		"cache_creation", object("ephemeral_1h_input_tokens", tokens.CacheWrite1h, "ephemeral_5m_input_tokens", tokens.CacheWrite5m),
		"inference_geo", "", "speed", "standard")
	id := newID()
	for i, block := range blocks {
		message := object("id", "msg_"+id, "type", "message", "role", "assistant", "model", s.Model,
			"content", []any{block}, "stop_reason", stopReason, "usage", usage)
		s.line(nil, "message", message, "apiBlockIndex", i, "requestId", "req_"+id, "type", "assistant")
	}
}

func (s *Session) user(content any, more Fields) {
	s.t.Helper()
	s.line(more, "promptId", s.promptID, "type", "user", "message", object("role", "user", "content", content))
}

// line writes a conversation line in the client's order: its place in the chain, the pairs, then the rest.
func (s *Session) line(more Fields, pairs ...any) {
	s.t.Helper()
	now := time.Now()
	if !s.Clock.IsZero() {
		s.Clock = s.Clock.Add(time.Second)
		now = s.Clock
	}
	all, id := []any{"parentUuid", s.parent, "isSidechain", s.agent != ""}, newUUID()
	if s.agent != "" {
		all = append(all, "agentId", s.agent)
	}
	all = append(append(all, pairs...), "uuid", id, "timestamp", now.UTC().Format("2006-01-02T15:04:05.000Z"))
	for key, value := range more {
		all = append(all, key, value)
	}
	s.Append(object(append(all, "userType", "external", "entrypoint", "cli", "cwd", s.Dir,
		"sessionId", s.ID, "version", "2.1.358", "gitBranch", "main")...))
	s.parent = id
}

func (s *Session) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// object encodes alternating keys and values in the order given.
func object(pairs ...any) json.RawMessage {
	members := make([][]byte, 0, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		members = append(members, fmt.Appendf(nil, "%s:%s", encode(pairs[i]), encode(pairs[i+1])))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
}

// encode leaves <, > and & alone, as the client does. It panics on a value that JSON cannot hold.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}

func newID() string {
	return fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()) //nolint:gosec // Ids are unique, not secret.
}

func newUUID() string {
	id := newID()
	return strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-")
}
