package ingest_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

// The fuzzers stop short of Postgres, where one event that it rejects would stop its machine's delivery for good.
func TestMutatedEventsAreStoredOrRefusedOneByOne(t *testing.T) {
	golden, err := os.ReadFile("../../testdata/wire/batch.json")
	var batch event.Batch
	if err != nil || json.Unmarshal(golden, &batch) != nil {
		t.Fatal("read the golden batch:", err)
	}
	odd := append(strings.Fields(`null true 0 -1 1.5 1e400 100000000 1000000000 2147483648 9223372036854775807 nul [] {} [{}] [[null]]
		"" "other" "\u0000" "\ud800" "\\.\n" "'--" "stop" "gate" "request" "result" "plan" "handoff" "pause" "blocked" "caught"
		"0000-01-01T00:00:00Z" "9999-12-31T23:59:59-23:59" "2026-06-10T12:00:00Z" "01a2b3c4d5e600000000000000000002"`),
		"\"\xff\"", `"`+strings.Repeat("é", 100)+`"`)
	member := regexp.MustCompile(`("\w+"): ("[^"]*"|\w+)`)
	a, r := apptest.Start(t), rand.New(rand.NewPCG(1, 0))
	c := a.Token("dev@example.com", auth.Ship)
	events := make([]string, event.MaxBatchEvents)
	for i := range events {
		text := string(batch.Events[i%len(batch.Events)])
		members := member.FindAllStringSubmatch(text, -1)
		for range 1 + r.IntN(2) {
			m, other := members[1+r.IntN(len(members)-1)], members[1+r.IntN(len(members)-1)]
			text = strings.Replace(text, m[0], []string{m[1], m[1], other[1]}[r.IntN(3)]+":"+odd[r.IntN(len(odd))], 1)
		}
		events[i] = strings.Replace(text, members[0][0], fmt.Sprintf(`"id":"%032x"`, i), 1)
	}
	ack := c.ShipRaw(events...)
	if ack.Accepted+len(ack.Refused) != len(events) || min(ack.Accepted, len(ack.Refused)) < len(events)/10 {
		t.Errorf("%d accepted and %d refused of %d, want many of each", ack.Accepted, len(ack.Refused), len(events))
	}
	storetest.Expect(t, a.DB, `SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM requests)`, fmt.Sprintf("(%d)", ack.Accepted))
	storetest.CheckRollups(t, a.DB)
}
