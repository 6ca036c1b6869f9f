package report

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// readSettings suit queries of a few milliseconds, and end with their batch. Postgres expects far more rows and groups
// than there are: it would sort on disk, and start workers and a compiler that cost more than the query does.
const readSettings = `SELECT set_config('work_mem', '64MB', true), set_config('max_parallel_workers_per_gather', '0', true), set_config('jit', 'off', true)`

// read runs a query over many rows. Any error comes with the rows, which the caller must close.
func (q *query) read(ctx context.Context, sql string) pgx.Rows {
	var batch pgx.Batch
	batch.Queue(readSettings)
	batch.Queue(sql, q.args...)
	results := q.db.SendBatch(ctx, &batch)
	_, _ = results.Exec() // A batch keeps its first error.
	rows, _ := results.Query()
	return batchRows{rows, results}
}

// batchRows are the last rows of a batch.
type batchRows struct {
	pgx.Rows
	results pgx.BatchResults
}

func (r batchRows) Close() {
	r.Rows.Close()
	_ = r.results.Close() // The rows have reported any error.
}
