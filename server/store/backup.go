package store

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
)

// A backup is gzipped text: a [Manifest] on one line, and then each table's rows in the
// text format of COPY, followed by endOfRows. It holds no SQL, since the migrations that it
// names make its schema, and so it moves between any versions of Postgres.
const (
	backupFormat = 1
	endOfRows    = "\\.\n"
	// portableRows makes rows read the same whatever the settings of either database, and lets a large table take its time.
	portableRows = `SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3;
		SET LOCAL client_encoding = UTF8; SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`
)

// Manifest describes a backup.
type Manifest struct {
	Service string `json:"service"`
	Format  int    `json:"format"`
	// Version is that of the server which made the backup.
	Version    string           `json:"version"`
	Time       time.Time        `json:"time"`
	Migrations []migration      `json:"migrations"`
	Tables     []table          `json:"tables"`
	Sequences  map[string]int64 `json:"sequences"`
}

type table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

// target names the table and its columns to COPY.
func (t table) target() string {
	columns := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		columns[i] = quoted(column)
	}
	return quoted(t.Name) + " (" + list(columns) + ")"
}

func quoted(name string) string { return pgx.Identifier{name}.Sanitize() }

// Backup writes one moment of a database, while servers go on using it. It does not
// migrate, so any version can back up any other's database. It returns the number of rows.
func Backup(ctx context.Context, url string, w io.Writer) (rows int64, err error) {
	s, err := connect(ctx, url)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	zip, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is valid.
	err = pgx.BeginTxFunc(ctx, s, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		manifest, err := describe(ctx, tx)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(zip).Encode(manifest); err != nil {
			return err
		}
		for _, t := range manifest.Tables {
			done, err := tx.Conn().PgConn().CopyTo(ctx, zip, "COPY "+t.target()+" TO STDOUT")
			if err != nil {
				return fmt.Errorf("copy %s: %w", t.Name, err)
			}
			rows += done.RowsAffected()
			if _, err := io.WriteString(zip, endOfRows); err != nil {
				return err
			}
		}
		return zip.Close()
	})
	if err != nil {
		return 0, fmt.Errorf("back up the database: %w", err)
	}
	return rows, nil
}

func describe(ctx context.Context, tx pgx.Tx) (Manifest, error) {
	m := Manifest{Service: event.Service, Format: backupFormat, Version: event.Version, Time: time.Now().UTC(), Sequences: map[string]int64{}}
	if _, err := tx.Exec(ctx, portableRows); err != nil {
		return m, err
	}
	var err error
	if m.Migrations, err = applied(ctx, tx); err != nil {
		return m, err
	} else if len(m.Migrations) == 0 {
		return m, errors.New("no stopgate server has used it: check --data-dir or --database-url")
	}
	rows, _ := tx.Query(ctx, `
		SELECT relname::text, array_agg(attname::text ORDER BY attnum) FROM (`+ownRelations+`) r
		JOIN pg_attribute ON attrelid = r.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
		WHERE relkind = 'r' GROUP BY 1 ORDER BY 1`)
	if m.Tables, err = pgx.CollectRows(rows, pgx.RowToStructByPos[table]); err != nil {
		return m, fmt.Errorf("list the tables: %w", err)
	}
	// Sequences are read after the snapshot was taken, so each is past every row in it.
	rows, _ = tx.Query(ctx, `
		SELECT relname::text, last_value FROM (`+ownRelations+`) r
		JOIN pg_sequences ON schemaname = current_schema() AND sequencename = relname WHERE last_value IS NOT NULL`)
	var name string
	var last int64
	if _, err := pgx.ForEachRow(rows, []any{&name, &last}, func() error { m.Sequences[name] = last; return nil }); err != nil {
		return m, fmt.Errorf("read the sequences: %w", err)
	}
	return m, nil
}
