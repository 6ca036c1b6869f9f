package faults

import (
	"fmt"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/shipper"
	"stopgate/server/store/storetest"
)

// ledger is the test's own account of what was written.
type ledger struct {
	// written counts the numbered events, and hooks the real hooks.
	written, hooks int

	mu sync.Mutex
	// kept holds the events whose append succeeded: true if the server must store one, and false if it must refuse it.
	kept map[string]bool
}

func newLedger() *ledger { return &ledger{kept: map[string]bool{}} }

// number returns the first of n new numbers.
func (l *ledger) number(n int) int {
	l.written += n
	return l.written - n
}

func (l *ledger) record(j job, succeeded []bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, ok := range succeeded {
		for _, record := range j.Appends[i] {
			if ok {
				l.kept[record.ID] = !refusable(&record.Event)
			}
		}
	}
}

func (w *world) audit() {
	t, db := w.t, w.server.Database()
	rows, _ := db.Query(t.Context(), `SELECT id::text FROM (SELECT id FROM events UNION ALL SELECT id FROM requests) u WHERE id::text LIKE 'f%'`)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(t, err)
	copies := map[string]int{}
	for _, id := range ids {
		copies[strings.ReplaceAll(id, "-", "")]++
	}
	status, err := shipper.ReadStatus(w.dir)
	must(t, err)
	stored, quarantined, drops := int64(len(copies)), status.Quarantined, status.Dropped
	t.Logf("seed %d: %d written = %d stored + %d quarantined + %+v; %d hooks, %d lost replies, %d of %d kills with a batch under way",
		*seed, w.written, stored, quarantined, drops, w.hooks, w.proxy.lost.Load(), w.midBatch, 4*scale.cycles)

	if int64(w.written) != stored+quarantined+drops.Total() || len(ids) != len(copies) || status.Backlog != 0 {
		t.Errorf("the account does not add up: %d rows, and %d events wait", len(ids), status.Backlog)
	}
	if w.written < scale.events || quarantined == 0 || drops.Torn == 0 || drops.Unwritten == 0 || w.midBatch == 0 {
		t.Error("a fault never struck")
	}
	// Below the cap, only what was never written whole may be dropped.
	var wrong []string
	for id, want := range w.kept {
		if want != (copies[id] == 1) {
			wrong = append(wrong, id)
		}
	}
	if len(wrong) > 0 || drops.Evicted > 0 {
		t.Errorf("%d events were evicted, and %d are stored or missing wrongly: %.300s", drops.Evicted, len(wrong), fmt.Sprint(wrong))
	}
	storetest.Expect(t, db, `SELECT count(*), count(DISTINCT session_id) FROM events WHERE type = 'session'`, fmt.Sprintf("(%d,%[1]d)", w.hooks))
	storetest.Expect(t, db, `SELECT backlog, quarantined, dropped FROM machines`, fmt.Sprintf("(0,%d,%d)", quarantined, drops.Total()))
	storetest.CheckRollups(t, db)
}
