package load

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/e2e/harness"
	"stopgate/server/store/storetest"
)

var count = flag.Int64("events", 5_000_000, "how many events the ingest benchmark sends")

// sample returns the ith event of a busy team: of every ten, nine are requests, whose ids are hashes.
func sample(i int64, now time.Time) string {
	common := fmt.Sprintf(`"time":%q,"session":"session-%d","project":"example.com/acme/app%d","model":"claude-sonnet-4-5"`,
		now.Format(time.RFC3339Nano), i/100, i/1000%50)
	switch {
	case i%100 == 0:
		return `{"id":"` + event.NewID(now) + `","type":"stop",` + common +
			`,"verdict":"unproven","action":"blocked","findings":[{"rule":"unproven-claim","version":1,"mode":"block"}],"micros":2000}`
	case i%10 == 0:
		return `{"id":"` + event.NewID(now) + `","type":"stop",` + common + `,"verdict":"proven","action":"allowed","micros":2000}`
	default:
		return `{"id":"` + event.HashID(fmt.Sprint(i)) + `","type":"request",` + common +
			`,"request":{"input":10,"output":200,"cache_read":30000,"cache_write_5m":500,"cache_write_1h":0}}`
	}
}

// BenchmarkIngest sends full batches from four machines. It then empties the two tables and, as the floor,
// loads the same rows into them with plain COPY, in transactions of the same size on one connection.
func BenchmarkIngest(b *testing.B) {
	server := harness.NewServer(b)
	// Machines compress their own batches, so that is not done on the server's time.
	senders, bodies := make([]sender, 4), make([][][]byte, 4)
	for n := range senders {
		senders[n] = newSender(b, server, n)
	}
	var sent int64
	for n := 0; sent < *count; n, sent = (n+1)%len(senders), sent+event.MaxBatchEvents {
		now := time.Now()
		bodies[n] = append(bodies[n], packed(senders[n].batch(event.MaxBatchEvents, func(i int) string { return sample(sent+int64(i), now) })))
	}
	var machines sync.WaitGroup
	peak, began := server.WatchMemory(), time.Now()
	for n, s := range senders {
		machines.Go(func() {
			for _, body := range bodies[n] {
				if answer := s.post(body, http.StatusOK); !strings.Contains(answer, `"accepted":5000`) {
					b.Errorf("got %.200s", answer)
				}
			}
		})
	}
	machines.Wait()
	seconds := time.Since(began).Seconds()
	b.ReportMetric(float64(peak()), "MiB")
	rate, floor := float64(sent)/seconds, float64(sent)/copyAgain(b, server, sent).Seconds()
	b.ReportMetric(seconds, "s")
	b.ReportMetric(rate, "events/s")
	b.ReportMetric(floor, "copied/s")
	b.ReportMetric(rate/floor, "ratio")
	b.ReportMetric(0, "ns/op")
}

func copyAgain(b *testing.B, server *harness.Server, want int64) (took time.Duration) {
	db := server.Database()
	storetest.Expect(b, db, `SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM requests)`, fmt.Sprintf("(%d)", want))
	conn, err := db.Acquire(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	defer conn.Release()
	for _, table := range []string{"requests", "events"} {
		var rows bytes.Buffer
		if _, err := conn.Conn().PgConn().CopyTo(b.Context(), &rows, "COPY "+table+" TO STDOUT"); err != nil {
			b.Fatal(err)
		}
		storetest.Exec(b, db, "TRUNCATE "+table+"; CHECKPOINT")
		for rest := rows.Bytes(); len(rest) > 0; {
			end := 0
			for n := 0; n < event.MaxBatchEvents && end < len(rest); n++ {
				end += bytes.IndexByte(rest[end:], '\n') + 1
			}
			began := time.Now()
			if _, err := conn.Conn().PgConn().CopyFrom(b.Context(), bytes.NewReader(rest[:end]), "COPY "+table+" FROM STDIN"); err != nil {
				b.Fatal(err)
			}
			took, rest = took+time.Since(began), rest[end:]
		}
	}
	return took
}
