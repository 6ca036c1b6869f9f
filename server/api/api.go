// Package api serves reports as JSON.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/server/auth"
	"stopgate/server/reply"
	"stopgate/server/report"
	"stopgate/server/store"
)

// Handler answers programs that hold a read token.
type Handler struct {
	DB   *store.Store
	Auth *auth.Service
	Log  *slog.Logger
	Now  func() time.Time
}

// Mount adds the routes.
func (h *Handler) Mount(r chi.Router) {
	r = r.With(h.Auth.RequireToken(auth.Read))
	r.Get("/api/v1/summary", serve(h, (*report.View).Summary))
}

// serve answers with one of a view's reports.
func serve[T any](h *Handler, read func(*report.View, context.Context) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller := auth.From(r.Context())
		viewer := report.Viewer{ID: caller.ID, Email: caller.Email, Admin: caller.Role == auth.Admin}
		var result T
		view, err := report.Open(r.Context(), h.DB, viewer, r.URL.Query())
		if err == nil {
			result, err = read(view, r.Context())
		}
		_, badFilter := errors.AsType[*report.FilterError](err)
		switch {
		case badFilter:
			reply.Problem(w, http.StatusBadRequest, "bad_filter", err.Error())
		case errors.Is(err, report.ErrForbidden):
			reply.Problem(w, http.StatusForbidden, "forbidden", err.Error())
		case err != nil:
			reply.Unavailable(w, r, h.Log, err)
		default:
			reply.JSON(w, http.StatusOK, result)
		}
	}
}
