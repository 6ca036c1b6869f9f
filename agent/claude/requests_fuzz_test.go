package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"testing"
	"unicode/utf8"

	"stopgate/agent/event"
)

// FuzzRequestLine holds the decoder to encoding/json. Each input is encoded
// again first, which sorts its keys and drops repeated ones.
func FuzzRequestLine(f *testing.F) {
	recorded, err := os.ReadFile("../../testdata/transcripts/blocked-then-recovered.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	for line := range bytes.Lines(recorded) {
		f.Add(line)
	}
	f.Add([]byte(replyWithUsage("\"é\n", `"speed":"fast","inference_geo":"us","input_tokens":1e12,"cache_creation_input_tokens":5`)))
	f.Fuzz(func(t *testing.T, raw []byte) {
		var line requestLine
		line.decode(raw, "") // whatever it is, it must not panic
		var fields map[string]any
		if !utf8.Valid(raw) || json.Unmarshal(raw, &fields) != nil {
			return
		}
		encoded, err := json.Marshal(fields)
		if err != nil {
			t.Fatal(err)
		}
		var got Request
		if line.decode(encoded, "") == requestLineReply {
			got = Request{
				MessageID: string(line.id()), Session: string(line.session), Model: string(line.model), Dir: string(line.dir),
				Request: event.Request{Tokens: line.tokens(), Fast: line.fast, US: line.us},
			}
		}
		if want := requestIn(fields); got != want {
			t.Errorf("%s\ngot  %+v\nwant %+v", encoded, got, want)
		}
		if got.MessageID != "" && (line.decode(encoded, got.MessageID) != requestLineReply || line.tokens() != got.Tokens) {
			t.Errorf("%s\nas a later line of its request, got %+v, want %+v", encoded, line.tokens(), got.Tokens)
		}
	})
}

// requestIn is the plain reading of a decoded line, and the zero value if that is no reply.
func requestIn(line map[string]any) Request {
	object := func(v any) map[string]any { m, _ := v.(map[string]any); return m }
	text := func(v any) string { s, _ := v.(string); return s }
	count := func(v any) int64 { n, _ := v.(float64); return int64(min(max(n, 0), maxRequestTokens)) }

	message := object(line["message"])
	usage := object(message["usage"])
	id := cmp.Or(text(message["id"]), text(line["requestId"]), text(line["uuid"]))
	_, attachment := line["attachment"]
	_, result := line["toolUseResult"]
	blocks, _ := message["content"].([]any)
	for _, block := range blocks {
		result = result || text(object(block)["type"]) == "tool_result"
	}
	if text(line["type"]) != "assistant" || usage == nil || id == "" || text(message["model"]) == "<synthetic>" || attachment || result {
		return Request{}
	}
	split := object(usage["cache_creation"])
	hour := count(split["ephemeral_1h_input_tokens"])
	return Request{
		MessageID: id, Session: text(line["sessionId"]), Model: text(message["model"]), Dir: text(line["cwd"]),
		Request: event.Request{
			Tokens: event.Tokens{
				Input: count(usage["input_tokens"]), Output: count(usage["output_tokens"]), CacheRead: count(usage["cache_read_input_tokens"]),
				CacheWrite5m: max(count(split["ephemeral_5m_input_tokens"]), count(usage["cache_creation_input_tokens"])-hour), CacheWrite1h: hour,
			},
			Fast: text(usage["speed"]) == "fast", US: text(usage["inference_geo"]) == "us",
		},
	}
}
