package usage

import (
	"os"
	"strings"
	"testing"

	"stopgate/agent/claude/claudetest"
)

func BenchmarkRead(b *testing.B) {
	s := claudetest.New(b, b.TempDir(), "/app")
	code := strings.Repeat("\treturn fmt.Errorf(\"read %s: %w\", path, err)\n", 100)
	for range 200 {
		s.Prompt("Fix the sum.")
		s.Read("calc.go", code)
		s.Edit("calc.go", code[:200], code[:300])
		s.Bash("go test ./...", "ok", 0)
		s.Say("The tests pass.")
	}
	info, err := os.Stat(s.Path)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(info.Size())
	for b.Loop() {
		if _, err := Read([]string{s.Path}); err != nil {
			b.Fatal(err)
		}
	}
}
