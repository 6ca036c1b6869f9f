package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInstructionsComeAndGoWithoutATrace(t *testing.T) {
	for _, original := range []string{"", "# Mine\n", "no line end", "\ufeff# Mine\r\n\r\nBe brief.\r\n", "blank lines\n\n\n"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "CLAUDE.md")
		if original != "" {
			if err := os.WriteFile(path, []byte(original), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, want := range []bool{true, false} {
			if _, changed, err := AddInstructions(dir); changed != want || err != nil {
				t.Fatalf("adding to %q: changed %v, %v; want %v", original, changed, err, want)
			}
		}
		added, _ := os.ReadFile(path)
		if text := string(added); !strings.HasPrefix(text, original) || strings.Count(text, "## Plan Completion Check") != 1 ||
			strings.Contains(original, "\r") && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
			t.Errorf("adding to %q gave %q", original, text)
		}
		if _, changed, err := RemoveInstructions(dir); !changed || err != nil {
			t.Fatalf("removing from %q: changed %v, %v", original, changed, err)
		}
		if left, err := os.ReadFile(path); string(left) != original || (original == "") != os.IsNotExist(err) {
			t.Errorf("removing left %q, %v; want %q", left, err, original)
		}
	}
}

func TestInstructionsKeepWhatFollowsAndRefuseABrokenBlock(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "CLAUDE.md")
	for text, want := range map[string]string{
		"Above\n\n" + instructionsBegin + "\nold\n" + instructionsEnd + "\nBelow\n": "Above\nBelow\n",
		"Above\n" + instructionsBegin + "\nMine\n":                                  "",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, _, err := RemoveInstructions(dir)
		got, _ := os.ReadFile(path)
		if want == "" && (err == nil || string(got) != text) || want != "" && string(got) != want {
			t.Errorf("removing from %q left %q, %v; want %q", text, got, err, want)
		}
	}
}
