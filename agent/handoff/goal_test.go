package handoff

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"stopgate/agent/plan"
)

func prompt(t *testing.T, text string) string {
	t.Helper()
	p, err := plan.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Prompt("/plans/a.md", p)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestAGoalAlwaysFits(t *testing.T) {
	for _, steps := range []int{1, 12, 60, plan.MaxSteps} {
		var text strings.Builder
		for i := range steps {
			fmt.Fprintf(&text, "%d. Add part %d \x1b[2J @notes %s. Proof: `make`\n", i+1, i+1, strings.Repeat("𝄞 é", 40))
		}
		goal := prompt(t, text.String())
		if size := len(utf16.Encode([]rune(goal))); size > MaxGoal || !strings.HasPrefix(goal, "/goal ") || !strings.HasSuffix(goal, "`VERDICT: ALL DONE`") {
			t.Errorf("%d steps gave %d units: %s", steps, size, goal)
		}
		if all := strings.Contains(goal, fmt.Sprintf("Add part %d ", steps)); all != (steps <= 60) || all == strings.Contains(goal, "more, which are in the file") {
			t.Errorf("%d steps gave %s", steps, goal)
		}
		if strings.Contains(goal, "\x1b") || strings.Contains(goal, " @") {
			t.Errorf("the goal is not inert: %q", goal)
		}
	}
}

func TestAPlanWithNoProofGetsNoGoal(t *testing.T) {
	if got := prompt(t, "1. Change `a.go`\n2. Look. Proof: by eye\n"); strings.Contains(got, "/goal") || !strings.Contains(got, "/plans/a.md") {
		t.Errorf("got %q", got)
	}
}
