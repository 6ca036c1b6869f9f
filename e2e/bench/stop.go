package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"stopgate/agent/claude/claudetest"
	"stopgate/e2e/harness"
)

// The goals for hook calls, as ratios to their floors.
const (
	stopGoal      = 3
	firstStopGoal = 8
	eventGoal     = 2.5
	// A Stop that asks the work tree may take treeGoal times one git status, and treeAllowance more.
	treeGoal      = 1.5
	treeAllowance = 5 * time.Millisecond
)

const blocked = "stopgate[unproven-claim]"

// eachStop times the stops of new turns, honest and dishonest by turns.
func (b *bench) eachStop(m *harness.Machine, a *author, s *claudetest.Session, work string) {
	b.compare(m, work, quickRounds, b.emptyProgram(m), func(round int) job {
		a.turn(s, round%2 == 0)
		return b.hook(s.StopPayload(), [...]string{"", blocked}[round%2])
	}).against(stopGoal)
}

func stops(b *bench) {
	a := b.author()
	for _, bytes := range []int{1e5, 1e7, b.scaled(1e8)} {
		m := harness.NewMachine(b)
		s := m.Session()
		a.fill(s, bytes)
		if a.turn(s, false); bytes > 1e7 {
			b.compare(m, "First Stop, "+size(bytes), slowRounds, yardstick{"`wc -l`", job{argv: []string{"wc", "-l", s.Path}}}, func(round int) job {
				m.KillShipper() // It would be counting the tokens of the round before.
				j := b.hook(s.StopPayload(), blocked)
				j.env = []string{"STOPGATE_HOME=" + filepath.Join(m.Home, strconv.Itoa(round))}
				return j
			}).against(firstStopGoal)
		}
		b.eachStop(m, a, s, "Stop, from "+size(bytes))
		m.KillShipper()
	}

	m := harness.NewMachine(b)
	s := m.Session()
	b.compare(m, "Stop, with a plan unfinished", quickRounds, b.emptyProgram(m), func(round int) job {
		s.Prompt("Implement the following plan:\n\n" + plan + fmt.Sprintf("4. Add `pkg%d/limit.go`.\n", round))
		a.edit(s)
		a.test(s)
		s.Say("Done. " + summary)
		return b.hook(s.StopPayload(), "stopgate[plan-incomplete]")
	}).against(stopGoal)

	m.Join(harness.NewServer(b))
	b.eachStop(m, a, m.Session(), "Stop, joined")
}

func workTrees(b *bench) {
	a := b.author()
	for _, files := range []int{50, b.scaled(20_000)} {
		m := harness.NewMachine(b)
		for i := range files {
			folder := filepath.Join(m.Repo, "pkg"+strconv.Itoa(i/25))
			b.must(os.MkdirAll(folder, 0o700))
			b.must(os.WriteFile(filepath.Join(folder, fmt.Sprintf("file%d.go", i%25)), []byte(a.fragment(a.source(), 10)), 0o600))
		}
		time.Sleep(time.Second) // Otherwise git distrusts the files' times, and reads them all.
		m.Git("add", ".")
		m.Git("-c", "gc.auto=0", "commit", "-qm", "Start")
		s := m.Session()
		b.eachStop(m, a, s, fmt.Sprintf("Stop, %d files", files))

		status := yardstick{"`git status`", job{argv: []string{"git", "status", "--porcelain"}}}
		r := b.compare(m, fmt.Sprintf("Stop that asks the work tree, %d files", files), quickRounds/4, status, func(round int) job {
			a.turn(s, true)
			call := s.Call("Bash", claudetest.Fields{"command": "python3 tools/rename.py"})
			time.Sleep(20 * time.Millisecond) // A file's time moves with the kernel's tick.
			m.Write("pkg0/file0.go", "package p"+strconv.Itoa(round))
			s.Answer(call, claudetest.Result{})
			s.Say(summary)
			return b.hook(s.StopPayload(), "`python3 tools/rename.py` changed")
		})
		r.against(treeGoal + float64(treeAllowance)/float64(r.other))
		m.KillShipper()
	}
}
