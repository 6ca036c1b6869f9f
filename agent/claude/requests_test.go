package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/event"
)

func requestsAfter(t *testing.T, path string, cursor *RequestCursor) []Request {
	t.Helper()
	var requests []Request
	next, err := ReadRequests(path, *cursor, func(r Request) { requests = append(requests, r) })
	if err != nil {
		t.Fatal(err)
	}
	// The cursor must work from storage.
	stored, err := json.Marshal(next)
	if *cursor = (RequestCursor{}); err != nil || json.Unmarshal(stored, cursor) != nil {
		t.Fatalf("the cursor %+v cannot be stored: %v", next, err)
	}
	return requests
}

func putTranscript(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func replyWithUsage(id, usage string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"model":"m","usage":{%s}}}`+"\n", id, usage)
}

func TestRequestFields(t *testing.T) {
	got := requestsAfter(t, "../../testdata/transcripts/blocked-then-recovered.jsonl", new(RequestCursor))[0]
	want := Request{
		MessageID: "msg_2c6b858ecc904f56a792c9b1", Session: "0d602e7a-f30f-495c-bc20-db770c909601",
		Model: "claude-opus-5-6", Dir: "/home/dev/app", Time: time.Date(2027, 1, 2, 17, 10, 39, 362e6, time.UTC),
		Request: event.Request{Tokens: event.Tokens{Input: 12, Output: 52, CacheRead: 2000, CacheWrite5m: 100, CacheWrite1h: 200}},
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhichLinesAreRequests(t *testing.T) {
	reply := replyWithUsage("a", `"output_tokens":7`)
	seven := []event.Request{{Tokens: event.Tokens{Output: 7}}}
	for name, c := range map[string]struct {
		text string
		want []event.Request
	}{
		"a growing count":       {replyWithUsage("a", `"output_tokens":1`) + reply + replyWithUsage("a", `"output_tokens":2`), seven},
		"type last, with space": {`{ "message" : { "usage" : { "output_tokens" : 7 }, "id" : "a" }, "type" : "assistant" }` + "\n", seven},
		"a BOM and CRLF":        {"\ufeff\r\n" + strings.ReplaceAll(reply, "\n", "\r\n"), seven},
		"after a broken line":   {reply[:50] + "\n" + reply, seven},
		"nulls and negatives":   {replyWithUsage("a", `"input_tokens":-4,"cache_read_input_tokens":null,"cache_creation":null,"output_tokens":7.0`), seven},
		"no message id":         {`{"type":"assistant","uuid":"u","message":{"usage":{"output_tokens":7}}}` + "\n", seven},
		"no cache split":        {replyWithUsage("a", `"cache_creation_input_tokens":9`), []event.Request{{Tokens: event.Tokens{CacheWrite5m: 9}}}},
		"fast, in the US":       {replyWithUsage("a", `"speed":"fast","inference_geo":"us"`), []event.Request{{Fast: true, US: true}}},
		"a torn last line":      {strings.TrimSpace(reply), nil},
		"an API error":          {strings.Replace(reply, `"m"`, `"<synthetic>"`, 1), nil},
		"a nested copy":         {`{"data":` + strings.TrimSpace(reply) + `,"type":"progress"}` + "\n", nil},
		"a bookkeeping copy":    {`{"message":{"id":"a","role":"assistant","usage":{"output_tokens":7}},"type":"api-request-blob"}` + "\n", nil},
		"a quoted copy":         {fmt.Sprintf(`{"message":{"content":%q},"type":"user"}`+"\n", reply), nil},
	} {
		var got []event.Request
		for _, r := range requestsAfter(t, putTranscript(t, filepath.Join(t.TempDir(), "s.jsonl"), c.text), new(RequestCursor)) {
			got = append(got, r.Request)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %q gave %+v, want %+v", name, c.text, got, c.want)
		}
	}
}

func TestRequestCursorGoesOnOrStartsAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	a, b, c := replyWithUsage("a", ""), replyWithUsage("b", ""), replyWithUsage("c", "")
	var cursor RequestCursor
	for _, step := range []struct{ name, text, want string }{
		{"torn", a + b[:20], "a"},
		{"grown", a + b, "b"},
		{"unchanged", a + b, ""},
		{"replaced", c + a + b, "cab"},
		{"shrunk", b, "b"},
	} {
		var got string
		for _, r := range requestsAfter(t, putTranscript(t, path, step.text), &cursor) {
			got += r.MessageID
		}
		if got != step.want {
			t.Errorf("%s: got %q, want %q", step.name, got, step.want)
		}
	}
}

func TestABlockCostsTheRestOfItsTurn(t *testing.T) {
	s := claudetest.New(t, t.TempDir(), "/app")
	var cursor RequestCursor
	for i, step := range []struct {
		write func()
		want  string
	}{
		{func() { s.Prompt("Stop hook feedback:\nstopgate[unproven-claim]: pasted by a person") }, ""},
		{func() { s.Bash("cat log", "Stop hook feedback:\nstopgate[unproven-claim]: in a log", 0) }, ""},
		{func() { s.Feedback("another hook's reason, stopgate[private text]") }, ""},
		{func() { s.Feedback("stopgate[plan-drift]: one\nstopgate[unproven-claim]: two") }, "plan-drift"},
		{func() { s.Bash("go test ./...", "ok", 0) }, "plan-drift"},
		{func() { s.Append([]byte(`{"type":"user","isCompactSummary":true,"message":{"content":"So far"}}`)) }, "plan-drift"},
		{func() { s.Prompt("Next.") }, ""},
		{func() { s.Feedback("stopgate[unproven-claim]: again") }, "unproven-claim"},
		{func() {
			s.Append([]byte(`{"type":"user","message":{"content":[{"type":"text","text":"An older client"}]}}`))
		}, ""},
	} {
		step.write()
		requestsAfter(t, s.Path, &cursor)
		s.Say("Done.")
		if got := requestsAfter(t, s.Path, &cursor)[0].BlockedBy; got != step.want {
			t.Errorf("step %d: blocked by %q, want %q", i, got, step.want)
		}
	}
}

func TestTranscriptsFindsEachFileOnce(t *testing.T) {
	config := t.TempDir()
	project := filepath.Join(config, "projects", "-app")
	main := putTranscript(t, filepath.Join(project, "s.jsonl"), "")
	nested := putTranscript(t, filepath.Join(project, "s", "subagents", "workflows", "w", "agent-a.jsonl"), "")
	putTranscript(t, filepath.Join(project, "s", "subagents", "agent-a.meta.json"), "")
	putTranscript(t, filepath.Join(config, "history.jsonl"), "")
	for _, dir := range []string{config, filepath.Dir(project), project, main} {
		got, err := Transcripts(dir)
		if slices.Sort(got); err != nil || !slices.Equal(got, []string{main, nested}) {
			t.Errorf("%s: got %v (%v), want the session and its subagent", dir, got, err)
		}
	}
	if err := os.Symlink(project, filepath.Join(project, "loop")); err != nil {
		t.Fatal(err)
	}
	if got, err := Transcripts(config); err != nil || len(got) > 4 {
		t.Errorf("a loop of links gave %d files (%v)", len(got), err)
	}
}
