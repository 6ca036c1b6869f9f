package load

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/e2e/harness"
	"stopgate/server/store/storetest"
)

func TestServeAppliesItsRetentionAndRate(t *testing.T) {
	server := harness.NewServer(t, "--retention", "30d", "--token-rate", "1")
	s := newSender(t, server, 0)
	// Half of the stops are 29 days old, and half are 31.
	body := s.batch(event.MaxBatchEvents, func(i int) string {
		when := time.Now().AddDate(0, 0, -29-i%2*2).Format(time.RFC3339)
		return fmt.Sprintf(`{"id":%q,"type":"stop","time":%q}`, event.HashID(fmt.Sprint(i)), when)
	})
	s.post(body, http.StatusOK)
	storetest.Exec(t, server.Database(), `UPDATE events SET received_at = time`)

	server.Stop()
	server.Start()
	db := server.Database()
	harness.Eventually(t, func() error {
		var left int
		if err := db.QueryRow(t.Context(), `SELECT count(*) FROM events`).Scan(&left); err != nil || left != event.MaxBatchEvents/2 {
			return fmt.Errorf("%d events are left (%w), want half", left, err)
		}
		return nil
	})
	s.post(body, http.StatusOK)
	if got := server.Summary().Stops; got != event.MaxBatchEvents {
		t.Errorf("%d stops, want %d", got, event.MaxBatchEvents)
	}
	// A second batch can just get in on what the token has earned since.
	s.try(body)
	if reply := s.try(body); reply.status != http.StatusTooManyRequests || !strings.Contains(reply.text, "--token-rate") {
		t.Errorf("got %+v, want 429", reply)
	}
}
