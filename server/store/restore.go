package store

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
)

// maxManifestBytes is a hundred times today's manifest.
const maxManifestBytes = 2 << 20

// ErrNotEmpty says that a restore would replace something.
var ErrNotEmpty = errors.New("the database already has users or events")

// Restore puts a backup in the place of a database's contents and migrates it, all or nothing.
// Unless replace is set, it fails with [ErrNotEmpty] on a database that has been used.
// Tables that no stopgate server made are left alone.
func Restore(ctx context.Context, url string, r io.Reader, replace bool) (Manifest, error) {
	lines, manifest, err := openBackup(r)
	if err != nil {
		return manifest, err
	}
	s, err := connect(ctx, url)
	if err != nil {
		return manifest, err
	}
	defer s.Close()
	err = s.Write(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, portableRows); err != nil {
			return err
		}
		if err := dropSchema(ctx, tx, replace); err != nil {
			return err
		}
		for _, m := range manifest.Migrations {
			if err := apply(ctx, tx, m); err != nil {
				return err
			}
		}
		if err := load(ctx, tx, manifest, lines); err != nil {
			return err
		}
		return upgrade(ctx, tx)
	})
	if err != nil {
		return manifest, fmt.Errorf("nothing was restored: %w", err)
	}
	return manifest, nil
}

func openBackup(r io.Reader) (lines *bufio.Reader, m Manifest, err error) {
	zip, err := gzip.NewReader(r)
	if err != nil {
		return nil, m, fmt.Errorf("this is not a file from stopgate-server backup: %w", err)
	}
	lines = bufio.NewReaderSize(zip, maxManifestBytes)
	first, err := lines.ReadSlice('\n')
	if err == nil {
		err = json.Unmarshal(first, &m)
	}
	switch {
	case m.Service == event.Service && m.Format != backupFormat:
		return nil, m, fmt.Errorf("the backup's format is newer than this server (%s): restore it with version %s or later", event.Version, m.Version)
	case err != nil || m.Service != event.Service:
		return nil, m, errors.New("this is not a file from stopgate-server backup, or its start is damaged")
	}
	if _, err := pending(m.Migrations); err != nil {
		return nil, m, fmt.Errorf("read the backup: %w", err)
	}
	return lines, m, nil
}

// dropSchema removes all that migrations made, those of a newer version included.
func dropSchema(ctx context.Context, tx pgx.Tx, replace bool) error {
	if done, err := applied(ctx, tx); err != nil || len(done) == 0 {
		return err
	}
	var used bool
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM users) OR EXISTS (SELECT FROM sessions) OR EXISTS (SELECT FROM events)`).Scan(&used); err != nil {
		return fmt.Errorf("look for existing data: %w", err)
	}
	if used && !replace {
		return ErrNotEmpty
	}
	return generated(ctx, tx, `
		SELECT format('DROP %s IF EXISTS %s', CASE relkind WHEN 'r' THEN 'TABLE' ELSE 'SEQUENCE' END, string_agg(oid::regclass::text, ', '))
		FROM (`+ownRelations+` UNION ALL SELECT 'migrations'::regclass::oid, 'migrations', 'r') r GROUP BY relkind ORDER BY relkind DESC`)
}

// generated runs the statements that a query returns.
func generated(ctx context.Context, tx pgx.Tx, query string) error {
	var script string
	if err := tx.QueryRow(ctx, `SELECT coalesce(array_to_string(ARRAY(`+query+`), ';'), '')`).Scan(&script); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, script)
	return err
}

// load replaces the rows of a new schema with those of the backup.
func load(ctx context.Context, tx pgx.Tx, m Manifest, lines *bufio.Reader) error {
	// Tables come in any order, so their foreign keys are checked at the end.
	const foreignKeys = ` FROM pg_constraint JOIN (` + ownRelations + `) r ON r.oid = conrelid WHERE contype = 'f'`
	var strict string
	err := tx.QueryRow(ctx, `SELECT coalesce(string_agg(format('ALTER TABLE %I ADD CONSTRAINT %I %s', relname, conname,
		pg_get_constraintdef(pg_constraint.oid)), ';'), '')`+foreignKeys).Scan(&strict)
	if err == nil {
		err = generated(ctx, tx, `SELECT format('ALTER TABLE %I DROP CONSTRAINT %I', relname, conname)`+foreignKeys)
	}
	if err == nil {
		err = generated(ctx, tx, `SELECT format('TRUNCATE %I', relname) FROM (`+ownRelations+`) r WHERE relkind = 'r'`)
	}
	if err != nil {
		return fmt.Errorf("make the tables ready: %w", err)
	}
	for _, t := range m.Tables {
		if _, err := tx.Conn().PgConn().CopyFrom(ctx, &section{lines: lines}, "COPY "+t.target()+" FROM STDIN"); err != nil {
			return fmt.Errorf("load %s: %w", t.Name, err)
		}
	}
	// gzip checks its sum only at the very end.
	if _, err := lines.ReadByte(); !errors.Is(err, io.EOF) {
		return errors.Join(errDamaged, err)
	}
	for name, last := range m.Sequences {
		if _, err := tx.Exec(ctx, `SELECT setval($1::text::regclass, $2)`, quoted(name), last); err != nil {
			return fmt.Errorf("set %s: %w", name, err)
		}
	}
	if _, err := tx.Exec(ctx, strict); err != nil {
		return fmt.Errorf("check the foreign keys: %w", err)
	}
	return generated(ctx, tx, `SELECT format('ANALYZE %I', relname) FROM (`+ownRelations+`) r WHERE relkind = 'r'`)
}

var errDamaged = errors.New("the backup is cut short or damaged")

// section reads one table's rows.
type section struct {
	lines *bufio.Reader
	rest  []byte
	ended bool
}

func (s *section) Read(p []byte) (n int, err error) {
	for n < len(p) && !s.ended {
		if len(s.rest) == 0 {
			if s.rest, err = s.lines.ReadBytes('\n'); err != nil {
				return n, errDamaged
			}
			if s.ended = string(s.rest) == endOfRows; s.ended {
				break
			}
		}
		copied := copy(p[n:], s.rest)
		n, s.rest = n+copied, s.rest[copied:]
	}
	if s.ended {
		return n, io.EOF
	}
	return n, nil
}
