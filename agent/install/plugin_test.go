package install

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"

	"stopgate/agent/claude"
	"stopgate/agent/policy"
)

var updateDeploy = flag.Bool("update", false, "rewrite the hook files under deploy/")

func TestThePluginAndTheManagedExampleGetEveryEvent(t *testing.T) {
	for path, hooks := range map[string][]claude.CommandHook{
		"../../deploy/plugin/hooks/hooks.json":       Everywhere(PortableProgram, "hook", "--plugin"),
		"../../deploy/managed/managed-settings.json": Everywhere("/usr/local/bin/stopgate", "hook"),
	} {
		want, err := claude.ParseSettings(path, nil)
		for i := 0; i < len(hooks) && err == nil; i++ {
			err = want.AddHook(hooks[i])
		}
		if *updateDeploy && err == nil {
			err = os.WriteFile(path, want.Text(), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want.Text()) {
			t.Errorf("%s is not what the rules need (%v): run go test ./agent/install -update", path, err)
		}
	}
}

func TestTheSkillStatesEveryRule(t *testing.T) {
	text, err := os.ReadFile("../../deploy/skill/stopgate/SKILL.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range policy.Rules {
		if !strings.Contains(string(text), "- `"+rule.Name+"`: ") {
			t.Errorf("the skill does not state %s", rule.Name)
		}
	}
}
