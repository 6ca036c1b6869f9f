package auth

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// Entry is one line of the admin log.
type Entry struct {
	// Action is a stable name such as "price.set".
	Action string
	// Person is the id of the user to whom it was done, if any.
	Person int64
	// Detail is for people. It must name nobody, since erasure does not reach it.
	Detail string
}

// Executor is a pool or a transaction.
type Executor interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

// Record logs an action by the context's caller, or by the command line if it has none.
// Pass the transaction that made the change, so that neither stands without the other.
func Record(ctx context.Context, db Executor, entry Entry) error {
	_, err := db.Exec(ctx, `INSERT INTO admin_log (actor_id, action, person_id, detail) VALUES ($1, $2, $3, $4)`,
		From(ctx).ID, entry.Action, entry.Person, entry.Detail)
	if err != nil {
		return fmt.Errorf("write the admin log: %w", err)
	}
	return nil
}
