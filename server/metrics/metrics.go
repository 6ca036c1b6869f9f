// Package metrics serves Prometheus the team's totals, which come from the
// database and are the same on every replica, and this process's own figures.
//
// No label names a person, a machine or a session, and each has a bounded number of values.
package metrics

import (
	"context"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"stopgate/server/auth"
	"stopgate/server/store"
)

// databaseTimeout leaves time to report a database that hangs before Prometheus gives up, after 10 seconds by default.
const databaseTimeout = 5 * time.Second

// Handler answers scrapes.
type Handler struct {
	DB      *store.Store
	Auth    *auth.Service
	Log     *slog.Logger
	Now     func() time.Time
	Process *Process
	// Token, if set, opens this route as a read token does, and is checked without the database.
	Token string
	// Refusals lists the reasons for which ingest refuses an event.
	Refusals []string
}

// Mount adds the route.
func (h *Handler) Mount(r chi.Router) { r.With(h.admit).Get("/metrics", h.scrape) }

// admit lets in the fixed token and read tokens. A token that cannot be looked
// up gets only the news that the database is down, which /readyz gives anyone.
func (h *Handler) admit(next http.Handler) http.Handler {
	forReaders := h.Auth.RequireToken(auth.Read)(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), databaseTimeout)
		defer cancel()
		r = r.WithContext(ctx)
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		bearer := strings.EqualFold(scheme, "Bearer")
		if bearer && h.Token != "" && subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(h.Token)) == 1 {
			next.ServeHTTP(w, r)
			return
		}
		if bearer {
			if err := h.DB.Ping(ctx); err != nil {
				h.answer(w, r, h.databaseDown(err))
				return
			}
		}
		forReaders.ServeHTTP(w, r)
	})
}

func (h *Handler) scrape(w http.ResponseWriter, r *http.Request) {
	team, err := h.readTeam(r.Context())
	if err != nil {
		team = h.databaseDown(err)
	}
	h.answer(w, r, team, h.Process.collectors...)
}

// readTeam reads every figure as of one moment, so that the two sides of a ratio agree.
func (h *Handler) readTeam(ctx context.Context) (samples, error) {
	team := databaseUp(1)
	err := pgx.BeginTxFunc(ctx, h.DB, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		stored, err := readTotals(ctx, tx)
		if err != nil {
			return fmt.Errorf("read the totals: %w", err)
		}
		for _, c := range counters(h.Refusals) {
			team = append(team, c.samples(stored)...)
		}
		team = append(team, histograms(stored)...)
		fleet, err := machines(ctx, tx, h.Now())
		team = append(team, fleet...)
		return err
	})
	return team, err
}

// databaseDown stands in for all the team's figures, since a zero would read as a counter's reset.
func (h *Handler) databaseDown(err error) samples {
	h.Log.Error("a scrape could not read the database", "error", err)
	return databaseUp(0)
}

func databaseUp(value float64) samples {
	return samples{gauge("stopgate_database_up", "Whether this scrape could read the database. At 0, the team's figures are left out.", value)}
}

func (h *Handler) answer(w http.ResponseWriter, r *http.Request, team samples, own ...prometheus.Collector) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(team)
	registry.MustRegister(own...)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorLog: slog.NewLogLogger(h.Log.Handler(), slog.LevelError)}).ServeHTTP(w, r)
}

// samples is a collector of figures that are already read.
type samples []prometheus.Metric

func (samples) Describe(chan<- *prometheus.Desc) {}

func (s samples) Collect(out chan<- prometheus.Metric) {
	for _, sample := range s {
		out <- sample
	}
}

func gauge(name, help string, value float64) prometheus.Metric {
	return prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, value)
}
