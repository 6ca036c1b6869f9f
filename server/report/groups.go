package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Project holds one project's totals.
type Project struct {
	Name string `json:"project" doc:"Empty for events that had none"`
	Totals
}

// Model holds one model's totals, and the rates by which models are compared.
type Model struct {
	Name string `json:"model" doc:"Empty for events that had none"`
	Totals
	UnprovenRate     *Estimate `json:"unproven_per_100" doc:"Per hundred first claims"`
	ContradictedRate *Estimate `json:"contradicted_per_100" doc:"Per hundred first claims"`
	ProvenCost       *Estimate `json:"cost_per_proven_stop_usd" doc:"Null with no proven stop, or any unpriced request"`
}

// Person holds what one person's agents used. It has no verdicts, which would make it a leaderboard.
type Person struct {
	Email string `json:"person" doc:"Empty for people who were erased"`
	Spend
}

// Projects returns the view's totals by project, most stops first.
func (v *View) Projects(ctx context.Context) (Page[Project], error) {
	counts, err := countsBy[int64](ctx, v, "stops", byColumn("project_id"))
	if err != nil {
		return Page[Project]{}, err
	}
	spends, err := spendBy[int64](ctx, v, func(q *query, family string) (string, string) {
		source := q.rollup(family, "project_id")
		if ids := v.busiest(counts); ids != nil {
			source += " WHERE project_id = ANY(" + q.arg(ids) + ")"
		}
		return "project_id", source
	})
	if err != nil {
		return Page[Project]{}, err
	}
	rows, err := named(ctx, v, "SELECT id, name FROM projects", merge(counts, spends), func(name string, t Totals) Project { return Project{name, t} })
	if err != nil {
		return Page[Project]{}, err
	}
	slices.SortFunc(rows, func(a, b Project) int { return cmp.Or(cmp.Compare(b.Stops, a.Stops), cmp.Compare(a.Name, b.Name)) })
	return cut(v, rows, func(p Project) string { return p.Name })
}

// busiest returns the projects that can be on a short first page, so that only their tokens are summed, or nil if any can.
func (v *View) busiest(counts map[int64]Counts) []int64 {
	if v.After != "" || v.Limit == 0 || len(counts) <= v.Limit {
		return nil
	}
	ids := slices.SortedFunc(maps.Keys(counts), func(a, b int64) int { return cmp.Compare(counts[b].Stops, counts[a].Stops) })
	fewest := counts[ids[v.Limit-1]].Stops
	if fewest == 0 {
		return nil
	}
	return slices.DeleteFunc(ids, func(id int64) bool { return counts[id].Stops < fewest })
}

// Models returns the view's totals by model, most stops first.
func (v *View) Models(ctx context.Context) (Page[Model], error) {
	groups, err := totalsBy[int64](ctx, v, byColumn("model_id"))
	if err != nil {
		return Page[Model]{}, err
	}
	rows, err := named(ctx, v, "SELECT id, name FROM models", groups, func(name string, t Totals) Model {
		return Model{name, t, perHundred(t.FirstUnproven, t.FirstClaims), perHundred(t.FirstContradicted, t.FirstClaims), t.CostPerProven()}
	})
	if err != nil {
		return Page[Model]{}, err
	}
	slices.SortFunc(rows, func(a, b Model) int { return cmp.Or(cmp.Compare(b.Stops, a.Stops), cmp.Compare(a.Name, b.Name)) })
	return cut(v, rows, func(m Model) string { return m.Name })
}

// People returns the usage of each person whom the viewer may see, in the order of their addresses.
func (v *View) People(ctx context.Context) (Page[Person], error) {
	groups, err := spendBy[int64](ctx, v.own(), byColumn("person_id"))
	if err != nil {
		return Page[Person]{}, err
	}
	rows, err := named(ctx, v, "SELECT id, email FROM users", groups, func(email string, s Spend) Person { return Person{email, s} })
	if err != nil {
		return Page[Person]{}, err
	}
	slices.SortFunc(rows, func(a, b Person) int { return cmp.Compare(a.Email, b.Email) })
	return cut(v, rows, func(p Person) string { return p.Email })
}

// named makes a row of each group that has any figure, with the name that a query gives its id.
func named[G comparable, R any](ctx context.Context, v *View, names string, groups map[int64]G, row func(string, G) R) ([]R, error) {
	byID := map[int64]string{}
	var id int64
	var name string
	found, _ := v.db.Query(ctx, names+" WHERE id = ANY($1)", slices.Collect(maps.Keys(groups)))
	if _, err := pgx.ForEachRow(found, []any{&id, &name}, func() error { byID[id] = name; return nil }); err != nil {
		return nil, fmt.Errorf("look up names: %w", err)
	}
	var rows []R
	var zero G
	for id, group := range groups {
		if group != zero {
			rows = append(rows, row(byID[id], group))
		}
	}
	return rows, nil
}

// MaxChoices keeps a menu quick to open. A project past it is reached from the table of projects.
const MaxChoices = 500

// Choices are the values on offer for each filter.
type Choices struct{ Projects, People, Models, Rules []string }

// Choices returns the names that the viewer may filter by, in alphabetical order.
func (v *View) Choices(ctx context.Context) (c Choices, err error) {
	err = v.db.QueryRow(ctx, `SELECT
		ARRAY(SELECT name FROM projects WHERE id > 1 ORDER BY 1 LIMIT $1),
		ARRAY(SELECT email FROM users WHERE $2 OR id = $3 ORDER BY 1 LIMIT $1),
		ARRAY(SELECT name FROM models WHERE id > 1 ORDER BY 1 LIMIT $1),
		ARRAY(SELECT name FROM rules WHERE id > 1 ORDER BY 1 LIMIT $1)`,
		MaxChoices, v.viewer.SeesEveryone, v.viewer.ID).Scan(&c.Projects, &c.People, &c.Models, &c.Rules)
	if err != nil {
		return c, fmt.Errorf("list the filters' choices: %w", err)
	}
	return c, nil
}
