package main

import (
	"fmt"
	"strings"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/e2e/harness"
)

// commands times what people type, with a new journal and with a long one.
func commands(b *bench) {
	a := b.author()
	for _, records := range []int{0, b.scaled(100_000)} {
		m := harness.NewMachine(b)
		m.Run("install")
		m.Write("plan.md", plan)
		const batch = 100
		for range records / batch {
			requests := make([]journal.Record, batch)
			for i := range requests {
				requests[i].Event = event.Event{Type: event.TypeRequest, Session: "old", Model: "claude-opus-4-6", Request: &event.Request{}}
			}
			requests[0].Event = event.Event{Type: event.TypeStop, Session: "old", Judgement: event.Judgement{Verdict: event.Proven, Action: event.Allowed}}
			b.must(journal.Append(home.Dir(m.State), requests...))
		}
		s := m.Session()
		s.Prompt("Implement the following plan:\n\n" + plan)
		a.edit(s)
		s.Say(summary)
		m.Hook(s.StopPayload())
		s.Call("Bash", claudetest.Fields{"command": "stopgate plan tally"})
		m.Env = append(m.Env, "CLAUDE_CODE_SESSION_ID="+s.ID)
		for _, line := range []string{"status", "log", "log --edits", "explain", "rules", "plan check plan.md", "plan tally", "install", "doctor"} {
			j := b.stopgate(strings.Fields(line)...)
			j.mayFail = true
			b.compare(m, fmt.Sprintf("`%s`, %d records", line, records), quickRounds/10, b.emptyProgram(m), func(int) job { return j }).print()
		}
		m.KillShipper()
	}
}
