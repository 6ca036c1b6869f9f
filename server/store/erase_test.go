package store_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

func TestExportAndErasureFindRowsWithAndWithoutASession(t *testing.T) {
	a, leaver := start(t)
	var theirs []event.Event
	for _, c := range []*apptest.Client{a.Token("stayer@example.com", auth.Ship), leaver} {
		theirs = nil
		for _, session := range []string{"", "a", "b"} {
			stop, request := apptest.Stop(), apptest.Request(c.Machine.ID+session, event.Tokens{Input: 1})
			stop.Session, request.Session = session, session
			theirs = append(theirs, stop, request)
		}
		c.Ship(theirs...)
	}
	var export strings.Builder
	if err := a.DB.Export(t.Context(), 1, &export); err != nil {
		t.Fatal(err)
	}
	for _, e := range theirs {
		if !strings.Contains(strings.ReplaceAll(export.String(), "-", ""), e.ID) {
			t.Errorf("the export lacks the %s of session %q", e.Type, e.Session)
		}
	}
	if err := a.DB.Write(t.Context(), func(tx pgx.Tx) error { return store.Erase(t.Context(), tx, 1) }); err != nil {
		t.Fatal(err)
	}
	storetest.Expect(t, a.DB, `SELECT person_id, count(*) FROM (SELECT person_id FROM events UNION ALL SELECT person_id FROM requests) r GROUP BY 1 ORDER BY 1`, "(0,6) (2,6)")
	storetest.CheckRollups(t, a.DB)
}
