package store_test

import (
	"strings"
	"sync"
	"testing"

	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

func TestReplicasCanStartTogether(t *testing.T) {
	url := storetest.BlankURL(t)
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() {
			db, err := store.Open(t.Context(), url)
			if err != nil {
				t.Error(err)
				return
			}
			db.Close()
		})
	}
	replicas.Wait()
	storetest.Expect(t, storetest.Open(t, url), `SELECT zone FROM team`, "(UTC)")
}

func TestANewerSchemaIsRefused(t *testing.T) {
	url := storetest.URL(t)
	storetest.Exec(t, storetest.Open(t, url), `INSERT INTO migrations (name, version, made) VALUES ('9999_future.sql', '9.0.0', '{}')`)
	if _, err := store.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "newer than this server") || !strings.Contains(err.Error(), "9.0.0") {
		t.Errorf("got %v, want a refusal that names version 9.0.0", err)
	}
}
