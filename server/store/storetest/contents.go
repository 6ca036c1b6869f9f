package storetest

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"stopgate/server/store"
)

// Contents returns a count and a digest of the rows of every table but those left out, by name.
func Contents(t testing.TB, db *store.Store, leftOut ...string) map[string]string {
	t.Helper()
	rows, _ := db.Query(t.Context(), `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{}
	for _, table := range slices.DeleteFunc(tables, func(name string) bool { return slices.Contains(leftOut, name) }) {
		var digest string
		query := `SELECT concat(count(*), ' rows ', md5(string_agg(q::text, ' ' ORDER BY q::text))) FROM ` + table + ` q`
		if err := db.QueryRow(t.Context(), query).Scan(&digest); err != nil {
			t.Fatal(err)
		}
		contents[table] = digest
	}
	return contents
}

// ExpectContents compares two results of [Contents].
func ExpectContents(t testing.TB, got, want map[string]string) {
	t.Helper()
	for table := range want {
		if got[table] != want[table] {
			t.Errorf("%s has %q, want %q", table, got[table], want[table])
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d tables, want %d", len(got), len(want))
	}
}
