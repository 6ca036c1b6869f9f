package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stopgate/server/app/apptest"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

func TestRetentionKeepsEveryTotalAndABackfillAddsNothing(t *testing.T) {
	a, c := start(t)
	events, _ := history(rand.New(rand.NewPCG(1, 0)), 6000)
	ship := func() {
		for batch := range slices.Chunk(events, 4000) {
			c.Ship(batch...)
		}
	}
	ship()
	totals := func() map[string]string {
		return storetest.Contents(t, a.DB, "events", "requests", "forgotten", "tokens")
	}
	before := totals()
	if deleted, err := a.DB.Expire(t.Context(), apptest.Now.Add(store.RetentionGrace), time.Hour); deleted != 0 || err != nil {
		t.Errorf("deleted %d events (%v) that had only just arrived", deleted, err)
	}

	const all = `(SELECT time FROM events UNION ALL SELECT time FROM requests) u`
	var old, recent int64
	err := a.DB.QueryRow(t.Context(), `SELECT count(*) FILTER (WHERE time < $1), count(*) FILTER (WHERE time >= $1) FROM `+all,
		apptest.Now.Add(-12*time.Hour)).Scan(&old, &recent)
	if err != nil || old < 2000 || recent == 0 {
		t.Fatalf("%d old and %d recent events (%v), want several batches of the one and some of the other", old, recent, err)
	}
	var deleted atomic.Int64
	var replicas sync.WaitGroup
	for range 2 {
		replicas.Go(func() {
			n, err := a.DB.Expire(t.Context(), apptest.Now.Add(36*time.Hour), 48*time.Hour)
			if deleted.Add(n); err != nil {
				t.Error(err)
			}
		})
	}
	ship()
	replicas.Wait()
	ship()
	if deleted.Load() != old {
		t.Errorf("deleted %d events, want %d", deleted.Load(), old)
	}
	storetest.Expect(t, a.DB, `SELECT count(*) FROM `+all, fmt.Sprintf("(%d)", recent))
	storetest.ExpectContents(t, totals(), before)
}
