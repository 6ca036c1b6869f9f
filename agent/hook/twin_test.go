package hook

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"stopgate/agent/evidence"
)

func TestEachEventIsJudgedOnceInAnyOrderOfArrival(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		entries, recent, now := 1+random.IntN(4), "", time.Now()
		for round := range 10 {
			// A round's calls run at once, and those of the next may look just the same.
			calls := 1 + random.IntN(10)
			judged := make([]int, calls)
			for _, n := range random.Perm(calls * entries) {
				var twin bool
				trigger := evidence.Trigger{Event: evidence.PreToolUse, CallID: fmt.Sprint(n / entries)}
				if recent, twin = arrive(recent, trigger, fmt.Sprint(n%entries), now); !twin {
					judged[n/entries]++
				}
			}
			for call, times := range judged {
				if times != 1 {
					t.Fatalf("with %d entries, call %d of round %d was judged %d times", entries, call, round, times)
				}
			}
			now = now.Add(time.Duration(random.IntN(4000)) * time.Millisecond)
		}
	}
}

func TestOldArrivalsAreForgotten(t *testing.T) {
	start, now := evidence.Trigger{Event: evidence.SessionStart}, time.Now()
	recent, _ := arrive("damaged\n", start, "before", now)
	if _, twin := arrive(recent, start, "after moving the program", now.Add(2*twinWindow)); twin {
		t.Error("an event was left to an entry that is long gone")
	}
	for call := range 3 * maxArrivals {
		recent, _ = arrive(recent, evidence.Trigger{CallID: fmt.Sprint(call)}, "", now)
	}
	if got := strings.Count(recent, "\n"); got != maxArrivals {
		t.Errorf("got %d lines, want %d", got, maxArrivals)
	}
}
