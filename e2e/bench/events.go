package main

import (
	"path/filepath"
	"strings"

	"stopgate/agent/claude/claudetest"
	"stopgate/e2e/harness"
)

// events times every other hook event in a long session, under each profile.
func events(b *bench) {
	type fields = claudetest.Fields
	a := b.author()
	for _, profile := range []string{"default", "strict"} {
		m := harness.NewMachine(b)
		m.Write("pkg0/file0.go", a.source())
		m.Git("add", ".")
		m.Git("commit", "-qm", "Start")
		m.Write("pkg0/file0.go", a.source())
		m.Run("install", "--profile", profile)
		s, file := m.Session(), filepath.Join(m.Repo, "pkg0", "file0.go")
		a.fill(s, b.scaled(1e7))
		start := b.hook(s.Payload("SessionStart", fields{"source": "startup"}), "")
		b.compare(m, "SessionStart, "+profile, quickRounds, b.emptyProgram(m), func(int) job { return start }).against(eventGoal)
		s.Prompt("Implement the following plan:\n\n" + plan)
		a.edit(s)
		s.Say("The first step is under way.")
		m.Hook(s.StopPayload())

		tool := func(name string, input fields) fields {
			return fields{"tool_name": name, "tool_input": input, "tool_use_id": "toolu_1", "tool_response": fields{}}
		}
		edit := tool("Edit", fields{"file_path": file, "old_string": "a - b", "new_string": a.fragment(a.source(), 30)})
		var large strings.Builder
		for large.Len() < 1e6 {
			large.WriteString(a.source())
		}
		for _, e := range []struct {
			event, detail string
			fields        fields
		}{
			{"SessionStart", " with an unfinished plan, which asks git", fields{"source": "startup"}},
			{"SessionStart", " after compaction", fields{"source": "compact"}},
			{"UserPromptSubmit", "", fields{"prompt": "Go on.", "permission_mode": "plan"}},
			{"PreToolUse", " of Bash", tool("Bash", fields{"command": "cd pkg0 && go test ./... 2>&1 | tail -30"})},
			{"PreToolUse", " of a commit, which asks git", tool("Bash", fields{"command": "git commit -am 'Bound the retries'"})},
			{"PreToolUse", " of an add and a commit, which asks git", tool("Bash", fields{"command": "git add -A && git commit -m 'Bound the retries'"})},
			{"PreToolUse", " of Edit", edit},
			{"PreToolUse", " of a 30 KB Write", tool("Write", fields{"file_path": file, "content": strings.ToValidUTF8(large.String()[:30_000], "")})},
			{"PreToolUse", " of a 1 MB Write", tool("Write", fields{"file_path": file, "content": large.String()})},
			{"PostToolUse", " of Edit", edit},
			{"SubagentStart", "", fields{"agent_id": "a1", "agent_type": "Explore"}},
			{"SubagentStop", "", fields{"agent_id": "a1", "agent_type": "Explore"}},
			{"ConfigChange", "", fields{"source": "user_settings", "file_path": filepath.Join(m.Claude, "settings.json")}},
			{"StopFailure", "", fields{"error": "rate_limit"}},
			{"SessionEnd", "", fields{"reason": "other"}},
		} {
			j := b.hook(s.Payload(e.event, e.fields), "")
			j.silent = false
			b.compare(m, e.event+e.detail+", "+profile, quickRounds, b.emptyProgram(m), func(int) job { return j }).against(eventGoal)
		}
		if log := m.Run("log", "--json"); strings.Contains(log, `"type":"fault"`) {
			b.Fatalf("the hook gave up on an event:\n%.2000s", log)
		}
		m.KillShipper()
	}
}

const plan = "# Bound the retries\n\n" +
	"1. Stop after three attempts in `pkg0/file0.go`. Proof: `go test ./pkg0`\n" +
	"2. Pass the limit through `pkg1/file1.go`. Proof: `go test ./pkg1`\n" +
	"3. Describe it in `README.md`. Proof: `grep -q retries README.md`\n"
