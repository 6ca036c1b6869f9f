package claude

import (
	"github.com/go-faster/jx"

	"stopgate/agent/evidence"
)

// toolKind says what one of the client's tools does.
func toolKind(name string) evidence.Kind {
	switch name {
	case "Bash", "PowerShell":
		return evidence.Command
	case "Edit", "MultiEdit", "NotebookEdit":
		return evidence.FileEdit
	case "Write":
		return evidence.FileWrite
	case "Read", "NotebookRead":
		return evidence.FileRead
	case "Grep", "Glob", "LS", "LSP":
		return evidence.Search
	case "Agent", "Task", "Workflow":
		return evidence.Delegation
	case "TaskOutput", "BashOutput", "AgentOutputTool", "TaskStop", "KillShell", "KillBash":
		return evidence.Report
	case "AskUserQuestion":
		return evidence.Question
	case "ExitPlanMode":
		return evidence.PlanExit
	case "TodoWrite", "TaskCreate", "TaskUpdate":
		return evidence.Todo
	}
	return evidence.Tool
}

// readCall decodes a tool's input, which has the same form in a transcript and in a payload.
func readCall(id, tool, dir string, input []byte) *evidence.Call {
	c := callReader{Call: evidence.Call{ID: id, Tool: tool, Dir: dir, PowerShell: tool == "PowerShell"}}
	kind := toolKind(tool)
	if len(input) > 0 {
		_ = fields(jx.DecodeBytes(input), c.field) // The caller has validated the JSON.
	}
	switch {
	case kind == evidence.Tool || kind == evidence.Search && c.Text == "":
		c.Text = string(input)
	case kind == evidence.Todo && c.Todos == nil:
		c.Todos = []evidence.TodoItem{c.todo}
	case kind == evidence.FileWrite || kind == evidence.FileEdit && c.Changes == nil:
		c.Changes = []evidence.Change{c.change}
	}
	c.Path = evidence.Resolve(dir, c.Path)
	return &c.Call
}

// callReader gathers the fields of every tool's input: their names do not clash.
type callReader struct {
	evidence.Call
	change evidence.Change
	todo   evidence.TodoItem
}

func (c *callReader) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "command", "pattern", "prompt", "plan":
		return readString(d, &c.Text)
	case "file_path", "notebook_path", "path", "planFilePath", "relative_path":
		return readString(d, &c.Path)
	case "old_string":
		return readString(d, &c.change.Old)
	case "new_string", "new_source", "content":
		return readString(d, &c.change.New)
	case "subagent_type":
		return readString(d, &c.Helper)
	case "run_in_background":
		return readBool(d, &c.Background)
	case "subject":
		return readString(d, &c.todo.Text)
	case "taskId":
		return readString(d, &c.todo.ID)
	case "status":
		return readString(d, &c.todo.Status)
	case "edits":
		return readList(d, &c.Changes, func(d *jx.Decoder, change *evidence.Change) error {
			return readStrings(d, []string{"old_string", "new_string"}, &change.Old, &change.New)
		})
	case "todos":
		c.Todos = []evidence.TodoItem{}
		return readList(d, &c.Todos, func(d *jx.Decoder, todo *evidence.TodoItem) error {
			return readStrings(d, []string{"content", "status"}, &todo.Text, &todo.Status)
		})
	case "questions":
		return readList(d, &c.Questions, readBox)
	}
	return d.Skip()
}

func readBox(d *jx.Decoder, box *evidence.Box) error {
	return fields(d, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "question":
			return readString(d, &box.Text)
		case "header":
			return readString(d, &box.Header)
		case "options":
			return readList(d, &box.Options, func(d *jx.Decoder, option *evidence.Option) error {
				return readStrings(d, []string{"label", "description"}, &option.Label, &option.Description)
			})
		}
		return d.Skip()
	})
}

// readList appends each element of an array to a list.
func readList[T any](d *jx.Decoder, list *[]T, read func(*jx.Decoder, *T) error) error {
	return elements(d, func(d *jx.Decoder) error {
		*list = append(*list, *new(T))
		return read(d, &(*list)[len(*list)-1])
	})
}
