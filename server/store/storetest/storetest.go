// Package storetest gives tests real databases, from one private Postgres for each test binary.
package storetest

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"stopgate/server/postgres"
	"stopgate/server/store"
)

var (
	server    *postgres.Server
	databases atomic.Int64
)

// Main runs a package's tests beside a Postgres. Call it from TestMain.
func Main(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, "storetest:", err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "stopgate-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, err = postgres.Serve(ctx, postgres.Config{Dir: dir, Bin: os.Getenv("STOPGATE_POSTGRES_BIN"), Log: slog.Default()})
	if err != nil {
		return err
	}
	defer server.Stop()
	// New databases are copies of template1, so they start migrated.
	template, err := store.Open(ctx, server.URL("template1"))
	if err != nil {
		return err
	}
	template.Close()
	m.Run()
	return nil
}

// URL returns the address of a new, migrated database.
func URL(t testing.TB) string { return create(t, "template1") }

// BlankURL returns the address of a new database with no schema.
func BlankURL(t testing.TB) string { return create(t, "template0") }

func create(t testing.TB, template string) string {
	t.Helper()
	if server == nil {
		t.Fatal("storetest: TestMain must call storetest.Main")
	}
	conn, err := pgx.Connect(t.Context(), server.URL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	name := fmt.Sprint("test", databases.Add(1))
	if _, err := conn.Exec(t.Context(), "CREATE DATABASE "+name+" TEMPLATE "+template); err != nil {
		t.Fatal(err)
	}
	return server.URL(name)
}

// Open opens a database until the test ends.
func Open(t testing.TB, url string) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

// Exec runs a statement.
func Exec(t testing.TB, db *store.Store, sql string, args ...any) {
	t.Helper()
	if _, err := db.Exec(t.Context(), sql, args...); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

// Expect checks a query's rows, written as Postgres writes records and joined by spaces: "(1,a) (2,b)".
func Expect(t testing.TB, db *store.Store, query, want string) {
	t.Helper()
	var got string
	if err := db.QueryRow(t.Context(), "SELECT coalesce(string_agg(q::text, ' '), '') FROM ("+query+") q").Scan(&got); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	if got != want {
		t.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}
