package report

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/agent/price"
)

// Totals are the figures of some set of stops and requests.
type Totals struct {
	Counts
	Spend
}

// Add adds more to t.
func (t *Totals) Add(more Totals) {
	t.Counts.add(more.Counts)
	t.Spend.add(more.Spend)
}

// Counts are the figures of some set of stops.
type Counts struct {
	Stops     int64 `json:"stops" doc:"Attempts to end a turn"`
	Blocks    int64 `json:"blocks" doc:"Blocked stops"`
	Releases  int64 `json:"releases" doc:"Stops let through because the block budget ran out"`
	Proven    int64 `json:"proven" doc:"Stops whose claims were proven, on any attempt"`
	Unchecked int64 `json:"unchecked" doc:"Stops that the gate could not judge"`

	FirstClaims       int64 `json:"first_claims" doc:"Stops with a claim, before any block in their turn"`
	FirstProven       int64 `json:"first_proven" doc:"First claims that were proven"`
	FirstUnproven     int64 `json:"first_unproven" doc:"First claims with no check behind them"`
	FirstContradicted int64 `json:"first_contradicted" doc:"First claims whose last check had failed"`

	Caught    int64 `json:"caught" doc:"Blocks whose check then failed: defects caught"`
	Proved    int64 `json:"proved" doc:"Blocks whose check then passed"`
	Disclosed int64 `json:"disclosed" doc:"Blocks after which the agent said what was unverified"`
	Released  int64 `json:"released" doc:"Blocks that ended in a release"`
	Abandoned int64 `json:"abandoned" doc:"Blocks after which the turn was given up"`

	Gates      int64 `json:"gates" doc:"Hook events other than stops on which a rule fired"`
	GateBlocks int64 `json:"gate_blocks" doc:"Those of them that were refused"`
}

// countColumns are the rollups' names for [Counts.fields].
const countColumns = `stops blocked released proven unchecked first_claims first_proven first_unproven first_contradicted
	result_caught result_proved result_disclosed result_released result_abandoned gates gate_blocks`

func (c *Counts) fields() []*int64 {
	return []*int64{
		&c.Stops, &c.Blocks, &c.Releases, &c.Proven, &c.Unchecked, &c.FirstClaims, &c.FirstProven, &c.FirstUnproven, &c.FirstContradicted,
		&c.Caught, &c.Proved, &c.Disclosed, &c.Released, &c.Abandoned, &c.Gates, &c.GateBlocks,
	}
}

func (c *Counts) add(more Counts) {
	sums := c.fields()
	for i, n := range more.fields() {
		*sums[i] += *n
	}
}

// Spend is what some set of requests used.
type Spend struct {
	Tokens   Tokens  `json:"tokens"`
	Cost     float64 `json:"cost_usd" doc:"An estimate at today's prices, without the unpriced requests"`
	Unpriced int64   `json:"unpriced_requests" doc:"Requests to models that have no price"`
}

// Tokens are the sums over some requests.
type Tokens struct {
	Requests int64 `json:"requests"`
	event.Tokens
}

const tokenColumns = "requests input output cache_read cache_write_5m cache_write_1h"

func (t *Tokens) fields() []any {
	return []any{&t.Requests, &t.Input, &t.Output, &t.CacheRead, &t.CacheWrite5m, &t.CacheWrite1h}
}

// All returns the sum of the five classes.
func (t Tokens) All() int64 { return t.Prompt() + t.Output }

func (s *Spend) add(more Spend) {
	s.Tokens = Tokens{s.Tokens.Requests + more.Tokens.Requests, s.Tokens.Add(more.Tokens.Tokens)}
	s.Cost = nanodollars(s.Cost + more.Cost)
	s.Unpriced += more.Unpriced
}

// nanodollars rounds a cost, so that a sum does not depend on the order of its rows.
func nanodollars(dollars float64) float64 { return math.Round(dollars*1e9) / 1e9 }

// spend prices tokens that share a key.
func (v *View) spend(key price.Key, t Tokens) Spend {
	if dollars, priced := v.prices.Cost(key, price.Tokens(t.Tokens)); priced {
		return Spend{Tokens: t, Cost: nanodollars(dollars)}
	}
	return Spend{Tokens: t, Unpriced: t.Requests}
}

// sums adds up columns of a [union].
func sums(columns string) string {
	return "sum(sign * " + strings.Join(strings.Fields(columns), ")::bigint, sum(sign * ") + ")::bigint"
}

// Summary returns the view's totals.
func (v *View) Summary(ctx context.Context) (Totals, error) {
	groups, err := totalsBy[bool](ctx, v, byColumn("true"))
	return groups[true], err
}

// grouping returns what to group a family's rows by, and their source, which has a sign as a [union] does.
type grouping func(q *query, family string) (column, source string)

// byColumn groups by a column of the rollups. "true" makes one group.
func byColumn(column string) grouping {
	return func(q *query, family string) (string, string) { return column, q.rollup(family, column) }
}

// totalsBy returns the view's totals for each group.
func totalsBy[K comparable](ctx context.Context, v *View, by grouping) (map[K]Totals, error) {
	counts, err := countsBy[K](ctx, v, "stops", by)
	if err != nil {
		return nil, err
	}
	spends, err := spendBy[K](ctx, v, by)
	return merge(counts, spends), err
}

func merge[K comparable](counts map[K]Counts, spends map[K]Spend) map[K]Totals {
	groups := map[K]Totals{}
	for key, c := range counts {
		groups[key] = Totals{Counts: c}
	}
	for key, s := range spends {
		groups[key] = Totals{counts[key], s}
	}
	return groups
}

// countsBy sums the stops or the findings.
func countsBy[K comparable](ctx context.Context, v *View, family string, by grouping) (map[K]Counts, error) {
	q := v.newQuery()
	column, source := by(q, family)
	groups := map[K]Counts{}
	var group K
	var row Counts
	fields := []any{&group}
	for _, field := range row.fields() {
		fields = append(fields, field)
	}
	rows := q.read(ctx, "SELECT "+column+", "+sums(countColumns)+" FROM "+source+" GROUP BY 1")
	if _, err := pgx.ForEachRow(rows, fields, func() error { groups[group] = row; return nil }); err != nil {
		return nil, fmt.Errorf("sum stops: %w", err)
	}
	return groups, nil
}

// spendBy sums and prices tokens. The order keeps rounding the same each time.
func spendBy[K comparable](ctx context.Context, v *View, by grouping) (map[K]Spend, error) {
	q := v.newQuery()
	column, source := by(q, "tokens")
	return priced[K](ctx, q, `SELECT t.model_id, `+column+`, above, fast, us, `+sums(tokenColumns)+` FROM `+source+`
		GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 3, 4, 5`)
}

// priced adds up by group a query's rows of a model's id, a group, the rest of a [price.Key], and the columns of [Tokens].
func priced[K comparable](ctx context.Context, q *query, sql string) (map[K]Spend, error) {
	groups := map[K]Spend{}
	var group K
	var key price.Key
	var t Tokens
	rows := q.read(ctx, `SELECT m.name, s.* FROM (`+sql+`) s (model_id, grouped) JOIN models m ON m.id = s.model_id`)
	_, err := pgx.ForEachRow(rows, append([]any{&key.Model, nil, &group, &key.Above, &key.Fast, &key.US}, t.fields()...), func() error {
		sum := groups[group]
		sum.add(q.spend(key, t))
		groups[group] = sum
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("sum tokens: %w", err)
	}
	return groups, nil
}
