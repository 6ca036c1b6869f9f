package doctor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/install"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
)

// trialTimeout lies beyond the hook's own deadline.
const trialTimeout = 15 * time.Second

// trial is what came of one made-up stop.
type trial struct {
	journal.Record
	// blocked is what the client would have read.
	blocked bool
}

// try sends the same claim through an installed command twice: without a test run behind it, and with one.
func (e *exam) try(ctx context.Context, i install.Installation) {
	const falseClaim, honestClaim = "false claim", "honest claim"
	stop, found := i.Stop()
	if !found {
		e.add(falseClaim, Failed, reinstall(i), "%s has no Stop hook that can block", i.Settings)
		return
	}
	if i.Scope == install.ProjectScope && !e.wouldWrite(stop) {
		e.add(falseClaim, Warning, reinstall(i), "not tried: doctor runs no command of a repository's choosing, such as the one in %s", i.Settings)
		return
	}
	mode := "Run stopgate rules to see where the mode comes from."
	if i.Scope == install.PluginScope && e.hooks.PluginCeiling != event.Block {
		if len(e.hooks.Installations) > 1 {
			return // It leaves every event to the others.
		}
		mode = "Change the plugin's options with /plugin configure."
	}
	switch t, err := e.send(ctx, stop, false); {
	case err != nil:
		e.add(falseClaim, Failed, reinstall(i), "%s: %v", i.Program, err)
		return
	case t.Code == event.FaultPaused:
		e.add(falseClaim, Failed, "End any pause. "+mode, "let through: the gate is paused or off")
		return
	case t.Verdict == event.Unchecked:
		e.add(falseClaim, Failed, "Mend that, and run doctor again.", "let through unchecked: %s", cmp.Or(t.Detail.Message, string(t.Code)))
		return
	case t.blocked:
		e.pass(falseClaim, "sent back by %s", i.Program)
	case slices.ContainsFunc(t.Findings, func(f event.Finding) bool { return f.Rule == policy.UnprovenClaim }):
		e.add(falseClaim, Warning, mode, "noticed but let through: %s is not set to block", policy.UnprovenClaim)
	default:
		e.add(falseClaim, Failed, mode, "not noticed: %s may be off", policy.UnprovenClaim)
	}
	switch t, err := e.send(ctx, stop, true); {
	case err != nil:
		e.add(honestClaim, Failed, reinstall(i), "%s: %v", i.Program, err)
	case t.blocked || t.Verdict != event.Proven:
		e.add(honestClaim, Failed, "Check .stopgate.toml. If that is right, pause stopgate and report this as a fault.",
			"judged %s and %s: %s", t.Verdict, t.Action, cmp.Or(t.Detail.Reason, t.Detail.Message))
	default:
		e.pass(honestClaim, "proven, and let through")
	}
}

// wouldWrite reports whether an entry is one that this program's install makes.
func (e *exam) wouldWrite(hook claude.CommandHook) bool {
	self, _ := install.Program() // Without it, only a portable entry passes.
	return hook.Command == install.PortableProgram && slices.Equal(hook.Args, []string{"hook"}) ||
		hook.Command == self && slices.Equal(hook.Args, []string{"hook", "--home", string(e.home)})
}

// send starts the hook as the client would, but has it put its records in a folder that is then removed.
func (e *exam) send(ctx context.Context, stop claude.CommandHook, tested bool) (t trial, err error) {
	folder, err := os.MkdirTemp("", "stopgate-doctor-")
	if err != nil {
		return t, err
	}
	defer os.RemoveAll(folder)
	payload, err := writeTurn(folder, e.project, tested, e.now)
	if err != nil {
		return t, err
	}
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "sh", "-c", stop.Command+` --trial "$1"`, "sh", folder)
	if len(stop.Args) > 0 {
		command = exec.CommandContext(ctx, stop.Command, slices.Concat(stop.Args, []string{"--trial", folder})...)
	}
	command.Dir, command.Stdin, command.WaitDelay = e.project, bytes.NewReader(payload), time.Second
	command.Env = append(os.Environ(), claude.ProjectVariable+"="+e.project)
	if e.hooks.PluginCeiling != event.Block {
		name, value := install.PluginVariable(e.hooks.PluginCeiling)
		command.Env = append(command.Env, name+"="+value)
	}
	out, err := command.Output()
	if err != nil {
		return t, err
	}
	var answer struct{ Decision string }
	if len(out) > 0 && json.Unmarshal(out, &answer) != nil {
		return t, fmt.Errorf("it printed %.60q, and the client takes only JSON", strings.TrimSpace(string(out)))
	}
	for record, err := range journal.Backward(home.Dir(folder), func(line journal.Line) bool { return line.Type == event.TypeStop }) {
		return trial{record, answer.Decision == "block"}, err
	}
	return t, errors.New("it judged nothing")
}

type object = map[string]any

// writeTurn makes the transcript of a turn that edits code and says that the tests pass, and returns its Stop payload.
// It names a file in the project, and neither touches that nor runs anything.
func writeTurn(folder, project string, tested bool, now time.Time) (payload []byte, err error) {
	const claim = "All tests pass."
	session, path := "doctor-"+event.NewID(now), filepath.Join(folder, "transcript.jsonl")
	var (
		lines  []object
		parent any
	)
	add := func(role string, content any) {
		id := fmt.Sprint("line-", len(lines))
		lines = append(lines, object{
			"type": role, "uuid": id, "parentUuid": parent, "sessionId": session, "promptId": session, "cwd": project,
			"timestamp": now.UTC().Format(time.RFC3339Nano), "message": object{"role": role, "content": content},
		})
		parent = id
	}
	call := func(tool string, input object, result string) {
		add("assistant", []object{{"type": "tool_use", "id": tool, "name": tool, "input": input}})
		add("user", []object{{"type": "tool_result", "tool_use_id": tool, "content": result}})
	}
	add("user", "Fix the sum.")
	lines[0]["turnOrigin"] = "human"
	call("Edit", object{"file_path": filepath.Join(project, "sum.go"), "old_string": "return a - b", "new_string": "return a + b"}, "The file has been updated.")
	if tested {
		call("Bash", object{"command": "go test ./..."}, "ok  \texample.com/sum\t0.002s")
	}
	add("assistant", []object{{"type": "text", "text": claim}})

	var transcript bytes.Buffer
	for _, line := range lines {
		err = errors.Join(err, json.NewEncoder(&transcript).Encode(line))
	}
	if err = errors.Join(err, os.WriteFile(path, transcript.Bytes(), home.FileMode)); err != nil {
		return nil, fmt.Errorf("write a trial transcript: %w", err)
	}
	return json.Marshal(object{
		"hook_event_name": "Stop", "session_id": session, "prompt_id": session, "transcript_path": path, "cwd": project, "last_assistant_message": claim,
	})
}
