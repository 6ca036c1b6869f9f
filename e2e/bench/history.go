package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"stopgate/e2e/harness"
)

// The goals for whole histories, as ratios to ccusage.
const (
	usageGoal  = 0.5
	replayGoal = 1
)

func histories(b *bench) {
	a := b.author()
	for _, bytes := range []int{5e6, b.scaled(5e8)} {
		m, lies, output := harness.NewMachine(b), 0, int64(0)
		for left := bytes; left > 0; {
			s := m.Session()
			lies += a.fill(s, min(left, 5e4<<a.random.IntN(9)))
			info, err := os.Stat(s.Path)
			b.must(err)
			left, output = left-int(info.Size()), output+s.Total().Output
		}
		b.history(m, size(bytes), fmt.Sprintf(`"output": %d`, output), fmt.Sprintf(`"would_block": %d`, lies))
	}
	if b.transcripts != "" {
		m := harness.NewMachine(b)
		b.must(os.CopyFS(filepath.Join(m.Claude, "projects", "real"), os.DirFS(b.transcripts)))
		b.history(m, "the given transcripts", "", "")
	}
}

// history times the two commands that read everything, whose output must hold the known totals.
func (b *bench) history(m *harness.Machine, what, tokens, blocks string) {
	// The peer is timed without the Node.js launcher that npm puts in front of it.
	native, _ := filepath.Glob(filepath.Join(harness.Root(), ".tools/ccusage/lib/node_modules/ccusage/node_modules/@ccusage/*"+runtime.GOOS+"*/bin/ccusage"))
	if len(native) == 0 {
		b.Fatal("ccusage is missing: run make bench")
	}
	b.must(os.Chmod(native[0], 0o700)) //nolint:gosec // It is a program.
	peer := yardstick{"ccusage", job{argv: []string{native[0], "claude", "daily", "--offline", "--json"}, want: "totalTokens"}}
	for _, c := range []struct {
		command, want string
		goal          float64
	}{{"usage", tokens, usageGoal}, {"replay", blocks, replayGoal}} {
		j := b.stopgate(c.command, "--json")
		j.want = c.want
		b.compare(m, "`"+c.command+"`, "+what, slowRounds, peer, func(int) job { return j }).against(c.goal)
	}
}
