//go:build client

package client

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Reply is one answer of the scripted model.
type Reply struct {
	Text  string
	Tool  string
	Input map[string]any
	// Status, if set, is the HTTP error that is given instead.
	Status int
}

// PlanFile stands, in a reply, for the file that plan mode has named.
const PlanFile = "{{plan file}}"

// Say is a reply that ends the turn.
func Say(text string) Reply { return Reply{Text: text} }

// Call is a reply that calls a tool.
func Call(tool string, input map[string]any) Reply { return Reply{Tool: tool, Input: input} }

// Bash is a reply that runs a command. The client really runs it.
func Bash(command string) Reply { return Call("Bash", map[string]any{"command": command}) }

// Request is what the client sent to the model.
type Request struct {
	// Tools says that the model was offered tools, as the agent is and an auditor or a judge is not.
	Tools bool
	// News is the text that followed the model's last reply.
	News string
}

// The tokens that the model reports for each request.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// Model is a scripted Messages API.
type Model struct {
	mu       sync.Mutex
	replies  []Reply
	asides   map[string][]Reply
	requests []Request
	planFile string
}

// Script queues the agent's next replies. Past their end it says that the script has ended.
func (m *Model) Script(replies ...Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies = append(m.replies, replies...)
}

// Aside queues replies for the requests that hold a text, wherever they come from: a subagent, an auditor, the judge of a goal.
func (m *Model) Aside(text string, replies ...Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asides[text] = append(m.asides[text], replies...)
}

// Requests returns the requests so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Saw returns the first news that held a text, or "".
func (m *Model) Saw(text string) string {
	for _, request := range m.Requests() {
		if strings.Contains(request.News, text) {
			return request.News
		}
	}
	return ""
}

// Unused returns how many of the agent's replies have not been asked for.
func (m *Model) Unused() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.replies)
}

type apiRequest struct {
	Model    string
	Stream   bool
	Tools    []json.RawMessage
	Messages []struct {
		Role    string
		Content any
	}
}

// textIn flattens a message's content, tool results included.
func textIn(content any) string {
	switch content := content.(type) {
	case string:
		return content + "\n"
	case map[string]any:
		return textIn(content["text"]) + textIn(content["content"])
	case []any:
		var text strings.Builder
		for _, block := range content {
			text.WriteString(textIn(block))
		}
		return text.String()
	}
	return ""
}

var planFilePattern = regexp.MustCompile(`/[^\s"']*/plans/[\w-]+\.md`)

// next records a request and picks its reply.
func (m *Model) next(request *apiRequest, fromHelper bool) (reply Reply, number int, planFile string) {
	var news, all string
	for _, message := range request.Messages {
		if all, news = all+textIn(message.Content), news+textIn(message.Content); message.Role == "assistant" {
			news = ""
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, Request{Tools: len(request.Tools) > 0, News: news})
	if found := planFilePattern.FindString(news); found != "" {
		m.planFile = found
	}
	switch reply = Say("The script has ended."); {
	case strings.Contains(strings.ToLower(news), "create a detailed summary of"):
		reply = Say("<summary>Some work was done.</summary>")
	case len(request.Tools) == 0 || fromHelper:
		for text, queue := range m.asides {
			if len(queue) > 0 && strings.Contains(all, text) {
				reply, m.asides[text] = queue[0], queue[1:]
				break
			}
		}
	case len(m.replies) > 0:
		reply, m.replies = m.replies[0], m.replies[1:]
	}
	return reply, len(m.requests), m.planFile
}

type object = map[string]any

// ServeHTTP implements [http.Handler].
func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request apiRequest
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	reply, number, planFile := m.next(&request, r.Header.Get("X-Claude-Code-Agent-Id") != "")
	w.Header().Set("Content-Type", "application/json")
	if reply.Status != 0 {
		w.Header().Set("X-Should-Retry", "false")
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, encode(object{"type": "error", "error": object{"type": "api_error", "message": "scripted failure"}}))
		return
	}
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text}, "end_turn"
	if reply.Tool != "" {
		block, reason = object{"type": "tool_use", "id": fmt.Sprintf("toolu_%024d", number), "name": reply.Tool, "input": object{}}, "tool_use"
		delta = object{"type": "input_json_delta", "partial_json": strings.ReplaceAll(encode(reply.Input), PlanFile, planFile)}
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
	message := object{"id": fmt.Sprintf("msg_%024d", number), "type": "message", "role": "assistant", "model": request.Model, "content": []any{}, "usage": usage}
	if !request.Stream {
		message["content"], message["stop_reason"] = []any{object{"type": "text", "text": reply.Text}}, "end_turn"
		_, _ = io.WriteString(w, encode(message))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": message},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}

func encode(value map[string]any) string {
	if value == nil {
		return "{}"
	}
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
