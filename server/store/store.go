// Package store owns the database: its pool, its schema, and the writing of events.
//
// No lock outlives a transaction, and nothing is cached but the plans of statements on a connection that
// leads straight to Postgres. So any number of servers can share a database, also through PgBouncer.
package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// defaultConnections leaves room for pages beside ingest; pool_max_conns in the URL overrides it.
	defaultConnections = 12
	// connectTimeout turns a database that does not answer into an error.
	connectTimeout = 5 * time.Second
	// maxWriters is one transaction that adds to the rollups and one that gets ready to. More would only take connections from readers.
	maxWriters = 2
	// writerLock is the advisory lock of whoever changes the schema, events or rollups. It spells "stopgate".
	writerLock = 0x73746f7067617465
	// personLocks, with a person's id, and rollupLock order the batches that share writerLock. They spell "pers" and "stoproll".
	personLocks = 0x70657273
	rollupLock  = 0x73746f70726f6c6c
	// namesLock is held while new names are numbered. It spells "stopname".
	namesLock = 0x73746f706e616d65
	// lockSettings go with a lock. The timeout frees it if this server freezes or loses its network.
	// An agent moves on once it is answered, so a commit waits for the disk even where others do not.
	lockSettings = `set_config('idle_in_transaction_session_timeout', '30s', true),
		set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)`
)

// readCommitted lets each statement see what the lock's previous holder committed, whatever the database's default.
var readCommitted = pgx.TxOptions{IsoLevel: pgx.ReadCommitted}

// Store is a migrated database. It is safe for concurrent use.
type Store struct {
	*pgxpool.Pool
	writers chan struct{}
}

// querier is the pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Open connects to a database and brings its schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	s, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := s.Write(ctx, func(tx pgx.Tx) error { return upgrade(ctx, tx) }); err != nil {
		s.Close()
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return s, nil
}

func connect(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("read the database URL: %w", err)
	}
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultConnections
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	return &Store{pool, make(chan struct{}, maxWriters)}, nil
}

// Write runs change in a transaction as the database's only writer.
// Everything that alters events, requests or rollups goes through it, but for the batches of new events that [Store.Ingest] overlaps.
func (s *Store) Write(ctx context.Context, change func(pgx.Tx) error) error {
	return s.locked(ctx, "pg_advisory_xact_lock", change)
}

// locked runs change in a transaction that has taken writerLock with the named function.
func (s *Store) locked(ctx context.Context, take string, change func(pgx.Tx) error) error {
	select {
	case s.writers <- struct{}{}:
		defer func() { <-s.writers }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return pgx.BeginTxFunc(ctx, s, readCommitted, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT `+lockSettings+`, `+take+`($1)`, int64(writerLock)); err != nil {
			return fmt.Errorf("take the writer's lock: %w", err)
		}
		return change(tx)
	})
}
