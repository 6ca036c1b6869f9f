package app

import (
	"cmp"
	"log/slog"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"stopgate/server/metrics"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func secureHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentSecurityPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		// With no-referrer, browsers would send "Origin: null" on our own forms.
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// observe counts and logs each request by its route's pattern, and never by
// its URL, which may hold a sign-in link. Successes are logged at debug level.
func observe(log *slog.Logger, process *metrics.Process) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			start, recorded := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
			status := http.StatusInternalServerError // unless the handler returns: a panic is a failure
			defer func() {
				route, took := chi.RouteContext(r.Context()).RoutePattern(), time.Since(start)
				process.Observe(route, status, w.Header(), took)
				level := slog.LevelDebug
				if status >= http.StatusBadRequest {
					level = slog.LevelInfo
				}
				log.Log(r.Context(), level, "request", "method", r.Method, "route", route, "status", status, "duration", took, "remote", r.RemoteAddr)
			}()
			next.ServeHTTP(recorded, r)
			status = cmp.Or(recorded.Status(), http.StatusOK)
		})
	}
}
