package claudetest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Result is a tool's answer.
type Result struct {
	// Text is what the model sees.
	Text    string
	IsError bool
	// Detail is the line's toolUseResult, which a subagent's lines never have.
	Detail any
}

// Call writes a reply that calls a tool, and returns the call's id for [Session.Answer].
func (s *Session) Call(tool string, input Fields) (id string) {
	s.t.Helper()
	id = "toolu_" + newID()
	s.request("tool_use",
		object("type", "thinking", "thinking", "The next step needs "+tool+".", "signature", newID()),
		object("type", "tool_use", "id", id, "name", tool, "input", input))
	s.Append(object("type", "call-started", "sessionId", s.ID, "toolUseId", id, "name", tool, "input", input))
	return id
}

// Answer writes the result of a call.
func (s *Session) Answer(id string, result Result) {
	s.t.Helper()
	more := Fields{}
	if s.agent == "" && result.Detail != nil {
		more["toolUseResult"] = result.Detail
	}
	s.user([]any{object("tool_use_id", id, "type", "tool_result", "content", result.Text, "is_error", result.IsError)}, more)
}

// Bash writes a command with its output and exit status. Nothing is run.
func (s *Session) Bash(command, output string, exit int) {
	s.t.Helper()
	result := Result{Text: output, Detail: Fields{"stdout": output, "stderr": "", "interrupted": false, "isImage": false}}
	if exit != 0 {
		text := fmt.Sprintf("Exit code %d\n%s", exit, output)
		result = Result{Text: text, IsError: true, Detail: "Error: " + text}
	}
	s.Answer(s.Call("Bash", Fields{"command": command}), result)
}

// Read writes the reading of a file. Here and below, a relative path is under Dir and no file is touched.
func (s *Session) Read(path, content string) {
	s.t.Helper()
	path = s.absolute(path)
	s.Answer(s.Call("Read", Fields{"file_path": path}), Result{
		Text:   content,
		Detail: Fields{"type": "text", "file": Fields{"filePath": path, "content": content}},
	})
}

// Edit writes a successful edit.
func (s *Session) Edit(path, before, after string) {
	s.t.Helper()
	path = s.absolute(path)
	s.Answer(s.Call("Edit", Fields{"file_path": path, "old_string": before, "new_string": after, "replace_all": false}), Result{
		Text:   "The file " + path + " has been updated successfully.",
		Detail: Fields{"filePath": path, "oldString": before, "newString": after, "originalFile": before, "structuredPatch": []any{}},
	})
}

// Write writes the creation of a file.
func (s *Session) Write(path, content string) {
	s.t.Helper()
	path = s.absolute(path)
	s.Answer(s.Call("Write", Fields{"file_path": path, "content": content}), Result{
		Text:   "File created successfully at: " + path,
		Detail: Fields{"type": "create", "filePath": path, "content": content, "originalFile": nil},
	})
}

// Subagent writes a foreground subagent, which does its work in a transcript of its own and reports its last reply.
func (s *Session) Subagent(prompt string, work func(sub *Session)) {
	s.t.Helper()
	call := s.Call("Agent", Fields{"description": "Delegated work", "prompt": prompt, "subagent_type": "general-purpose"})
	folder := filepath.Dir(s.Path)
	if s.agent == "" {
		folder = filepath.Join(folder, s.ID, "subagents")
	}
	sub := *s
	sub.agent, sub.parent = "a"+newID()[:16], nil
	sub.Path = filepath.Join(folder, "agent-"+sub.agent+".jsonl")
	sub.user(prompt, nil)
	meta := object("agentType", "general-purpose", "toolUseId", call)
	s.must(os.WriteFile(strings.TrimSuffix(sub.Path, ".jsonl")+".meta.json", meta, 0o600))
	work(&sub)
	s.Clock = sub.Clock
	s.Answer(call, Result{Text: sub.reply, Detail: Fields{"status": "completed", "agentId": sub.agent}})
}

func (s *Session) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}
