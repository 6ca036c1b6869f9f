package policy

import (
	"os"
	"regexp"
	"testing"
)

func TestTheManualListsEveryRuleWithItsModes(t *testing.T) {
	page, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range Rules {
		if !regexp.MustCompile("(?m)^\\| \\[?`" + rule.Name + "`.* " + string(rule.Default) + ` \| ` + string(rule.Strict) + ` \|$`).Match(page) {
			t.Errorf("docs/rules.md has no row for %s with %s and %s", rule.Name, rule.Default, rule.Strict)
		}
	}
}
