package metrics

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	"stopgate/agent/event"
	"stopgate/server/store"
)

// stops gives every labelled project a series for each action, so that its first block is an increase.
func stops(ctx context.Context, db *store.Store, registry prometheus.Registerer) error {
	total := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "stopgate_stops_total", Help: "Attempts to end a turn, by what the hook did about them.",
	}, []string{"project", "action"})
	rows, _ := db.Query(ctx, `
		SELECT p.name, coalesce(c.label, 'allowed'), coalesce(sum(c.total), 0)
		FROM projects p LEFT JOIN metric_counts c ON c.project_id = p.id AND c.metric = $1
		WHERE p.id <= $2 + 1 GROUP BY 1, 2`, store.MetricStops, store.MaxMetricProjects)
	var project, action string
	var count float64
	_, err := pgx.ForEachRow(rows, []any{&project, &action, &count}, func() error {
		for _, each := range event.Actions {
			total.WithLabelValues(project, string(each))
		}
		total.WithLabelValues(project, action).Add(count)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the totals of stops: %w", err)
	}
	return registry.Register(total)
}
