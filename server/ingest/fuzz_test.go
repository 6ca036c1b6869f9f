package ingest_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

// FuzzIngest goes all the way to Postgres, since an event that it rejects would stop its machine's delivery for good.
func FuzzIngest(f *testing.F) {
	golden, err := os.ReadFile("../../testdata/wire/batch.json")
	var batch event.Batch
	if err != nil || json.Unmarshal(golden, &batch) != nil {
		f.Fatal("read the golden batch:", err)
	}
	for _, e := range batch.Events {
		f.Add(`"name":"n"`, strings.TrimPrefix(string(e), "{"))
	}
	f.Add(`"x":["\u0000"],"policy":1e30`, `"type":"stop","session":"\ud800","findings":[{"rule":"r"}],"x":[{}]}`)
	a := apptest.Start(f)
	c := a.Token("dev@example.com", auth.Ship)
	f.Fuzz(func(t *testing.T, machine, rest string) {
		// Without the seed's id, each input is a new event and is not skipped as a duplicate.
		fuzzed := `{"id":"` + event.NewID(apptest.Now) + `",` + strings.Replace(rest, `"id"`, `"was"`, 1)
		neighbour := event.NewID(apptest.Now)
		body := `{"machine":{` + machine + `,"id":"` + c.Machine.ID + `"},"events":[{"type":"stop","id":"` + neighbour + `"},` + fuzzed + `]}`
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, event.EventsPath, strings.NewReader(body))
		request.Header = c.Header.Clone()
		answer := httptest.NewRecorder()
		a.Routes.(http.Handler).ServeHTTP(answer, request)
		whole := json.Valid([]byte("{"+machine+`,"id":0}`)) && json.Valid([]byte(fuzzed))
		switch {
		case answer.Code == http.StatusOK && whole:
			storetest.Expect(t, a.DB, `SELECT count(*) FROM events WHERE id = '`+neighbour+`'`, "(1)")
		case whole || answer.Code >= http.StatusInternalServerError:
			t.Errorf("%s\ngot %d %s", body, answer.Code, answer.Body)
		}
	})
}
