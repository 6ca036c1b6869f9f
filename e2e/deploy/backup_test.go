package deploy

import (
	"os"
	"path/filepath"
	"testing"

	"stopgate/demo"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

// STOPGATE_TEST_POSTGRES_BINS lists, as PATH does, the folders of other versions of Postgres for the data to pass through.
func TestABackupMovesThroughPgBouncerAndBetweenVersionsOfPostgres(t *testing.T) {
	t.Parallel()
	usual := os.Getenv("STOPGATE_POSTGRES_BIN")
	pooled := func(bin string) string {
		address := freeAddress(t)
		startPgBouncer(t, startPostgresFrom(t, bin), address, "secret")
		return "postgres://stopgate:secret@" + address + "/stopgate"
	}
	url := pooled(usual)
	from := apptest.StartOn(t, url)
	_, err := demo.Scale{People: 3, Projects: 2, Days: 20, Events: 1500}.Fill(t.Context(), from.Auth, from.URL, apptest.Now)
	must(t, err)
	for _, bin := range append(filepath.SplitList(os.Getenv("STOPGATE_TEST_POSTGRES_BINS")), usual) {
		reader, file := from.Token("ops@example.com", auth.Read), filepath.Join(t.TempDir(), "backup.gz")
		totals := reader.Get("/api/v1/summary").Want(200).Body
		output(t, command(t, nil, "stopgate-server", "backup", file, "--database-url", url))
		url = pooled(bin)
		output(t, command(t, nil, "stopgate-server", "restore", file, "--database-url", url))
		output(t, command(t, nil, "stopgate-server", "restore", file, "--database-url", url, "--replace"))
		storetest.ExpectContents(t, storetest.Contents(t, storetest.Open(t, url), "migrations"), storetest.Contents(t, from.DB, "migrations"))

		from = apptest.StartOn(t, url)
		restored := from.Anonymous()
		restored.Header = reader.Header
		restored.Get("/api/v1/summary").Want(200).Has(totals)
		from.Token("new@example.com", auth.Ship).Ship(apptest.Block())
		storetest.CheckRollups(t, from.DB)
	}
}
