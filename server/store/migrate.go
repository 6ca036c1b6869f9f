package store

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/migrations"
)

const (
	// relations lists the tables and sequences in our schema, which other programs may share.
	relations = `SELECT oid, relname, relkind FROM pg_class
		WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND relkind IN ('r', 'S')`
	// ownRelations keeps those that a migration made.
	ownRelations = relations + ` AND relname::text IN (SELECT unnest(made) FROM migrations)`
)

// migration is a file that was applied, and the version of the server that did it.
type migration struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// upgrade applies the missing migrations.
func upgrade(ctx context.Context, tx pgx.Tx) error {
	done, err := applied(ctx, tx)
	if err != nil {
		return err
	}
	missing, err := pending(done)
	if err != nil {
		return err
	}
	for _, name := range missing {
		if err := apply(ctx, tx, migration{name, event.Version}); err != nil {
			return err
		}
	}
	return nil
}

// applied returns a database's migrations, in the order in which it got them.
func applied(ctx context.Context, tx pgx.Tx) ([]migration, error) {
	var migrated bool
	if err := tx.QueryRow(ctx, `SELECT EXISTS (`+relations+` AND relname = 'migrations')`).Scan(&migrated); err != nil || !migrated {
		return nil, err
	}
	rows, _ := tx.Query(ctx, `SELECT name, version FROM migrations ORDER BY applied_at, name`)
	done, err := pgx.CollectRows(rows, pgx.RowToStructByPos[migration])
	if err != nil {
		return nil, fmt.Errorf("read the table of migrations (if it is another program's, give stopgate a database of its own): %w", err)
	}
	return done, nil
}

// pending returns the migrations that are not among those done, and refuses one that this version lacks.
func pending(done []migration) ([]string, error) {
	missing, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return nil, fmt.Errorf("list migrations: %w", err)
	}
	for _, m := range done {
		i := slices.Index(missing, m.Name)
		if i < 0 {
			return nil, fmt.Errorf("its schema is newer than this server (%s): version %s applied %s; "+
				"run that version or a later one, or restore a backup from before it", event.Version, m.Version, m.Name)
		}
		missing = slices.Delete(missing, i, i+1)
	}
	return missing, nil
}

func apply(ctx context.Context, tx pgx.Tx, m migration) error {
	script, err := migrations.Files.ReadFile(m.Name)
	if err == nil {
		_, err = tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS migrations (
			name text PRIMARY KEY, version text NOT NULL, made text[] NOT NULL, applied_at timestamptz NOT NULL DEFAULT clock_timestamp())`)
	}
	const names = `SELECT relname::text FROM (` + relations + `) r`
	var before []string
	if err == nil {
		err = tx.QueryRow(ctx, `SELECT ARRAY(`+names+`)`).Scan(&before)
	}
	if err == nil {
		_, err = tx.Exec(ctx, string(script))
	}
	if err == nil {
		_, err = tx.Exec(ctx, `INSERT INTO migrations (name, version, made) VALUES ($1, $2, ARRAY(`+names+` WHERE relname::text <> ALL($3)))`,
			m.Name, m.Version, before)
	}
	if err != nil {
		return fmt.Errorf("apply %s: %w", m.Name, err)
	}
	return nil
}
