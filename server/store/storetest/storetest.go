// Package storetest gives tests real databases, from one private Postgres for each test binary.
package storetest

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"stopgate/server/postgres"
	"stopgate/server/store"
)

var (
	// started returns the Postgres, which runs from the first call: a fuzzer's workers never need one.
	started   func() (*postgres.Server, error)
	databases atomic.Int64
)

// Main runs a package's tests, and stops their Postgres afterwards. Call it from TestMain.
func Main(m *testing.M) {
	var (
		dir    string
		server *postgres.Server
	)
	started = sync.OnceValues(func() (_ *postgres.Server, err error) {
		if dir, err = os.MkdirTemp("", "stopgate-test-"); err != nil {
			return nil, err
		}
		ctx := context.Background()
		if server, err = postgres.Serve(ctx, postgres.Config{Dir: dir, Bin: os.Getenv("STOPGATE_POSTGRES_BIN"), Log: slog.Default()}); err != nil {
			return nil, err
		}
		// New databases are copies of template1, so they start migrated.
		template, err := store.Open(ctx, server.URL("template1"))
		if err != nil {
			return nil, err
		}
		template.Close()
		return server, nil
	})
	m.Run()
	if server != nil {
		server.Stop()
	}
	_ = os.RemoveAll(dir) // It is in the temporary folder, if it was made.
}

// URL returns the address of a new, migrated database.
func URL(t testing.TB) string { return create(t, "template1") }

// BlankURL returns the address of a new database with no schema.
func BlankURL(t testing.TB) string { return create(t, "template0") }

func create(t testing.TB, template string) string {
	t.Helper()
	if started == nil {
		t.Fatal("storetest: TestMain must call storetest.Main")
	}
	server, err := started()
	if err != nil {
		t.Fatal("storetest:", err)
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
