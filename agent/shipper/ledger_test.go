package shipper

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stopgate/agent/event"
)

// misbehave answers the coming batches in the given ways, and then as it should.
// It adds to refused the sessions whose events it has refused for good.
func (r *rig) misbehave(ways []string, refused map[string]bool) {
	refuse := func(raw json.RawMessage) {
		var e event.Event
		_ = json.Unmarshal(raw, &e)
		refused[e.Session] = true
	}
	r.answerWith(func(w http.ResponseWriter, batch event.Batch) bool {
		if len(ways) == 0 || len(batch.Events) == 0 {
			return false
		}
		way := ways[0]
		switch ways = ways[1:]; way {
		case "lose the reply":
			r.store(batch)
			w.WriteHeader(http.StatusBadGateway)
		case "too large":
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		case "refuse all":
			for _, raw := range batch.Events {
				refuse(raw)
			}
			problem(w, http.StatusBadRequest, "no")
		case "refuse one":
			refuse(batch.Events[0])
			r.store(event.Batch{Events: batch.Events[1:]})
			_ = json.NewEncoder(w).Encode(event.Ack{Service: event.Service, Batch: batch.ID, Accepted: len(batch.Events) - 1, Refused: []event.Refusal{{Index: 0}}})
		default:
			return false
		}
		return true
	})
}

// In any order of faults, each event is acknowledged, quarantined or counted as dropped, once.
func TestEveryEventIsAccountedFor(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	steps := rapid.SliceOfN(rapid.SampledFrom([]string{"write", "write", "tear", "new segment", "evict", "flush"}), 1, 10)
	answers := rapid.SliceOfN(rapid.SampledFrom([]string{"accept", "lose the reply", "too large", "refuse all", "refuse one"}), 0, 4)
	rapid.Check(t, func(rt *rapid.T) {
		r := joinedRig(t)
		defer r.Close()
		var written, sent, torn int64
		write := func() {
			r.stops(teamProject, fmt.Sprint(written), fmt.Sprint(written+1))
			written += 2
		}
		write()
		refused := map[string]bool{}
		r.misbehave(answers.Draw(rt, "answers"), refused)
		for _, step := range steps.Draw(rt, "steps") {
			switch step {
			case "write":
				write()
			case "tear":
				r.appendRaw(`{"event":{"id":"1`)
				torn++
				write()
			case "new segment":
				segments, _ := filepath.Glob(r.dir.Path("journal", "*.jsonl"))
				last, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(segments[len(segments)-1]), ".jsonl"))
				must(t, os.WriteFile(r.dir.Path("journal", fmt.Sprint(last+1, ".jsonl")), nil, 0o600))
			case "evict":
				m, _ := loadMembership(r.dir)
				must(t, m.trim(r.dir, 0))
			case "flush":
				sent += r.flush().Sent
			}
		}
		r.answerWith(nil)
		sent += r.flush().Sent

		got, reached := r.status(), map[string]bool{}
		for _, session := range r.arrivals() {
			reached[session] = true
		}
		for session := range refused {
			reached[session] = true
		}
		if written != sent+got.Quarantined+got.Dropped.Evicted || int64(len(reached)) < written-got.Dropped.Evicted ||
			got.Quarantined != int64(len(refused)) || got.Dropped.Torn != torn || r.last.Dropped != got.Dropped.Total() {
			rt.Fatalf("%d written, %d torn, %d sent, %d refused, %d reached the server; status %+v; reported %+v",
				written, torn, sent, len(refused), len(reached), got, r.last)
		}
	})
}
