package store

import (
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/price"
)

// PerDollar is how many units of [MetricCost] make a dollar.
const PerDollar = 1e6

// totalCost prices the tokens that the batch adds to the metrics. Pages price
// all of history on reading; a counter priced that way would fall with a price.
func (w *writer) totalCost(ctx context.Context) error {
	added := w.sums[metricTokens]
	if len(added) == 0 {
		return nil
	}
	overrides, err := priceOverrides(ctx, w.tx)
	if err != nil {
		return err
	}
	prices := price.Builtin().With(overrides)
	names := map[int64]string{}
	var id int64
	var name string
	rows, _ := w.tx.Query(ctx, `SELECT id, name FROM models`)
	if _, err := pgx.ForEachRow(rows, []any{&id, &name}, func() error { names[id] = name; return nil }); err != nil {
		return fmt.Errorf("look up the models to price: %w", err)
	}
	for k, v := range added {
		project, timely, model, above, fast, us := k.numbers[0], k.numbers[1], names[k.numbers[2]], k.numbers[3], k.numbers[4], k.numbers[5]
		dollars, priced := prices.Cost(price.Key{Model: model, Above: int32(above), Fast: fast != 0, US: us != 0},
			price.Tokens{Input: v[1], Output: v[2], CacheRead: v[3], CacheWrite5m: v[4], CacheWrite1h: v[5]})
		if row := keyOf(project, timely); priced {
			w.sums.add(metricCounts, row.with(MetricCost, model), int64(math.Round(dollars*PerDollar)))
		} else {
			w.sums.add(metricCounts, row.with(MetricUnpriced), v[1]+v[2]+v[3]+v[4]+v[5])
		}
	}
	return nil
}
