package metrics

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/price"
	"stopgate/server/store"
)

// The metrics that readTotals derives from metric_tokens, with what their label and sublabel hold.
const (
	metricTokens      = "tokens"       // class
	metricModelTokens = "model_tokens" // model, class; no project
)

// unnamed is the label of a project or model that an event did not name. To Prometheus, an empty label is no label.
const unnamed = "(none)"

// total is one stored sum.
type total struct {
	project string
	timely  bool
	labels  [2]string
	value   float64
}

// totals is all that the counters and histograms are made from.
type totals struct {
	// projects lists those with a label of their own, whether or not they have a total yet.
	projects []string
	// models lists those that have a price or that any event has named, some of them twice.
	models   []string
	byMetric map[string][]total
}

func readTotals(ctx context.Context, tx pgx.Tx) (totals, error) {
	stored := totals{byMetric: map[string][]total{}}
	names := map[int64]string{}
	var project int64
	var name string
	rows, _ := tx.Query(ctx, `SELECT id, name FROM projects WHERE id <= $1`, store.LastMetricProject)
	_, err := pgx.ForEachRow(rows, []any{&project, &name}, func() error {
		names[project] = cmp.Or(name, unnamed)
		stored.projects = append(stored.projects, names[project])
		return nil
	})
	if err != nil {
		return totals{}, err
	}
	err = tx.QueryRow(ctx, `SELECT ARRAY(SELECT name FROM models WHERE name <> '' UNION SELECT model FROM price_overrides)`).Scan(&stored.models)
	if err != nil {
		return totals{}, err
	}
	stored.models = slices.AppendSeq(append(stored.models, unnamed), maps.Keys(price.Builtin().Models))
	rows, _ = tx.Query(ctx, `
		WITH classes AS (
			SELECT project_id, model_id, class, count FROM metric_tokens,
				LATERAL (VALUES ('input', input), ('output', output), ('cache_read', cache_read),
					('cache_write_5m', cache_write_5m), ('cache_write_1h', cache_write_1h)) c (class, count))
		SELECT metric, project_id, timely, label, sublabel, total::float8 FROM metric_counts
		UNION ALL SELECT $1, project_id, false, class, '', sum(count) FROM classes GROUP BY project_id, class
		UNION ALL SELECT $2, 0, false, m.name, class, sum(count) FROM classes JOIN models m ON m.id = model_id GROUP BY m.name, class`,
		metricTokens, metricModelTokens)
	var metric string
	var row total
	_, err = pgx.ForEachRow(rows, []any{&metric, &project, &row.timely, &row.labels[0], &row.labels[1], &row.value}, func() error {
		row.project = names[project]
		stored.byMetric[metric] = append(stored.byMetric[metric], row)
		return nil
	})
	return stored, err
}
