package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/e2e/harness"
)

// commands times what people type, with a new journal and with a long one.
func commands(b *bench) {
	a, server := b.author(), harness.NewServer(b)
	for _, records := range []int{0, b.scaled(100_000)} {
		m := harness.NewMachine(b)
		m.Run("install")
		m.Write("plan.md", plan)
		b.record(m, records, "")
		s := m.Session()
		s.Prompt("Implement the following plan:\n\n" + plan)
		a.edit(s)
		s.Say(summary)
		m.Hook(s.StopPayload())
		s.Call("Bash", claudetest.Fields{"command": "stopgate plan tally"})
		m.Write("proved.md", "1. Keep the plan. Proof: `test -f plan.md`\n")
		m.Write(filepath.Join(m.State, "config.toml"), fmt.Sprintf("[plans]\nterminal = [\"sh\", \"-c\", %q]\n", instantClient))
		m.Write(filepath.Join(m.Home, "bin", "claude"), "#!/bin/sh\n")
		b.must(os.Chmod(filepath.Join(m.Home, "bin", "claude"), 0o700)) //nolint:gosec // It is a program.
		m.Env = append(m.Env, "PATH="+filepath.Join(m.Home, "bin")+":"+os.Getenv("PATH"), "TRANSCRIPTS="+filepath.Dir(s.Path))
		m.Env = append(m.Env, "CLAUDE_CODE_SESSION_ID="+s.ID)
		for _, line := range []string{"status", "log", "log --edits", "explain", "rules", "plan check plan.md", "plan tally", "install", "doctor"} {
			j := b.stopgate(strings.Fields(line)...)
			j.mayFail = true
			b.compare(m, fmt.Sprintf("`%s`, %d records", line, records), quickRounds/10, b.emptyProgram(m), func(int) job { return j }).print()
		}
		for _, line := range []string{"plan verify proved.md", "plan handoff plan.md", "dispute", "pause 1h", "pause off"} {
			j := b.stopgate(strings.Fields(line)...)
			b.compare(m, fmt.Sprintf("`%s`, %d records", line, records), quickRounds/10, b.emptyProgram(m), func(int) job { return j }).print()
		}
		b.teamCommands(m, server, fmt.Sprintf(", %d records", records))
		m.KillShipper()
	}
}

// instantClient stands for a window whose client takes its goal at once, so that a hand-off's own time is what is left.
const instantClient = `echo '"goal_status"' > "$TRANSCRIPTS/$4.jsonl"`

// record adds records to a machine's journal, a stop for every 99 requests.
func (b *bench) record(m *harness.Machine, count int, enrolment string) {
	const batch = 100
	for range count / batch {
		records := make([]journal.Record, batch)
		for i := range records {
			records[i].Event = event.Event{Type: event.TypeRequest, Session: "old", Model: "claude-opus-4-6", Request: &event.Request{}}
			records[i].Enrolment = enrolment
		}
		records[0].Event = event.Event{Type: event.TypeStop, Session: "old", Judgement: event.Judgement{Verdict: event.Proven, Action: event.Allowed}}
		b.must(journal.Append(home.Dir(m.State), records...))
	}
}
