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

// migrate applies the missing migrations, all or none.
func (s *Store) migrate(ctx context.Context) error {
	known, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return fmt.Errorf("list migrations: %w", err)
	}
	err = s.Write(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS migrations (
			name text PRIMARY KEY, version text NOT NULL, applied_at timestamptz NOT NULL DEFAULT now())`)
		if err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `SELECT name, version FROM migrations ORDER BY name`)
		missing := slices.Clone(known)
		var name, version string
		_, err = pgx.ForEachRow(rows, []any{&name, &version}, func() error {
			if !slices.Contains(known, name) {
				return fmt.Errorf("its schema is newer than this server (%s): version %s applied %s; "+
					"run that version or a later one, or restore a backup from before it", event.Version, version, name)
			}
			missing = slices.DeleteFunc(missing, func(m string) bool { return m == name })
			return nil
		})
		if err != nil {
			return err
		}
		for _, name := range missing {
			if err := apply(ctx, tx, name); err != nil {
				return fmt.Errorf("apply %s: %w", name, err)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	return nil
}

func apply(ctx context.Context, tx pgx.Tx, name string) error {
	script, err := migrations.Files.ReadFile(name)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, string(script)); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO migrations (name, version) VALUES ($1, $2)`, name, event.Version)
	return err
}
