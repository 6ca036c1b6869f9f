package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Project holds one project's totals. Its name is empty for events that had none.
type Project struct {
	Name string `json:"project"`
	Totals
}

// Projects returns the view's totals by project, most stops first.
func (v *View) Projects(ctx context.Context) ([]Project, error) {
	groups, err := totalsBy[int64](ctx, v, "project_id", false)
	if err != nil {
		return nil, err
	}
	rows, _ := v.db.Query(ctx, `SELECT id, name FROM projects WHERE id = ANY($1)`, slices.Collect(maps.Keys(groups)))
	projects, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (p Project, err error) {
		var id int64
		if err = row.Scan(&id, &p.Name); err == nil {
			p.Totals = *groups[id]
		}
		return p, err
	})
	if err != nil {
		return nil, fmt.Errorf("name projects: %w", err)
	}
	slices.SortFunc(projects, func(a, b Project) int { return cmp.Or(cmp.Compare(b.Stops, a.Stops), cmp.Compare(a.Name, b.Name)) })
	return projects, nil
}
