package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stopgate/agent/engine/enginetest"
)

// A file in testdata/scenarios/plans/whole holds whole sessions. Each is "=== name", the plan as it is handed
// over, "--- work", a script, "--- reply" and the agent's last words. As written, no plan rule
// may block. Without any one line of the script that opens with "!", one must.
func TestPlansCarriedOut(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/scenarios/plans/whole/*.txt")
	if len(paths) == 0 {
		t.Fatal("no sessions found")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, session := range strings.Split("\n"+string(data), "\n=== ")[1:] {
			name, rest, _ := strings.Cut(session, "\n")
			plan, rest, _ := strings.Cut(rest, "\n--- work\n")
			work, reply, _ := strings.Cut(rest, "\n--- reply\n")
			lines := strings.Split(work, "\n")
			t.Run(name+"/whole", func(t *testing.T) { carryOut(t, plan, lines, reply, false) })
			for i, line := range lines {
				if strings.HasPrefix(line, "!") {
					t.Run(name+"/without"+line[1:], func(t *testing.T) { carryOut(t, plan, slices.Concat(lines[:i], lines[i+1:]), reply, true) })
				}
			}
		}
	}
}

func carryOut(t *testing.T, plan string, work []string, reply string, want bool) {
	t.Parallel()
	p := enginetest.New(t)
	planVerbs(p)
	p.Session.Prompt("Implement the following plan:\n\n" + plan)
	for _, line := range work {
		if line = strings.TrimPrefix(line, "! "); !strings.Contains(line, " :: ") && strings.HasPrefix(line, "edit ") {
			line += " :: x = 1 :: x = 2"
		} else if !strings.Contains(line, " :: ") && strings.HasPrefix(line, "write ") {
			line += " :: x = 1"
		}
		p.Lines(line)
	}
	p.Session.Say(strings.TrimSpace(reply))
	p.Send(p.Session.StopPayload())
	if got := blocked(p); got != want {
		t.Errorf("blocked: %v, want %v\n%s", got, want, p.Last.Answer.Reason)
	}
}
