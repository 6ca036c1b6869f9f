package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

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

// names collects the names in a batch and, once resolved, knows their ids.
type names struct {
	order []string
	ids   map[string]int64
}

func (n *names) want(name string) {
	if n.ids == nil {
		n.ids = map[string]int64{}
	}
	if _, seen := n.ids[name]; !seen && name != "" {
		n.ids[name], n.order = 0, append(n.order, name)
	}
}

// folded reports whether a name was past the limit.
func (n *names) folded(name string) bool { return n.ids[name] == otherID && name != Other }

// errNewName stops an overlapping batch, since it takes a single writer to number names without gaps.
var errNewName = errors.New("the batch has a new name")

// resolve finds or makes an id for every wanted name.
func (w *writer) resolve(ctx context.Context, n *names, d dimension) error {
	if len(n.order) == 0 {
		return nil
	}
	rows, _ := w.tx.Query(ctx, `SELECT id, name FROM `+d.table+` WHERE name = ANY($1) OR id = (SELECT max(id) FROM `+d.table+`)`, n.order)
	var id, last int64
	var name string
	_, err := pgx.ForEachRow(rows, []any{&id, &name}, func() error {
		n.ids[name], last = id, max(last, id)
		return nil
	})
	if err != nil {
		return fmt.Errorf("look up %s: %w", d.table, err)
	}
	var fresh [][]any
	for _, name := range n.order {
		switch {
		case n.ids[name] != 0:
		case last >= otherID+d.limit && !d.reserved(name):
			n.ids[name] = otherID
		case w.overlapping:
			return errNewName
		default:
			last++
			n.ids[name], fresh = last, append(fresh, []any{last, name})
		}
	}
	return copyRows(ctx, w.tx, d.table, []string{"id", "name"}, fresh, func(row []any) []any { return row })
}

// copyRows adds a row for each item. It makes the later rows while Postgres stores the earlier, so row must not use the transaction.
func copyRows[T any](ctx context.Context, tx pgx.Tx, table string, columns []string, items []T, row func(T) []any) error {
	if len(items) == 0 {
		return nil
	}
	rows := pgx.CopyFromSlice(len(items), func(i int) ([]any, error) { return row(items[i]), nil })
	if _, err := tx.CopyFrom(ctx, pgx.Identifier{table}, columns, rows); err != nil {
		return fmt.Errorf("add to %s: %w", table, err)
	}
	return nil
}
