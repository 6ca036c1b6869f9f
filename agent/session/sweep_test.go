package session

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"stopgate/agent/home"
)

func TestSweepsCatchUpWithOldSessionsAndThenRest(t *testing.T) {
	dir, now := home.Dir(t.TempDir()), time.Now()
	add := func(id string, idle time.Duration) {
		if err := errors.Join(os.MkdirAll(Dir(dir, id), home.DirMode), os.Chtimes(Dir(dir, id), now, now.Add(-idle))); err != nil {
			t.Fatal(err)
		}
	}
	sweep := func(at time.Time, want int) {
		t.Helper()
		sweepErr := Sweep(dir, at)
		if left, err := List(dir); len(left) != want || sweepErr != nil || err != nil {
			t.Fatalf("%d sessions are left (%v, %v), want %d", len(left), sweepErr, err, want)
		}
	}
	add("resumable", MaxIdle-2*sweepEvery)
	for n := range maxSwept + 3 {
		add(fmt.Sprint("old", n), MaxIdle+time.Hour)
	}
	sweep(now, 4)
	sweep(now, 1)
	add("late", MaxIdle+time.Hour)
	sweep(now, 2)
	sweep(now.Add(sweepEvery+time.Hour), 1)
}
