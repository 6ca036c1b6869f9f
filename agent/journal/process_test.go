//go:build unix

package journal

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"stopgate/agent/home"
)

// TestMain lets the test binary stand in for hooks.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 4 && os.Args[1] == "append":
		// Append until killed, and name each record once it is in.
		for i := 0; ; i++ {
			record := stop(fmt.Sprint(os.Args[3], "-", i))
			record.Detail.Claim = strings.Repeat("x", 20_000)
			if Append(home.Dir(os.Args[2]), record) != nil {
				os.Exit(1)
			}
			fmt.Println(record.Session)
		}
	case len(os.Args) == 3 && os.Args[1] == "full":
		// The disk has room for one record and a part of the next.
		if syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200, Max: 200}) != nil {
			os.Exit(1)
		}
		dir := home.Dir(os.Args[2])
		fmt.Print(Append(dir, stop("a"), stop("b"), stop("c")) != nil, Append(dir, stop("d")) != nil)
	default:
		m.Run()
	}
}

func TestKilledWritersLoseNothingThatWasAppended(t *testing.T) {
	dir := home.Dir(t.TempDir())
	var appended sync.Map
	var writers sync.WaitGroup
	for n := range 6 {
		child := exec.CommandContext(t.Context(), os.Args[0], "append", string(dir), fmt.Sprint(n))
		out, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		writers.Go(func() {
			for lines, count := bufio.NewScanner(out), 0; lines.Scan(); count++ {
				if appended.Store(lines.Text(), true); count == 80+n {
					_ = child.Process.Kill()
				}
			}
			_ = child.Wait()
		})
	}
	done := make(chan struct{})
	go func() { writers.Wait(); close(done) }()

	// A reader follows the writers, as the shipper does.
	seen, cursor := map[string]int{}, Position{}
	for last := false; !last; {
		select {
		case <-done:
			last = true
		default:
		}
		var sessions []string
		sessions, cursor = after(t, dir, cursor)
		for _, session := range sessions {
			seen[session]++
		}
	}
	for session := range appended.Range {
		if seen[session.(string)] != 1 {
			t.Errorf("%s was read %d times, want once", session, seen[session.(string)])
		}
	}
	if numbers, _ := segments(dir); len(numbers) < 2 {
		t.Errorf("segments %v: want the writers to have raced over a new one", numbers)
	}
}

func TestAFullDiskLosesOnlyWhatItCounts(t *testing.T) {
	dir := home.Dir(t.TempDir())
	out, err := exec.CommandContext(t.Context(), os.Args[0], "full", string(dir)).Output()
	if err != nil || string(out) != "true true" {
		t.Fatalf("both appends must fail: got %q, %v", out, err)
	}
	add(t, dir, "e")
	expect(t, dir, Position{}, "a", "torn", "e")
	if got := Unwritten(dir); got != 2 {
		t.Errorf("%d unwritten, want c and d", got)
	}
}
