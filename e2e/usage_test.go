package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"stopgate/agent/claude/claudetest"
	"stopgate/e2e/harness"
)

func TestUsageCountsEachRequestOnce(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	if out := m.Run("usage"); !strings.Contains(out, "No transcripts") {
		t.Errorf("before any session, usage printed %q", out)
	}
	m.Git("remote", "add", "origin", "git@example.com:team/app.git")
	s := m.Session()
	s.Prompt("Fix the sum.")
	s.Subagent("Find it.", func(sub *claudetest.Session) {
		sub.Subagent("Look deeper.", func(deep *claudetest.Session) { deep.Say("In calc.go.") })
		sub.Say("In calc.go.")
	})
	s.Fork()

	var report struct{ Total claudetest.Total }
	if err := json.Unmarshal([]byte(m.Run("usage", "--json")), &report); err != nil || report.Total != s.Total() {
		t.Errorf("got %+v (%v), want %+v", report.Total, err, s.Total())
	}
	if out := m.Run("usage", "--by", "project", "--since", "yesterday"); !strings.Contains(out, "example.com/team/app") {
		t.Errorf("the project is not in\n%s", out)
	}
}

func TestUsageNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t)
	for args, want := range map[string]string{
		"--by week":                `--by "week"`,
		"--since 01/02/2026":       `--since: "01/02/2026" is not a day`,
		"--since today --until 3d": "is after --until",
		"no-such-folder":           "no-such-folder: no such file",
	} {
		if got := m.Try("", strings.Fields("usage "+args)...); got.Exit != 1 || !strings.Contains(got.Stderr, want) {
			t.Errorf("usage %s gave %+v, want exit 1 and %q", args, got, want)
		}
	}
}
