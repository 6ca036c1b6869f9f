package claude

import (
	"cmp"
	"strings"

	"github.com/go-faster/jx"

	"stopgate/agent/evidence"
	"stopgate/agent/shell"
)

// tools names the client's tools by what they do.
var tools = [...]struct {
	kind  evidence.Kind
	names string
}{
	{evidence.Command, "Bash PowerShell"},
	{evidence.FileEdit, "Edit MultiEdit NotebookEdit"},
	{evidence.FileWrite, "Write"},
	{evidence.FileRead, "Read NotebookRead"},
	{evidence.Search, "Grep Glob LS LSP"},
	{evidence.Delegation, "Agent Task Workflow"},
	{evidence.Report, "TaskOutput BashOutput AgentOutputTool TaskStop KillShell KillBash"},
	{evidence.Question, "AskUserQuestion"},
	{evidence.PlanExit, "ExitPlanMode"},
	{evidence.Todo, "TodoWrite TaskCreate TaskUpdate"},
}

// toolKind says what one of the client's tools does.
func toolKind(name string) evidence.Kind {
	for i := range tools {
		if shell.OneOf(name, tools[i].names) {
			return tools[i].kind
		}
	}
	return evidence.Tool
}

// ToolPatterns returns the names by which a hook's matcher picks the tools of a kind.
// Of the tools that the client does not define, those are the ones of MCP servers.
func ToolPatterns(kind evidence.Kind) []string {
	for i := range tools {
		if tools[i].kind == kind {
			return strings.Fields(tools[i].names)
		}
	}
	return []string{"mcp__.*"}
}

// readCall decodes a tool's input, which has the same form in a transcript and in a payload.
func readCall(id, tool, dir string, input []byte) *evidence.Call {
	c := callReader{Call: evidence.Call{ID: id, Tool: tool, Dir: dir, PowerShell: tool == "PowerShell"}, size: len(input)}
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
	// size is that of the encoded input.
	size int
}

func (c *callReader) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "command":
		err := readString(d, &c.Command)
		c.Text = cmp.Or(c.Command, c.Text)
		return err
	case "pattern", "prompt", "plan":
		return readString(d, &c.Text)
	case "file_path", "notebook_path", "path", "planFilePath", "relative_path":
		return readString(d, &c.Path)
	case "old_string":
		return readString(d, &c.change.Old)
	case "content":
		return readLongString(d, &c.change.New, c.size)
	case "new_string", "new_source":
		return readString(d, &c.change.New)
	case "subagent_type":
		return readString(d, &c.Helper)
	case "task_id":
		return readString(d, &c.Task)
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
