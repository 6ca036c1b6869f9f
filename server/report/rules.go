package report

import (
	"cmp"
	"context"
	"slices"
)

// Rule holds how often one rule fired, and what came of it.
type Rule struct {
	Name   string   `json:"rule"`
	Fired  int64    `json:"fired" doc:"Stops and other hook events on which it fired, in any mode"`
	Rate   *float64 `json:"fired_per_100_stops" doc:"Null with no stops"`
	Blocks int64    `json:"blocks" doc:"Stops and calls that it blocked"`

	Caught    int64 `json:"caught" doc:"Its blocks whose check then failed"`
	Proved    int64 `json:"proved"`
	Disclosed int64 `json:"disclosed"`
	Released  int64 `json:"released"`
	Abandoned int64 `json:"abandoned"`

	// Spend is that of the requests that answered its blocks.
	Spend
	Opinions
	Precision *Estimate `json:"precision" doc:"Right and accepted, over those and wrong; null with none"`
}

// Rules returns the rules that fired in the view, the most frequent first.
func (v *View) Rules(ctx context.Context) (Page[Rule], error) {
	byID, err := v.ruleFigures(ctx)
	if err != nil {
		return Page[Rule]{}, err
	}
	everyRule := *v
	everyRule.Rule = ""
	all, err := countsBy[bool](ctx, &everyRule, "stops", byColumn("true"))
	if err != nil {
		return Page[Rule]{}, err
	}
	rows, err := named(ctx, v, "SELECT id, name FROM rules", byID, func(name string, r Rule) Rule {
		r.Name, r.Precision = name, share(r.Right+r.Accepted, r.Judged())
		if stops := all[true].Stops; stops > 0 {
			r.Rate = new(100 * float64(r.Fired) / float64(stops))
		}
		return r
	})
	if err != nil {
		return Page[Rule]{}, err
	}
	slices.SortFunc(rows, func(a, b Rule) int { return cmp.Or(cmp.Compare(b.Fired, a.Fired), cmp.Compare(a.Name, b.Name)) })
	return cut(v, rows, func(r Rule) string { return r.Name })
}

func (v *View) ruleFigures(ctx context.Context) (map[int64]Rule, error) {
	// One query serves both: a rule's findings in block mode are under its id, and the others under its negative.
	counts, err := countsBy[int64](ctx, v, "findings", byColumn("CASE mode WHEN 'block' THEN rule_id ELSE -rule_id END"))
	if err != nil {
		return nil, err
	}
	spends, err := spendBy[int64](ctx, v, func(q *query, family string) (string, string) {
		return "rule_id", q.rollup(byRule[family], "")
	})
	if err != nil {
		return nil, err
	}
	opinions, err := v.opinions(ctx)
	if err != nil {
		return nil, err
	}
	rules := map[int64]Rule{}
	add := func(id int64) {
		blocking, milder := counts[id], counts[-id]
		rules[id] = Rule{
			Fired: blocking.Stops + blocking.Gates + milder.Stops + milder.Gates, Blocks: blocking.Blocks + blocking.GateBlocks,
			Caught: blocking.Caught, Proved: blocking.Proved, Disclosed: blocking.Disclosed, Released: blocking.Released, Abandoned: blocking.Abandoned,
			Spend: spends[id], Opinions: opinions[id],
		}
	}
	for id := range counts {
		add(max(id, -id))
	}
	for id := range spends {
		add(id)
	}
	return rules, nil
}
