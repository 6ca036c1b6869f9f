// Package evidence turns a session's history into an ordered list of edits,
// checks and lookups. It knows no client: a client's package supplies the history.
//
// Everything is read newest first and decoded on demand, because a verdict
// rarely depends on more than what followed the last edit.
package evidence

import (
	"iter"
	"time"

	"stopgate/agent/check"
)

// History is a session's live branch, subagents' work included.
type History interface {
	// Entries yields everything, newest first.
	Entries() iter.Seq[*Entry]
	// Landmarks yields, newest first, the few entries that may bring a plan into
	// the session: prompts that mention a plan or a Markdown file, writes of
	// Markdown files, commands that name a plan's file, and plan mode's entries.
	// It skips the rest without reading it.
	Landmarks() iter.Seq[*Entry]
	// Offset is how far the main agent's record reaches. Its entries to come will stand at or after it.
	Offset() int64
}

// Kind says what an [Entry] is.
type Kind uint8

// The kinds of entry, and the fields of [Call] that each sets.
const (
	_          Kind = iota
	Prompt          // a person's words: Text
	Reply           // the agent's words: Text
	Feedback        // a Stop hook sent the agent back: Text
	Command         // a shell command, the person's own included: Text, Background
	FileEdit        // Path, Changes
	FileWrite       // Path, and the whole content as one change
	FileRead        // Path
	Search          // Text is the pattern, Path the scope
	Delegation      // a subagent was started: Text, Helper, Background
	Report          // background work ended or was looked at: see Result.Task
	Tool            // any other tool: Tool, and its input as JSON in Text
	Question        // Questions
	PlanMode        // plan mode is on, and Path is where its plan goes
	PlanExit        // the agent asked for approval: Text is the plan, Path its file
	Todo            // Todos
	Interrupt       // the person stopped the agent
	APIError        // an API error ended the turn: Text
	Compaction      // the context was summarised
)

// Entry is one thing that happened. It is not safe for concurrent use.
type Entry struct {
	Kind Kind
	// Time is when it began, and Ended when its result came, by the transcript's clock.
	Time, Ended time.Time
	// Offset is where the entry stands in its file.
	Offset int64
	// Turn marks the entry that starts a turn.
	Turn bool
	// Helper marks a subagent's entry.
	Helper bool
	// Answered says that a call's result is there, and Failed that the result is an error.
	Answered, Failed bool
	// Body decodes the rest.
	Body Body

	call   *Call
	result *Result
	steps  []check.Step
	facts  []*Fact
	folded bool
}

// Body decodes an entry's content. What it cannot decode it leaves zero.
type Body interface {
	Call() *Call
	Result() *Result
}

// Call returns what was said or asked for.
func (e *Entry) Call() *Call {
	if e.call == nil {
		e.call = e.Body.Call()
	}
	return e.call
}

// Result returns what came back, which is zero until the entry is answered.
func (e *Entry) Result() *Result {
	if e.result == nil {
		e.result = e.Body.Result()
	}
	return e.result
}

// Succeeded reports whether a call was carried out without an error.
func (e *Entry) Succeeded() bool { return e.Answered && !e.Failed }

// Forget frees the decoded text, which is read again if it is needed.
func (e *Entry) Forget() { e.call, e.result = nil, nil }

// Call is the content of a message or of a tool call. Paths are absolute, with forward slashes.
type Call struct {
	ID, Tool string
	// Dir is the agent's working directory.
	Dir        string
	Text, Path string
	Changes    []Change
	// Command is the shell command in a tool's input, if it has one.
	Command string
	// Helper is the kind of subagent.
	Helper string
	// Task is the id of the background work that the call is about.
	Task       string
	Background bool
	PowerShell bool
	Questions  []Box
	Todos      []TodoItem
}

// Change replaces one text in a file with another.
type Change struct{ Old, New string }

// Box is one question put to the person.
type Box struct {
	Text, Header string
	Options      []Option
}

// Option is one answer on offer.
type Option struct{ Label, Description string }

// TodoItem is an item of the agent's to-do list. An update may carry only ID and Status.
type TodoItem struct{ ID, Text, Status string }

// Result is what a call gave.
type Result struct {
	// Output is what the agent saw, with the end of a cut output restored where it was kept.
	Output string
	// Exit is a command's exit status.
	Exit int
	// Refused says that the call never ran to its end: it was denied, invalid or interrupted.
	Refused bool
	// HiddenFailure says that the client saw a check fail behind a clean exit.
	HiddenFailure bool
	// Negative says that a search or a test exited 1, which the client does not call an error.
	Negative bool
	// Task is the id of the background work that the call started or reports on.
	Task string
	// Running says that the task had not ended.
	Running bool
	// Unseen marks a subagent whose own record is missing, so that nobody knows what it ran.
	Unseen bool
	// Created says that the file is new. Before is what an older one held, if the client kept that.
	Created bool
	Before  string
	// Answers holds the label chosen for each question's text.
	Answers map[string]string
	// Plan and PlanPath are the plan as approved.
	Plan, PlanPath string
}
