// Package ingest serves the routes that agents call.
package ingest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/auth"
	"stopgate/server/reply"
	"stopgate/server/store"
)

// Handler answers agents.
type Handler struct {
	Options
	DB   *store.Store
	Auth *auth.Service
	Log  *slog.Logger
	Now  func() time.Time
}

// Mount adds the routes.
func (h *Handler) Mount(r chi.Router) {
	r = r.With(h.Auth.RequireToken(auth.Ship))
	r.Post(event.EventsPath, h.events)
	r.Get(event.HelloPath, h.hello)
}

// problem is why a whole batch is turned away.
type problem struct {
	status        int
	code, message string
}

var tooLarge = &problem{
	http.StatusRequestEntityTooLarge, "too_large",
	fmt.Sprintf("a batch holds at most %d events and %d bytes", event.MaxBatchEvents, event.MaxBatchBytes),
}

func malformed(err error) *problem {
	return &problem{http.StatusBadRequest, "bad_batch", "the body is not a batch: " + err.Error()}
}

func (h *Handler) events(w http.ResponseWriter, r *http.Request) {
	caller := auth.From(r.Context())
	batch := &store.Batch{Person: caller.ID, Token: caller.Token, Received: h.Now()}
	var ack event.Ack
	body, p := readBody(w, r)
	if p == nil {
		ack, p = decodeBatch(body, batch)
	}
	if p != nil {
		reply.Problem(w, p.status, p.code, p.message)
		return
	}
	switch err := h.DB.Ingest(r.Context(), batch); {
	case errors.Is(err, store.ErrForeignMachine):
		reply.Problem(w, http.StatusForbidden, "foreign_machine", "this machine joined as another user; run `stopgate join` again")
	case err != nil:
		reply.Unavailable(w, r, h.Log, err)
	default:
		reply.JSON(w, http.StatusOK, ack)
	}
}

// readBody reads the whole upload before inflating it, since a broken connection is worth a retry and broken gzip is not.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, *problem) {
	if r.ContentLength > event.MaxBatchBytes {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, event.MaxBatchBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	}
	if err != nil {
		return nil, &problem{http.StatusRequestTimeout, "incomplete", "the body did not arrive whole; send it again"}
	}
	switch strings.ToLower(r.Header.Get("Content-Encoding")) {
	case "", "identity":
		return body, nil
	case "gzip":
		return inflate(body)
	default:
		return nil, &problem{http.StatusUnsupportedMediaType, "bad_encoding", "the body must be plain or gzip"}
	}
}

func inflate(packed []byte) ([]byte, *problem) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, malformed(err)
	}
	body, err := io.ReadAll(io.LimitReader(reader, event.MaxBatchBytes+1))
	if err != nil {
		return nil, malformed(err)
	}
	if len(body) > event.MaxBatchBytes {
		return nil, tooLarge
	}
	return body, nil
}
