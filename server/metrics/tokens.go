package metrics

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	"stopgate/server/store"
)

func tokens(ctx context.Context, db *store.Store, registry prometheus.Registerer) error {
	total := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "stopgate_tokens_total", Help: "Tokens in model requests, by the class in which they are priced.",
	}, []string{"project", "model", "class"})
	rows, _ := db.Query(ctx, `
		SELECT p.name, m.name, c.class, sum(c.count)
		FROM metric_tokens t JOIN projects p ON p.id = t.project_id JOIN models m ON m.id = t.model_id,
			LATERAL (VALUES ('input', input), ('output', output), ('cache_read', cache_read),
				('cache_write_5m', cache_write_5m), ('cache_write_1h', cache_write_1h)) c (class, count)
		GROUP BY 1, 2, 3`)
	var project, model, class string
	var count float64
	_, err := pgx.ForEachRow(rows, []any{&project, &model, &class, &count}, func() error {
		total.WithLabelValues(project, model, class).Add(count)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the totals of tokens: %w", err)
	}
	return registry.Register(total)
}
