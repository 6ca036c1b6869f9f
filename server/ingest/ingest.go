// Package ingest serves the routes that agents call.
package ingest

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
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

	admission *admission
}

// Mount adds the routes.
func (h *Handler) Mount(r chi.Router) {
	h.admission = newAdmission(h.Options)
	h.mountJoin(r)
	r = r.With(h.Auth.RequireToken(auth.Ship))
	r.Post(event.EventsPath, h.events)
	r.Get(event.HelloPath, h.hello)
}

// problem is why a whole batch is turned away.
type problem struct {
	status        int
	code, message string
	retryAfter    time.Duration
}

func (p *problem) Error() string { return p.message }

var tooLarge = &problem{
	status: http.StatusRequestEntityTooLarge, code: "too_large",
	message: fmt.Sprintf("a batch holds at most %d events, %d findings and %d bytes", event.MaxBatchEvents, MaxBatchFindings, event.MaxBatchBytes),
}

func malformed(err error) *problem {
	return &problem{status: http.StatusBadRequest, code: "bad_batch", message: "the body is not a batch: " + err.Error()}
}

func (h *Handler) events(w http.ResponseWriter, r *http.Request) {
	ack, err := h.take(w, r)
	switch p, turnedAway := errors.AsType[*problem](err); {
	case turnedAway:
		if p.retryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(p.retryAfter.Seconds())))
		}
		reply.Problem(w, p.status, p.code, p.message)
	case errors.Is(err, store.ErrForeignMachine):
		reply.Problem(w, http.StatusForbidden, "foreign_machine", "this machine joined as another user; run `stopgate join` again")
	case err != nil:
		reply.Unavailable(w, r, h.Log, err)
	default:
		reply.JSON(w, http.StatusOK, ack)
	}
}

// take reads, decodes and stores a batch, each when its turn has come.
func (h *Handler) take(w http.ResponseWriter, r *http.Request) (ack event.Ack, err error) {
	ctx, caller, a := r.Context(), auth.From(r.Context()), h.admission
	upload, p := announced(r)
	if p != nil {
		return ack, p
	}
	sender, p := a.arrive(caller.Token, h.Now())
	if p != nil {
		return ack, p
	}
	defer func() { a.leave(sender, ack.Accepted+len(ack.Refused), h.Now()) }()
	if !acquire(ctx, sender.uploads, 1) {
		return ack, tokenBusy
	}
	defer sender.uploads.Release(1)
	if !acquire(ctx, a.bytes, upload.size) {
		return ack, serverBusy
	}
	defer a.bytes.Release(upload.size)
	body, p := readBody(w, r)
	if p != nil {
		return ack, p
	}

	if !acquire(ctx, a.decoded, 1) {
		return ack, serverBusy
	}
	defer a.decoded.Release(1)
	if upload.gzipped {
		if body, p = inflate(body); p != nil {
			return ack, p
		}
	}
	batch := &store.Batch{Person: caller.ID, Token: caller.Token, Received: h.Now()}
	if ack, p = decodeBatch(body, batch); p != nil {
		return ack, p
	}
	batch.Machine.Ephemeral = batch.Machine.Ephemeral || caller.Service
	ack.Policy = caller.Policy
	return ack, h.DB.Ingest(ctx, batch)
}
