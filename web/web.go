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
	signedIn := r.With(h.Auth.RequireSession(h.fail), middleware.WithValue(agentsKey{}, h.Agents))
	h.mountReports(signedIn)
	h.mountTeam(signedIn)
}

// handle reads a page's form, and makes its error into an error page.
func (h *Handler) handle(page func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		// An unread form would look like one whose fields are all empty.
		if r.Method == http.MethodPost && r.ParseForm() != nil {
			render(w, r, http.StatusBadRequest, errorPage("That form could not be read", "Nothing was changed. It may be too large: go back, and shorten it."))
		} else if err := page(w, r); err != nil {
			h.fail(w, r, err)
		}
	}
}

func (h *Handler) fail(w http.ResponseWriter, r *http.Request, err error) {
	switch _, badFilter := errors.AsType[*report.FilterError](err); {
	case badFilter:
		render(w, r, http.StatusBadRequest, errorPage("That filter does not work", err.Error()))
	case errors.Is(err, report.ErrForbidden), errors.Is(err, auth.ErrForbidden):
		render(w, r, http.StatusForbidden, errorPage("Not for this account", asSentence(err.Error())))
	case errors.Is(err, report.ErrNotFound):
		render(w, r, http.StatusNotFound, errorPage("Not found", asSentence(err.Error())))
	case r.Context().Err() != nil: // The browser has moved on.
	default:
		h.Log.Error("page failed", "path", r.URL.Path, "error", err)
		render(w, r, http.StatusServiceUnavailable, errorPage("The database did not answer", "Try again shortly. The server's log has the cause."))
	}
}

// NotFound answers a browser that asks for an address with no route.
func NotFound(w http.ResponseWriter, r *http.Request) {
	render(w, r, http.StatusNotFound, errorPage("Not found", "There is nothing at this address."))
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
