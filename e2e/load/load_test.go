// Package load holds the built server to its memory and its other limits.
package load

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/e2e/harness"
	"stopgate/server/ingest"
	"stopgate/server/store"
)

// maxMiB is the memory that docs/limits.md promises.
const maxMiB = 200

func TestMain(m *testing.M) { harness.Main(m) }

// sender is a machine with a token of its own.
type sender struct {
	t                   testing.TB
	url, token, machine string
}

func newSender(t testing.TB, server *harness.Server, n int) sender {
	return sender{t, server.URL + event.EventsPath, server.Token(fmt.Sprintf("dev%d@example.com", n), "ship"), event.HashID(fmt.Sprint(n))}
}

// batch returns a batch of n events.
func (s sender) batch(n int, each func(i int) string) []byte {
	body := fmt.Appendf(nil, `{"id":"b","machine":{"id":%q},"events":[`, s.machine)
	for i := range n {
		body = append(append(body, each(i)...), ',')
	}
	return append(body[:len(body)-1], "]}"...)
}

func packed(body []byte) []byte {
	var out bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = zip.Write(body)
	_ = zip.Close()
	return out.Bytes()
}

type answer struct {
	status int
	text   string
	// busy says that the server asked for the batch again later.
	busy bool
}

func (s sender) try(body []byte) answer {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return answer{text: err.Error()}
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Expect", "100-continue") // An early refusal then never races with the upload.
	if body[0] != '{' {
		request.Header.Set("Content-Encoding", "gzip")
	}
	reply, err := patient.Do(request)
	if err != nil {
		return answer{text: err.Error()}
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err != nil {
		return answer{text: err.Error()}
	}
	return answer{reply.StatusCode, string(text), reply.Header.Get("Retry-After") != ""}
}

// post sends a body until the server is not too busy for it, as a shipper would.
func (s sender) post(body []byte, want int) {
	reply := s.try(body)
	for reply.busy {
		time.Sleep(100 * time.Millisecond)
		reply = s.try(body)
	}
	if reply.status != want {
		s.t.Errorf("a body of %d bytes got %d, want %d: %.200s", len(body), reply.status, want, reply.text)
	}
}

var patient = &http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Minute}}

func TestTheLargestBatchesOfManyTokensFitInMemory(t *testing.T) {
	server := harness.NewServer(t)
	bomb := packed(bytes.Repeat([]byte(" "), 8*event.MaxBatchBytes))
	var senders []sender
	for n := range 6 {
		senders = append(senders, newSender(t, server, n))
	}
	peak := server.WatchMemory()
	var uploads sync.WaitGroup
	for n, s := range senders {
		stop := func(kind string, i int, more string) string {
			return fmt.Sprintf(`{"id":%q,"type":"stop",%s}`, event.HashID(fmt.Sprint(kind, n, "/", i)), more)
		}
		note := `"note":"` + strings.Repeat("n", event.MaxBatchBytes/event.MaxBatchEvents-150) + `"`
		largest := s.batch(event.MaxBatchEvents, func(i int) string { return stop("large", i, note) })
		for want, bodies := range map[int][][]byte{
			http.StatusOK: {
				largest, packed(largest),
				s.batch(1, func(i int) string {
					return stop("deep", i, `"note":`+strings.Repeat("[", 4e6)+strings.Repeat("]", 4e6))
				}),
			},
			http.StatusRequestEntityTooLarge: {
				bomb, append(largest[:len(largest):len(largest)], bytes.Repeat([]byte(" "), event.MaxBatchBytes)...),
				s.batch(500, func(i int) string { return stop("findings", i, `"findings":[`+strings.Repeat("{},", 5000)+`{}]`) }),
			},
		} {
			for _, body := range bodies {
				uploads.Go(func() { s.post(body, want) })
			}
		}
		// The most rollup rows that a batch can touch. Only the one writer holds such rows.
		if n == 0 {
			const spread = `"findings":[{"rule":"a"},{"rule":"b"},{"rule":"c"},{"rule":"d"}],"session":"s%d","time":%q`
			body := s.batch(ingest.MaxBatchFindings/4, func(i int) string {
				return stop("spread", i, fmt.Sprintf(spread, i, time.Now().Add(-time.Duration(i)*store.Quarter).Format(time.RFC3339)))
			})
			uploads.Go(func() { s.post(body, http.StatusOK) })
		}
	}
	uploads.Wait()
	if got := peak(); got > maxMiB {
		t.Errorf("the server took %d MiB, want at most %d", got, maxMiB)
	} else {
		t.Logf("the server took %d MiB", got)
	}
	if got, want := server.Summary().Stops, (len(senders)+1)*event.MaxBatchEvents; got != want {
		t.Errorf("%d stops were stored, want %d", got, want)
	}
}
