package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/agent/price"
)

// Limits on distinct names. Past one, a new name counts as [Other] and its events keep their JSON.
const (
	// MaxProjects is above the number of active repositories in a large company.
	MaxProjects = 10_000
	// MaxModels leaves room for every model behind a gateway. One with a list price is always admitted.
	MaxModels = 500
	// MaxRules leaves room for rules from newer agents. One that this server knows is always admitted.
	MaxRules = 200
)

const otherID = 1

// dimension is a table that numbers names.
type dimension struct {
	table    string
	limit    int64
	reserved func(name string) bool
}

var (
	projects = dimension{"projects", MaxProjects, func(string) bool { return false }}
	rules    = dimension{"rules", MaxRules, func(name string) bool { return policy.Index(name) >= 0 }}
	models   = dimension{"models", MaxModels, func(name string) bool {
		_, priced := price.Builtin().Models[name]
		return priced
	}}
)

// names holds the ids of the names in a batch. The empty name has 0.
type names struct{ projects, models, rules map[string]int64 }

// folded reports whether a name got its id for being past the limit.
func folded(name string, id int64) bool { return id == otherID && name != Other }

// number finds or makes an id for each name that a batch will store.
func (s *Store) number(ctx context.Context, fresh, again []*Event) (n names, err error) {
	var project, model, rule []string
	for _, e := range fresh {
		project, model = want(project, e.Project), want(model, e.Model)
		for _, finding := range e.Findings {
			rule = want(rule, finding.Rule)
		}
	}
	for _, e := range slices.Concat(fresh, again) {
		if e.Type == event.TypeRequest {
			rule = want(rule, e.Request.BlockedBy)
		}
	}
	if n.projects, err = projects.number(ctx, s, project); err != nil {
		return n, err
	}
	if n.models, err = models.number(ctx, s, model); err != nil {
		return n, err
	}
	n.rules, err = rules.number(ctx, s, rule)
	return n, err
}

// want adds a name to a list, unless it is empty or was the last. Neighbours in a batch mostly share theirs.
func want(wanted []string, name string) []string {
	if name == "" || len(wanted) > 0 && wanted[len(wanted)-1] == name {
		return wanted
	}
	return append(wanted, name)
}

// number stores any new names in a short transaction of their own. Numbering without
// gaps takes a lock, which would keep batches from overlapping if they held it to their end.
func (d dimension) number(ctx context.Context, s *Store, wanted []string) (map[string]int64, error) {
	ids, unseen, err := d.propose(ctx, s, wanted)
	if len(unseen) > 0 {
		err = pgx.BeginTxFunc(ctx, s, readCommitted, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, `SELECT `+lockSettings+`, pg_advisory_xact_lock($1)`, int64(namesLock)); err != nil {
				return err
			}
			if ids, unseen, err = d.propose(ctx, tx, wanted); err != nil {
				return err
			}
			return copyRows(ctx, tx, d.table, []string{"id", "name"}, unseen, func(name string, f *fields) {
				f.integer(ids[name])
				f.text(name)
			})
		})
	}
	if err != nil {
		return nil, fmt.Errorf("number the %s: %w", d.table, err)
	}
	return ids, nil
}

// propose returns an id for each name, and the names whose ids are yet to be stored.
func (d dimension) propose(ctx context.Context, db querier, wanted []string) (ids map[string]int64, unseen []string, err error) {
	if len(wanted) == 0 {
		return nil, nil, nil
	}
	rows, _ := db.Query(ctx, `SELECT id, name FROM `+d.table+` WHERE name = ANY($1) OR id = (SELECT max(id) FROM `+d.table+`)`,
		slices.Compact(slices.Sorted(slices.Values(wanted))))
	var id, last int64
	var name string
	ids = map[string]int64{}
	if _, err := pgx.ForEachRow(rows, []any{&id, &name}, func() error { ids[name], last = id, max(last, id); return nil }); err != nil {
		return nil, nil, err
	}
	for _, name := range wanted {
		switch {
		case ids[name] != 0:
		case last >= otherID+d.limit && !d.reserved(name):
			ids[name] = otherID
		default:
			last++
			ids[name], unseen = last, append(unseen, name)
		}
	}
	return ids, unseen, nil
}
