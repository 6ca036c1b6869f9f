package store_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// used returns a server with some history, and its database's address.
func used(t *testing.T) (*apptest.App, *apptest.Client, string) {
	url := storetest.URL(t)
	a := apptest.StartOn(t, url)
	c := a.Token("dev@example.com", auth.Ship)
	events, _ := history(rand.New(rand.NewPCG(2, 0)), 200)
	awkward := apptest.Event(event.TypeDispute)
	awkward.Stop, awkward.Project, awkward.Sentence = events[0].ID, "\\.\n\\.\n\t\\N", "ünï\r\n"
	c.Ship(append(events, awkward)...)
	return a, c, url
}

func backup(t *testing.T, url string) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := store.Backup(t.Context(), url, &file)
	must(t, err)
	return file.Bytes()
}

func restore(t *testing.T, url string, file []byte, replace bool) error {
	_, err := store.Restore(t.Context(), url, bytes.NewReader(file), replace)
	return err
}

func TestARestoredDatabaseIsTheSameAndGoesOn(t *testing.T) {
	a, c, url := used(t)
	file, want := backup(t, url), storetest.Contents(t, a.DB, "migrations")
	for _, target := range []string{storetest.BlankURL(t), storetest.URL(t)} {
		must(t, restore(t, target, file, false))
		storetest.ExpectContents(t, storetest.Contents(t, storetest.Open(t, target), "migrations"), want)
		b := apptest.StartOn(t, target)
		const foreignKeys = `SELECT count(*) > 0 FROM pg_constraint WHERE contype = 'f' AND conrelid = 'tokens'::regclass`
		storetest.Expect(t, b.DB, foreignKeys, "(t)")

		same, fresh := b.Anonymous(), apptest.Block()
		same.Header, same.Machine, fresh.Session = c.Header, c.Machine, "new"
		same.Ship(fresh)
		b.Token("new@example.com", auth.Ship).Ship(apptest.Stop())
		storetest.Expect(t, b.DB, `SELECT count(*) - count(DISTINCT seq) FROM events`, "(0)")
		storetest.CheckRollups(t, b.DB)
	}
}

func TestABackupUnderLoadIsOneMoment(t *testing.T) {
	a, _, url := used(t)
	other := a.Token("other@example.com", auth.Ship)
	var file bytes.Buffer
	// A batch is committed once the backup has begun, and before it has read any table.
	_, err := store.Backup(t.Context(), url, writerFunc(func(p []byte) (int, error) {
		if file.Len() == 0 {
			other.Ship(apptest.Block())
		}
		return file.Write(p)
	}))
	must(t, err)
	target := storetest.BlankURL(t)
	must(t, restore(t, target, file.Bytes(), false))
	db := storetest.Open(t, target)
	storetest.CheckRollups(t, db)
	storetest.Expect(t, db, `SELECT count(DISTINCT person_id) FROM events`, "(1)")
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestReplacingTakesOurTablesAloneEvenFromANewerVersion(t *testing.T) {
	a, c, url := used(t)
	storetest.Exec(t, a.DB, `CREATE TABLE theirs AS SELECT 1 AS n`)
	file, want := backup(t, url), storetest.Contents(t, a.DB, "migrations")
	c.Ship(apptest.Block())
	storetest.Exec(t, a.DB, `CREATE TABLE future (user_id integer REFERENCES users);
		INSERT INTO migrations (name, version, made) VALUES ('9999_future.sql', '9.0.0', '{future}')`)
	if err := restore(t, storetest.BlankURL(t), backup(t, url), false); err == nil || !strings.Contains(err.Error(), "version 9.0.0") {
		t.Errorf("restoring a newer backup: got %v, want a refusal that names version 9.0.0", err)
	}
	if err := restore(t, url, file, false); !errors.Is(err, store.ErrNotEmpty) {
		t.Errorf("got %v, want ErrNotEmpty", err)
	}
	must(t, restore(t, url, file, true))
	storetest.ExpectContents(t, storetest.Contents(t, storetest.Open(t, url), "migrations"), want)
}

func TestADamagedBackupChangesNothing(t *testing.T) {
	a, c, url := used(t)
	file := backup(t, url)
	c.Ship(apptest.Block())
	want := storetest.Contents(t, a.DB)
	zip, err := gzip.NewReader(bytes.NewReader(file))
	must(t, err)
	text, err := io.ReadAll(zip)
	must(t, err)
	pack := func(text []byte) []byte {
		var out bytes.Buffer
		zip := gzip.NewWriter(&out)
		_, err := zip.Write(text)
		must(t, errors.Join(err, zip.Close()))
		return out.Bytes()
	}
	wrongSum := slices.Clone(file)
	wrongSum[len(file)-6]++
	for _, tc := range []struct {
		file []byte
		want string
	}{
		{nil, "not a file from"},
		{[]byte("PGDMP, from pg_dump"), "not a file from"},
		{pack([]byte("SELECT 1;\n")), "not a file from"},
		{pack(bytes.Replace(text, []byte(`"format":1`), []byte(`"format":2`), 1)), "newer than this server"},
		{file[:len(file)/2], "cut short or damaged"},
		{file[:len(file)-1], "cut short or damaged"},
		{pack(text[:len(text)-len("\\.\n")]), "cut short or damaged"},
		{wrongSum, "cut short or damaged"},
	} {
		if err := restore(t, url, tc.file, true); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%d bytes of %d: got %v, want %q", len(tc.file), len(file), err, tc.want)
		}
	}
	storetest.ExpectContents(t, storetest.Contents(t, a.DB), want)
}
