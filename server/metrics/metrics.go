// Package metrics serves Prometheus the totals in the database, which are the same on every replica.
package metrics

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"stopgate/server/auth"
	"stopgate/server/reply"
	"stopgate/server/store"
)

// Handler answers scrapes.
type Handler struct {
	DB   *store.Store
	Auth *auth.Service
	Log  *slog.Logger
}

// Mount adds the route.
func (h *Handler) Mount(r chi.Router) {
	r.With(h.Auth.RequireToken(auth.Read)).Get("/metrics", h.scrape)
}

// sources each read some metrics from the database into a scrape's registry.
var sources = []func(context.Context, *store.Store, prometheus.Registerer) error{stops, tokens}

// scrape fails whole when the database does, since a zero would read as a counter's reset.
func (h *Handler) scrape(w http.ResponseWriter, r *http.Request) {
	registry := prometheus.NewRegistry()
	for _, source := range sources {
		if err := source(r.Context(), h.DB, registry); err != nil {
			reply.Unavailable(w, r, h.Log, err)
			return
		}
	}
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}
