// Package web serves the dashboard: server-rendered pages and their embedded assets.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/store"
)

// maxFormBytes is far above any form on these pages.
const maxFormBytes = 64 << 10

// Handler answers browsers.
type Handler struct {
	DB   *store.Store
	Auth *auth.Service
	Log  *slog.Logger
	Now  func() time.Time
	// Agents says that the server hands out the agent, so that one line installs it.
	Agents bool
}

// Mount adds the routes.
func (h *Handler) Mount(r chi.Router) {
	r.Get("/static/*", serveAsset)
	h.mountSignIn(r)
	signedIn := r.With(h.Auth.RequireSession, middleware.WithValue(agentsKey{}, h.Agents))
	h.mountReports(signedIn)
	h.mountTeam(signedIn)
}

// handle makes a page's error into an error page.
func (h *Handler) handle(page func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		err := page(w, r)
		_, badFilter := errors.AsType[*report.FilterError](err)
		switch {
		case err == nil:
		case badFilter:
			render(w, r, http.StatusBadRequest, errorPage("That filter does not work", err.Error()))
		case errors.Is(err, report.ErrForbidden), errors.Is(err, auth.ErrForbidden):
			render(w, r, http.StatusForbidden, errorPage("Not for this account", err.Error()))
		case errors.Is(err, report.ErrNotFound):
			render(w, r, http.StatusNotFound, errorPage("Not found", err.Error()))
		case r.Context().Err() != nil: // The browser has moved on.
		default:
			h.Log.Error("page failed", "path", r.URL.Path, "error", err)
			render(w, r, http.StatusServiceUnavailable, errorPage("The database did not answer", "Try again shortly. The server's log has the cause."))
		}
	}
}

func render(w http.ResponseWriter, r *http.Request, status int, page templ.Component) {
	r = r.WithContext(withAddress(r))
	templ.Handler(page, templ.WithStatus(status)).ServeHTTP(w, r)
}

type bannerKey struct{}

// WithBanner returns a context whose pages all carry a line of text, such as that their data is made up.
func WithBanner(ctx context.Context, text string) context.Context {
	return context.WithValue(ctx, bannerKey{}, text)
}

func banner(ctx context.Context) string {
	text, _ := ctx.Value(bannerKey{}).(string)
	return text
}
