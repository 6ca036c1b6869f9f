package metrics

import (
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"stopgate/agent/event"
)

// unmatched is the route label of a request that reached no route. Its path is the caller's text, and so is never a label.
const unmatched = "unmatched"

var (
	statusClasses = [...]string{"1xx", "2xx", "3xx", "4xx", "5xx"}
	// batchOutcomes names the answers to a batch. Any other is "invalid" below 500, and "failed" from there on.
	batchOutcomes = map[int]string{
		http.StatusOK: "stored", http.StatusBadRequest: "invalid", http.StatusUnauthorized: "unauthorized",
		http.StatusForbidden: "unauthorized", http.StatusRequestTimeout: "incomplete", http.StatusRequestEntityTooLarge: "too_large",
		http.StatusTooManyRequests: "throttled", http.StatusServiceUnavailable: "failed",
	}
)

// Process holds one replica's own figures, which start again with it. It is safe for concurrent use.
type Process struct {
	requests, batches *prometheus.CounterVec
	durations         *prometheus.HistogramVec
	collectors        []prometheus.Collector
}

// NewProcess returns the figures of a process that uses the given pool.
func NewProcess(pool *pgxpool.Pool) *Process {
	p := &Process{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "stopgate_http_requests_total", Help: "Requests that this replica answered, by route and class of status.",
		}, []string{"route", "status"}),
		batches: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "stopgate_http_batches_total", Help: "Batches of events that this replica answered, by outcome.",
		}, []string{"outcome"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "stopgate_http_request_duration_seconds", Help: "Time that this replica took to answer.",
			Buckets: []float64{.005, .025, .1, .25, 1, 5, 30},
		}, []string{"route"}),
	}
	p.collectors = []prometheus.Collector{
		p.requests, p.batches, p.durations, poolCollector(pool),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "stopgate_build_info", Help: "Always 1, with this replica's version.", ConstLabels: prometheus.Labels{"version": event.Version},
		}, func() float64 { return 1 }),
	}
	return p
}

// Expect starts the series of every route at zero, so that a first failure is an increase.
func (p *Process) Expect(routes chi.Routes) {
	start := func(_, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		p.durations.WithLabelValues(route)
		for _, class := range statusClasses[1:] {
			p.requests.WithLabelValues(route, class)
		}
		return nil
	}
	_, _ = start("", unmatched, nil), chi.Walk(routes, start) // start never fails.
	for _, outcome := range batchOutcomes {
		p.batches.WithLabelValues(outcome)
	}
}

// Observe counts an answered request. route is the pattern that it matched, or empty.
func (p *Process) Observe(route string, status int, header http.Header, took time.Duration) {
	if route == "" {
		route = unmatched
	}
	p.requests.WithLabelValues(route, statusClasses[min(status/100, len(statusClasses))-1]).Inc()
	p.durations.WithLabelValues(route).Observe(took.Seconds())
	if route == event.EventsPath {
		p.batches.WithLabelValues(batchOutcome(status, header)).Inc()
	}
}

func batchOutcome(status int, header http.Header) string {
	// A busy server, too, tells senders when to come back. A backlog can make it busy, and that is no failure.
	if header.Get("Retry-After") != "" {
		return batchOutcomes[http.StatusTooManyRequests]
	}
	if outcome, named := batchOutcomes[status]; named {
		return outcome
	}
	if status >= http.StatusInternalServerError {
		return batchOutcomes[http.StatusServiceUnavailable]
	}
	return batchOutcomes[http.StatusBadRequest]
}

func poolCollector(pool *pgxpool.Pool) prometheus.Collector {
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		count := func(name, help string, value float64) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.CounterValue, value)
		}
		s := pool.Stat()
		out <- gauge("stopgate_pool_max_connections", "Connections to the database that this replica may hold.", float64(s.MaxConns()))
		out <- gauge("stopgate_pool_busy_connections", "Connections in use.", float64(s.AcquiredConns()))
		out <- gauge("stopgate_pool_idle_connections", "Connections open and free.", float64(s.IdleConns()))
		count("stopgate_pool_acquires_total", "Times that a connection was taken from the pool.", float64(s.AcquireCount()))
		count("stopgate_pool_waits_total", "Times that no connection was free.", float64(s.EmptyAcquireCount()))
		count("stopgate_pool_wait_seconds_total", "Time spent waiting for a free connection.", s.EmptyAcquireWaitTime().Seconds())
	})
}
