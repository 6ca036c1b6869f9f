package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
)

// job is the work of one writer process.
type job struct {
	Dir home.Dir
	// Appends holds the records of each call, as one hook would make it.
	Appends [][]journal.Record
	// Room, if it is not 0, is how many more bytes the journal takes before this process finds the disk full.
	Room uint64
}

// idOf returns the id of the nth event.
func idOf(n int) string { return fmt.Sprintf("f%031d", n) }

// refusable is true of the events that the server must refuse.
func refusable(e *event.Event) bool { return e.Attempt < 0 }

// plan returns a job with events numbered from first up to end. One that will meet a full disk must have
// no requests: a lost one is no drop, since the shipper would read it from its transcript again.
func plan(r *rand.Rand, dir home.Dir, enrolment string, first, end int, requests bool) job {
	j := job{Dir: dir}
	var block string
	for n := first; n < end; {
		var records []journal.Record
		for range min(1+r.IntN(3), end-n) {
			e := event.Event{
				ID: idOf(n), Type: event.TypeStop, Time: time.Now().Add(-time.Duration(r.IntN(72*3600)) * time.Second),
				Session: fmt.Sprint("numbered-", first), Project: fmt.Sprint("example.com/project", r.IntN(3)), Model: "claude-sonnet-4-5",
			}
			switch kind := r.IntN(200); {
			case kind == 0:
				e.Attempt = -1
			case kind < 30:
				e.Verdict, e.Action, block = event.Unproven, event.Blocked, e.ID
				e.Findings = []event.Finding{{Rule: policy.UnprovenClaim, Version: 1, Mode: event.Block}}
			case kind < 60 && block != "":
				e.Type, e.Stop, e.Result, block = event.TypeResult, block, event.Results[r.IntN(len(event.Results))], ""
			case kind > 80 && requests:
				e.Type, e.Request = event.TypeRequest, &event.Request{Tokens: event.Tokens{Input: int64(n), Output: r.Int64N(999)}}
			default:
				e.Verdict, e.Action, e.Micros = event.Proven, event.Allowed, r.Int64N(9000)
			}
			records, n = append(records, journal.Record{Event: e, Enrolment: enrolment, Detail: journal.Detail{Claim: canary}}), n+1
		}
		j.Appends = append(j.Appends, records)
	}
	return j
}

// run does the job in a process of its own, and returns which appends succeeded.
func (j job) run() (succeeded []bool, err error) {
	input, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	writer := exec.Command(os.Args[0], "write") //nolint:noctx // It ends by itself within moments.
	writer.Stdin, writer.Stderr, writer.Env = bytes.NewReader(input), os.Stderr, []string{"GORACE=atexit_sleep_ms=0"}
	out, err := writer.Output()
	if err != nil {
		return nil, err
	}
	return succeeded, json.Unmarshal(out, &succeeded)
}

// write is the writer process.
func write() error {
	var j job
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		return err
	}
	if j.Room > 0 {
		_, size, _ := journal.Tail(j.Dir)
		// The file that counts lost events has no blocks, so a real disk would let it grow.
		limit := max(uint64(size)+j.Room, uint64(scale.events))
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit}); err != nil {
			return err
		}
	}
	succeeded := make([]bool, len(j.Appends))
	for i, records := range j.Appends {
		succeeded[i] = journal.Append(j.Dir, records...) == nil
	}
	return json.NewEncoder(os.Stdout).Encode(succeeded)
}
