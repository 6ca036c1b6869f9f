package report

import (
	"cmp"
	"context"
	"slices"

	"stopgate/agent/price"
)

// Source says where a model's prices come from.
type Source string

// The sources.
const (
	Unpriced Source = "unpriced"
	Override Source = "override"
	List     Source = "list"
)

// Price is what a model costs, in US dollars per million tokens.
type Price struct {
	Name   string `json:"model"`
	Source Source `json:"source" doc:"list, override, or unpriced, whose rates mean nothing"`
	Seen   bool   `json:"seen" doc:"Whether any agent has reported it"`
	price.Model
}

// Prices returns every model that has a price or was reported, whatever the filter: the reported ones first.
func (v *View) Prices(ctx context.Context) (Page[Price], error) {
	overrides, err := v.db.PriceOverrides(ctx)
	if err != nil {
		return Page[Price]{}, err
	}
	rows, _ := v.db.Query(ctx, `SELECT name FROM models WHERE id > 1`)
	seen, err := collect(rows, "models", func(name *string) []any { return []any{name} })
	if err != nil {
		return Page[Price]{}, err
	}
	var all []Price
	for name, model := range v.prices.Models {
		p := Price{name, List, slices.Contains(seen, name), model}
		if _, overridden := overrides[name]; overridden {
			p.Source = Override
		}
		all = append(all, p)
	}
	for _, name := range seen {
		if _, priced := v.prices.Models[name]; !priced {
			all = append(all, Price{Name: name, Source: Unpriced, Seen: true})
		}
	}
	rank := func(p Price) int {
		if p.Source == List && !p.Seen {
			return 3
		}
		return slices.Index([]Source{Unpriced, Override, List}, p.Source)
	}
	slices.SortFunc(all, func(a, b Price) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Name, b.Name)) })
	return cut(v, all, func(p Price) string { return p.Name })
}
