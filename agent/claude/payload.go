package claude

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-faster/jx"

	"stopgate/agent/evidence"
)

// MaxPayloadBytes bounds a hook's input. A payload repeats whole files, so real ones reach a few megabytes.
const MaxPayloadBytes = 32 << 20

// ProjectVariable names, for a hook, the folder in which the client was started.
const ProjectVariable = "CLAUDE_PROJECT_DIR"

// ErrUnknownEvent says that a payload is sound but names an event that this version does not know.
var ErrUnknownEvent = errors.New("unknown hook event")

// ReadPayload reads a hook's input. With an error it still returns what it could make out.
func ReadPayload(stdin io.Reader) (evidence.Trigger, error) {
	data, err := readAll(stdin)
	if err != nil {
		return evidence.Trigger{}, fmt.Errorf("read the payload: %w", err)
	}
	_, text := trimLine(bytes.TrimSpace(data))
	var p payload
	err = jx.DecodeBytes(text).ObjBytes(p.field)
	switch {
	case len(text) == 0:
		return p.Trigger, errors.New("the payload is empty")
	case len(data) > MaxPayloadBytes:
		return p.Trigger, fmt.Errorf("the payload is larger than %d MiB", MaxPayloadBytes>>20)
	case err != nil:
		// The decoder's own message would quote the payload.
		return p.Trigger, errors.New("the payload is not a complete JSON object")
	case p.Event == "" || p.Session == "":
		return p.Trigger, errors.New("the payload lacks hook_event_name or session_id")
	case !knownEvent(p.Event):
		return p.Trigger, fmt.Errorf("%w %.40q", ErrUnknownEvent, p.Event)
	}
	p.Planning = p.mode == "plan"
	p.Attended = attended()
	p.Notification = p.Event == evidence.UserPromptSubmit && strings.HasPrefix(strings.TrimSpace(p.Text), notificationTag)
	if p.tool != "" {
		p.Entry = &evidence.Entry{Kind: toolKind(p.tool), Helper: p.Helper != "", Answered: p.Event == evidence.PostToolUse, Body: &p}
	}
	return p.Trigger, nil
}

// readAll reads up to one byte past the limit. Its buffer grows in few, long
// steps, because only the memory that is touched costs time, and each copy touches more.
func readAll(r io.Reader) ([]byte, error) {
	var data []byte
	for _, size := range [...]int{8 << 10, 1280 << 10, 4 << 20, MaxPayloadBytes + 1} {
		grown := make([]byte, size)
		have := copy(grown, data)
		n, err := io.ReadFull(r, grown[have:])
		if data = grown[:have+n]; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// attended reports whether a person is at the screen. Older clients tell only how they were started.
func attended() bool {
	if value := os.Getenv("CLAUDE_CODE_SESSION_ATTENDED"); value != "" {
		return value == "1"
	}
	return !strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk")
}

func knownEvent(event evidence.Event) bool {
	switch event {
	case evidence.SessionStart, evidence.SessionEnd, evidence.UserPromptSubmit, evidence.PreToolUse, evidence.PostToolUse,
		evidence.Stop, evidence.StopFailure, evidence.Interrupted, evidence.SubagentStart, evidence.SubagentStop, evidence.ConfigChange,
		"PostToolUseFailure", "PostToolBatch", "PreCompact", "PostCompact", "TaskCreated", "TaskCompleted", "PermissionRequest",
		"PermissionDenied", "Notification", "UserPromptExpansion", "CwdChanged", "InstructionsLoaded", "Setup":
		return true
	}
	return false
}

// payload is a trigger being read, and the [evidence.Body] of its tool call.
type payload struct {
	evidence.Trigger
	mode, tool string
	// input and response are encoded.
	input, response []byte
}

func (p *payload) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "hook_event_name":
		return readString(d, (*string)(&p.Event))
	case "session_id":
		return readString(d, &p.Session)
	case "transcript_path":
		return readString(d, &p.Transcript)
	case "prompt_id":
		return readString(d, &p.Turn)
	case "cwd":
		return readString(d, &p.Dir)
	case "model":
		return readString(d, &p.Model)
	case "permission_mode":
		return readString(d, &p.mode)
	case "source", "reason", "error":
		return readString(d, &p.Source)
	case "prompt", "last_assistant_message":
		return readString(d, &p.Text)
	case "file_path":
		return readString(d, &p.File)
	case "agent_id":
		return readString(d, &p.Helper)
	case "agent_type":
		return readString(d, &p.HelperKind)
	case "tool_name":
		return readString(d, &p.tool)
	case "tool_use_id":
		return readString(d, &p.CallID)
	case "tool_input":
		return readRaw(d, &p.input)
	case "tool_response":
		return readRaw(d, &p.response)
	case "background_tasks", "session_crons":
		return readList(d, &p.Tasks, readTask)
	}
	return d.Skip()
}

func readTask(d *jx.Decoder, task *evidence.Task) error {
	task.Kind = "schedule"
	return readStrings(d, []string{"id", "type", "description", "prompt"}, &task.ID, &task.Kind, &task.Description, &task.Description)
}

// Call implements [evidence.Body].
func (p *payload) Call() *evidence.Call {
	return readCall(p.CallID, p.tool, evidence.Resolve("", p.Dir), p.input)
}

// Result implements [evidence.Body].
func (p *payload) Result() *evidence.Result {
	result, _ := readResult(toolKind(p.tool), plainText(p.response), p.response, false)
	return result
}
