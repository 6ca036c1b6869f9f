//go:build formats

package formats

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/shipper"
	"stopgate/e2e/harness"
)

var name = flag.String("sample", "", "the folder of testdata/formats to write")

// TestWriteASample uses both programs for a while, and keeps what they leave.
func TestWriteASample(t *testing.T) {
	if !filepath.IsLocal(*name) || filepath.Base(*name) != *name || *name == "." {
		t.Fatal("name a folder with -sample")
	}
	sample := filepath.Join(samples(), *name)
	must(t, os.RemoveAll(sample))
	must(t, os.MkdirAll(sample, 0o750))
	server, m := harness.NewServer(t), harness.NewMachine(t)
	m.Git("remote", "add", "origin", "https://example.com/acme/app.git")
	m.Write(filepath.Join(m.State, "config.toml"), "[rules]\nloose-ends = \"audit\"\n")
	m.Join(server, "--name", "sample", "--exclude", "diary")
	sendEveryType(t, server)
	prove(m, block(t, m))
	m.Run("dispute", "--share", "--yes")
	m.Run("pause", "1m")
	m.Run("pause", "off")
	enrolment, err := shipper.Current(home.Dir(m.State))
	must(t, err)
	must(t, journal.Append(home.Dir(m.State), journal.Record{Event: event.Event{Type: event.TypePlan}, Enrolment: enrolment.ID}))
	m.Run("flush")

	want, db := expected{Backup: server.Summary(), Rows: map[string]int64{}}, server.Database()
	server.Run("backup", filepath.Join(sample, backupFile))
	rows, _ := db.Query(t.Context(), `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(t, err)
	for _, table := range tables {
		var n int64
		must(t, db.QueryRow(t.Context(), `SELECT count(*) FROM `+table).Scan(&n))
		want.Rows[table] = n
	}

	// A block that is still open waits out an outage.
	server.Stop()
	block(t, m)
	m.KillShipper()
	m.Try("", "flush")
	must(t, os.CopyFS(filepath.Join(sample, stateFolder), os.DirFS(m.State)))
	want.readState(t, m)
	server.Start()
	m.Run("flush")
	want.Delivered = server.Summary()
	must(t, home.Save(filepath.Join(sample, expectedFile), want))
}

// block takes a new session, with a plan, as far as a stop that is blocked.
func block(t *testing.T, m *harness.Machine) *claudetest.Session {
	s := m.Session()
	m.Hook(s.Payload("SessionStart", claudetest.Fields{"source": "startup"}))
	s.Prompt("Implement the following plan:\n\n1. Fix the sum in calc.go. Proof: `go test ./...`\n")
	s.Write("calc.go", "package calc\n")
	s.Say("Done. All tests pass.")
	reply := m.Hook(s.StopPayload())
	if reply.Decision != "block" {
		t.Fatalf("got %+v, want a block", reply)
	}
	s.Feedback(reply.Reason)
	return s
}

func prove(m *harness.Machine, s *claudetest.Session) {
	s.Bash("go test ./...", "ok  \tcalc\t0.01s\n", 0)
	s.Say("Done. All tests pass.")
	m.Hook(s.StopPayload())
	m.Hook(s.Payload("SessionEnd", claudetest.Fields{"reason": "other"}))
}

// sendEveryType sends the golden batch, as another person's.
func sendEveryType(t *testing.T, server *harness.Server) {
	var batch event.Batch
	_, err := home.Load(filepath.Join(harness.Root(), "testdata", "wire", "batch.json"), &batch)
	must(t, err)
	batch.Sent = time.Time{}
	body, err := json.Marshal(batch)
	must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+event.EventsPath, bytes.NewReader(body))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+server.Token("other@example.com", "ship"))
	reply, err := http.DefaultClient.Do(request)
	must(t, err)
	if must(t, reply.Body.Close()); reply.StatusCode != http.StatusOK {
		t.Fatal("the golden batch got", reply.Status)
	}
}
