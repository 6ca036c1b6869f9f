package store

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// RetentionGrace is how long even an old event is kept after it arrives, so that
	// a backlog's results still find their blocks and its requests can still grow.
	RetentionGrace = 24 * time.Hour
	// retentionEvery is rare because finding old requests reads their whole table: an index would slow every batch.
	retentionEvery = 6 * time.Hour
	// retentionScan is how many ids one search returns, outside the writer's lock.
	retentionScan = 200_000
	// retentionBatch holds the writer's lock for about as long as a batch of events does.
	retentionBatch = 2000
)

// Retain calls [Store.Expire] now and then until ctx ends. Any number of servers may do so at once.
func (s *Store) Retain(ctx context.Context, keep time.Duration, now func() time.Time, log *slog.Logger) {
	for {
		deleted, err := s.Expire(ctx, now(), keep)
		if err != nil && ctx.Err() == nil {
			log.Error("retention failed, and is tried again later", "error", err)
		}
		if deleted > 0 {
			log.Info("retention deleted old events", "events", deleted, "keep", keep)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retentionEvery):
		}
	}
}

// Expire deletes the events and requests that are older than keep, a batch at a time. Rollups and
// summaries stay, and so do the ids, so that nothing counts again when it is sent again.
func (s *Store) Expire(ctx context.Context, now time.Time, keep time.Duration) (deleted int64, err error) {
	for _, table := range []string{"events", "requests"} {
		for more := true; more; {
			rows, _ := s.Query(ctx, `SELECT id FROM `+table+` WHERE time < $1 AND received_at < $2 LIMIT $3`,
				now.Add(-keep), now.Add(-RetentionGrace), retentionScan)
			ids, err := pgx.CollectRows(rows, pgx.RowTo[ID])
			if err != nil {
				return deleted, fmt.Errorf("find old %s: %w", table, err)
			}
			for batch := range slices.Chunk(ids, retentionBatch) {
				n, err := s.forget(ctx, table, batch)
				if err != nil {
					return deleted, fmt.Errorf("delete old %s: %w", table, err)
				}
				deleted += n
			}
			more = len(ids) == retentionScan
		}
	}
	return deleted, nil
}

func (s *Store) forget(ctx context.Context, table string, ids []ID) (deleted int64, err error) {
	err = s.Write(ctx, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, `
			WITH gone AS (DELETE FROM `+table+` WHERE id = `+anyID(1)+` RETURNING id),
			kept AS (INSERT INTO forgotten SELECT id FROM gone ON CONFLICT DO NOTHING)
			SELECT count(*) FROM gone`, ids).Scan(&deleted)
	})
	return deleted, err
}
