package report

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/agent/price"
)

// Totals are the figures of some set of stops and requests.
type Totals struct {
	Stops int64 `json:"stops"`
	// Blocks counts blocked stops.
	Blocks   int64 `json:"blocks"`
	Releases int64 `json:"releases"`
	// Caught counts the blocks whose check then failed.
	Caught int64 `json:"caught"`
	// FirstClaims counts the claims made before any block in their turn, and FirstProven those that were proven.
	FirstClaims int64  `json:"first_claims"`
	FirstProven int64  `json:"first_proven"`
	Tokens      Tokens `json:"tokens"`
	// Cost is an estimate in US dollars, which leaves out the Unpriced requests.
	Cost     float64 `json:"cost_usd"`
	Unpriced int64   `json:"unpriced_requests"`
}

// Tokens are the sums over some requests.
type Tokens struct {
	Requests int64 `json:"requests"`
	event.Tokens
}

// All returns the sum of the five classes.
func (t Tokens) All() int64 { return t.Prompt() + t.Output }

// Summary returns the view's totals.
func (v *View) Summary(ctx context.Context) (Totals, error) {
	groups, err := totalsBy[bool](ctx, v, "true", false)
	if total := groups[true]; total != nil {
		return *total, nil
	}
	return Totals{}, err
}

// totalsBy returns the view's totals for each value of a column of the rollups. "true" makes one group.
func totalsBy[K comparable](ctx context.Context, v *View, column string, fine bool) (map[K]*Totals, error) {
	groups := map[K]*Totals{}
	var group K
	var row Totals
	stops := v.rollup("stops", column, fine)
	rows, _ := v.db.Query(ctx, `
		SELECT `+column+`, sum(stops), sum(blocked), sum(released), sum(result_caught), sum(first_claims), sum(first_proven)`+
		stops.sql("")+`GROUP BY 1`, stops.args)
	fields := []any{&group, &row.Stops, &row.Blocks, &row.Releases, &row.Caught, &row.FirstClaims, &row.FirstProven}
	if _, err := pgx.ForEachRow(rows, fields, func() error { groups[group] = new(row); return nil }); err != nil {
		return nil, fmt.Errorf("sum stops: %w", err)
	}

	var key price.Key
	var t Tokens
	tokens := v.rollup("tokens", column, fine)
	rows, _ = v.db.Query(ctx, `
		SELECT m.name, s.* FROM (
			SELECT model_id, `+column+`, above, fast, us,
				sum(requests), sum(input), sum(output), sum(cache_read), sum(cache_write_5m), sum(cache_write_1h)`+
		tokens.sql("")+`GROUP BY 1, 2, 3, 4, 5) s JOIN models m ON m.id = s.model_id ORDER BY 1, 3, 4, 5, 6`, tokens.args)
	fields = []any{
		&key.Model, nil, &group, &key.Above, &key.Fast, &key.US,
		&t.Requests, &t.Input, &t.Output, &t.CacheRead, &t.CacheWrite5m, &t.CacheWrite1h,
	}
	_, err := pgx.ForEachRow(rows, fields, func() error {
		if groups[group] == nil {
			groups[group] = new(Totals)
		}
		groups[group].addTokens(v.prices, key, t)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("sum tokens: %w", err)
	}
	return groups, nil
}

func (t *Totals) addTokens(prices price.Table, key price.Key, more Tokens) {
	t.Tokens = Tokens{t.Tokens.Requests + more.Requests, t.Tokens.Add(more.Tokens)}
	if dollars, priced := prices.Cost(key, price.Tokens(more.Tokens)); priced {
		t.Cost += dollars
	} else {
		t.Unpriced += more.Requests
	}
}
