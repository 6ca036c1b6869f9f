package ingest_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/ingest"
)

// door is ingest with options and a clock of its own.
type door struct {
	*apptest.App
	t       *testing.T
	routes  chi.Router
	elapsed atomic.Int64
}

func newDoor(t *testing.T, options ingest.Options) *door {
	d := &door{App: apptest.Start(t), t: t, routes: chi.NewRouter()}
	now := func() time.Time { return apptest.Now.Add(time.Duration(d.elapsed.Load())) }
	(&ingest.Handler{Options: options, DB: d.DB, Auth: d.Auth, Log: slog.Default(), Now: now}).Mount(d.routes)
	return d
}

func (d *door) post(c *apptest.Client, body io.Reader) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(d.t.Context(), http.MethodPost, event.EventsPath, body)
	request.Header = c.Header.Clone()
	answer := httptest.NewRecorder()
	d.routes.ServeHTTP(answer, request)
	return answer
}

func (d *door) want(c *apptest.Client, events, status int, retryAfter string) {
	d.t.Helper()
	answer := d.post(c, strings.NewReader(c.Batch(slices.Repeat([]string{c.Encode(apptest.Stop())}, events)...)))
	if got := answer.Header().Get("Retry-After"); answer.Code != status || got != retryAfter {
		d.t.Fatalf("%d events: got %d, Retry-After %q, want %d, %q\n%s", events, answer.Code, got, status, retryAfter, answer.Body)
	}
}

func TestATokenPastItsRateWaitsAlone(t *testing.T) {
	d := newDoor(t, ingest.Options{TokenRate: 100})
	noisy, quiet := d.Token("ci@example.com", auth.Ship), d.Token("ci@example.com", auth.Ship)
	d.want(noisy, 5000, http.StatusOK, "")
	d.want(noisy, 3000, http.StatusOK, "")
	d.want(noisy, 1, http.StatusTooManyRequests, "21")
	d.want(quiet, 1, http.StatusOK, "")
	d.elapsed.Add(int64(21 * time.Second))
	d.want(noisy, 0, http.StatusOK, "")
	d.want(noisy, 0, http.StatusTooManyRequests, "1")
	d.elapsed.Add(int64(time.Hour))
	d.want(noisy, 5000, http.StatusOK, "")
}

// stalled is an upload of unknown length that sends nothing until it is released.
type stalled struct {
	begun   chan<- struct{}
	release <-chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.begun <- struct{}{}
	<-s.release
	return 0, io.ErrUnexpectedEOF
}

func TestATokenWhoseUploadsStallHoldsUpNoOther(t *testing.T) {
	d := newDoor(t, ingest.Options{})
	noisy, quiet := d.Token("ci@example.com", auth.Ship), d.Token("dev@example.com", auth.Ship)
	const uploads = ingest.MaxTokenUploads + ingest.MaxTokenWaiting + 1
	begun, release, answers := make(chan struct{}, uploads), make(chan struct{}), make(chan int, uploads)
	var senders sync.WaitGroup
	defer senders.Wait()
	defer close(release)
	for range uploads {
		senders.Go(func() { answers <- d.post(noisy, stalled{begun, release}).Code })
	}
	if status := <-answers; status != http.StatusTooManyRequests {
		t.Errorf("the upload past the queue got %d, want 429", status)
	}
	for range ingest.MaxTokenUploads {
		<-begun
	}
	d.want(quiet, event.MaxBatchEvents, http.StatusOK, "")
	if len(begun) > 0 {
		t.Errorf("%d more of the token's uploads were read than the limit allows", len(begun))
	}
}
