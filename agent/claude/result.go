package claude

import (
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"stopgate/agent/evidence"
)

const notificationTag = "<task-notification>"

// readResult decodes a tool's result from the text that the model saw and the
// client's own account of it, which subagents' results lack. It also returns
// the id of a subagent that the call started.
func readResult(kind evidence.Kind, text string, account []byte, failed bool) (*evidence.Result, string) {
	r := resultReader{Result: evidence.Result{Output: text}}
	if len(account) > 0 {
		_ = fields(jx.DecodeBytes(account), r.field) // The caller has validated the JSON.
	}
	switch kind {
	case evidence.Command:
		r.command(failed)
	case evidence.Report:
		r.report()
	case evidence.FileWrite:
		r.Created = r.kind == "create" || strings.HasPrefix(text, "File created")
		fallthrough
	default:
		r.Refused = failed
	}
	if kind == evidence.Delegation {
		if r.helper == "" {
			r.helper = wordAfter(text, "agentId: ")
		}
		if r.Running = r.status == "async_launched"; r.Task == "" {
			r.Task = r.helper
		}
	}
	return &r.Result, r.helper
}

type resultReader struct {
	evidence.Result
	kind, status, helper, keptAt string
	// stdout is encoded.
	stdout []byte
}

func (r *resultReader) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "stdout":
		return readRaw(d, &r.stdout)
	case "persistedOutputPath":
		return readString(d, &r.keptAt)
	case "backgroundTaskId", "taskId", "task_id", "shellId", "shell_id":
		return readString(d, &r.Task)
	case "task":
		return readStrings(d, []string{"task_id", "id"}, &r.Task, &r.Task)
	case "hiddenRunFailure":
		r.HiddenFailure = d.Next() == jx.String
	case "returnCodeInterpretation":
		r.Negative = d.Next() == jx.String
	case "interrupted":
		return readBool(d, &r.Refused)
	case "agentId", "runId":
		return readString(d, &r.helper)
	case "status":
		return readString(d, &r.status)
	case "type":
		return readString(d, &r.kind)
	case "originalFile":
		return readString(d, &r.Before)
	case "plan":
		return readString(d, &r.Plan)
	case "filePath":
		return readString(d, &r.PlanPath)
	case "answers":
		r.Answers = map[string]string{}
		return fields(d, func(d *jx.Decoder, question []byte) error {
			var answer string
			defer func(question string) { r.Answers[question] = answer }(string(question))
			return readString(d, &answer)
		})
	}
	return d.Skip()
}

func (r *resultReader) command(failed bool) {
	if failed {
		// Every other error is a command that was denied, cancelled or interrupted.
		rest, ran := strings.CutPrefix(strings.TrimPrefix(r.Output, "Error: "), "Exit code ")
		if r.Refused = r.Refused || !ran; ran {
			status, output, _ := strings.Cut(rest, "\n")
			r.Exit, _ = strconv.Atoi(strings.TrimSpace(status))
			r.Output = output
		}
	}
	if r.Task == "" && strings.HasPrefix(r.Output, "Command ") {
		if head, _, _ := strings.Cut(r.Output, "\n"); strings.Contains(head, "background") {
			r.Task = wordAfter(head, "ID: ")
		}
	}
	r.Running = r.Task != ""
	if r.keptAt == "" && strings.HasPrefix(r.Output, "<persisted-output>") {
		_, rest, _ := strings.Cut(r.Output, "saved to: ")
		r.keptAt, _, _ = strings.Cut(rest, "\n")
	}
	switch {
	case r.keptAt != "":
		if kept := keptOutput(r.keptAt); kept != "" {
			r.Output = kept
		} else if r.stdout != nil {
			r.Output = plainText(r.stdout)
		}
	case r.Running, r.Output == "(Bash completed with no output)":
		r.Output = ""
	case r.Output == "":
		r.Output = plainText(r.stdout) // a payload has no text of its own
	}
}

// report reads what a tool said of a background task.
func (r *resultReader) report() {
	text := r.Output
	if r.Task == "" {
		r.Task = tagged(text, "task_id")
	}
	r.Output = tagged(text, "output") + tagged(text, "stdout") + tagged(text, "stderr")
	r.settle(tagged(text, "status"), tagged(text, "exit_code"))
}

// readNotification reads the message that tells the agent of a background task's end.
func readNotification(text string) *evidence.Result {
	r := resultReader{Result: evidence.Result{Task: tagged(text, "task-id")}}
	summary := tagged(text, "summary")
	exit := wordAfter(summary[max(0, strings.LastIndex(summary, "exit code ")):], "exit code ")
	if r.settle(tagged(text, "status"), exit); strings.HasPrefix(summary, "Background command") {
		r.Output = keptOutput(tagged(text, "output-file"))
	}
	return &r.Result
}

func (r *resultReader) settle(status, exit string) {
	r.Exit, _ = strconv.Atoi(exit)
	switch status {
	case "completed":
	case "failed":
		r.Exit = max(r.Exit, 1)
	case "running", "pending":
		r.Running = true
	default:
		r.Refused = true // it was stopped
	}
}

// wordAfter returns the letters and digits that follow the first marker in a text.
func wordAfter(text, marker string) string {
	_, text, _ = strings.Cut(text, marker)
	if end := strings.IndexAny(text, " .,)\n"); end >= 0 {
		return text[:end]
	}
	return text
}
