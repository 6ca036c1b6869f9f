package auth

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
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

// Logged is an [Entry] as it is read back.
type Logged struct {
	ID   int64     `json:"id"`
	Time time.Time `json:"time"`
	// Actor is an address, "command line" or "erased". Person is an address, "erased" or empty.
	Actor  string `json:"actor"`
	Action string `json:"action"`
	Person string `json:"person"`
	Detail string `json:"detail"`
}

// AdminLog returns up to limit entries, newest first, from before the one with an id, or with 0 from the latest.
func (s *Service) AdminLog(ctx context.Context, before int64, limit int) ([]Logged, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT l.id, l.time, CASE l.actor_id WHEN 0 THEN 'command line' ELSE coalesce(a.email, 'erased') END, l.action,
			CASE l.person_id WHEN 0 THEN '' ELSE coalesce(p.email, 'erased') END, l.detail
		FROM admin_log l LEFT JOIN users a ON a.id = l.actor_id LEFT JOIN users p ON p.id = l.person_id
		WHERE $1::bigint = 0 OR l.id < $1 ORDER BY l.id DESC LIMIT $2`, before, limit)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Logged])
	return entries, lookupError("read the admin log", err)
}
