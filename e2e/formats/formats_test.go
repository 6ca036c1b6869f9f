// Package formats holds every version to the databases and state directories that earlier ones wrote.
package formats

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stopgate/agent/engine"
	"stopgate/agent/home"
	"stopgate/agent/session"
	"stopgate/agent/shipper"
	"stopgate/e2e/harness"
	"stopgate/server/store/storetest"
)

// The parts of a sample.
const (
	backupFile   = "backup.gz"
	stateFolder  = "state"
	expectedFile = "expected.json"
)

// expected is what the version that wrote a sample read from it.
type expected struct {
	// Rows counts the rows of each table.
	Rows map[string]int64
	// Backup is the summary as backed up, and Delivered is the same once the state directory's backlog has arrived.
	Backup, Delivered    harness.Summary
	Backlog, Quarantined int64
	// Log holds every record of the journal, and Sessions each session's state.
	Log      []any
	Sessions map[string]any
}

func TestMain(m *testing.M) { harness.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func samples() string { return filepath.Join(harness.Root(), "testdata", "formats") }

func TestEverySampleOpensWhole(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(samples(), "*", expectedFile))
	if err != nil || len(files) == 0 {
		t.Fatal("found no sample:", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			var want expected
			_, err := home.Load(file, &want)
			must(t, err)
			server := openDatabase(t, filepath.Dir(file), want)
			openState(t, filepath.Dir(file), want, server).Run("flush")
			if got := server.Summary(); got != want.Delivered {
				t.Errorf("with the backlog, the summary is %+v, want %+v", got, want.Delivered)
			}
			storetest.CheckRollups(t, server.Database())
		})
	}
}

func openDatabase(t *testing.T, sample string, want expected) *harness.Server {
	server := harness.NewServer(t)
	server.Run("restore", filepath.Join(sample, backupFile))
	db := server.Database()
	for table, rows := range want.Rows {
		var got int64
		must(t, db.QueryRow(t.Context(), `SELECT count(*) FROM `+table).Scan(&got))
		if got < rows {
			t.Errorf("%s has %d rows, want its %d", table, got, rows)
		}
	}
	if got := server.Summary(); got != want.Backup {
		t.Errorf("the summary is %+v, want %+v", got, want.Backup)
	}
	return server
}

func openState(t *testing.T, sample string, want expected, server *harness.Server) *harness.Machine {
	m := harness.NewMachine(t)
	must(t, os.CopyFS(m.State, os.DirFS(filepath.Join(sample, stateFolder))))
	var got expected
	got.readState(t, m)
	if got.Backlog != want.Backlog || got.Quarantined != want.Quarantined {
		t.Errorf("%d events wait and %d are quarantined, want %d and %d", got.Backlog, got.Quarantined, want.Backlog, want.Quarantined)
	}
	if !holds(got.Log, want.Log) || !holds(got.Sessions, want.Sessions) {
		t.Errorf("read the log as %v\nand the sessions as %v\nwant all that %s has", got.Log, got.Sessions, expectedFile)
	}
	// The token and the enrolment stay, and only the server's address is new.
	status, err := shipper.ReadStatus(home.Dir(m.State))
	must(t, err)
	link := filepath.Join(m.State, "team", "link.json")
	text, err := os.ReadFile(link)
	must(t, err)
	m.Write(link, strings.ReplaceAll(string(text), status.Server, server.URL))
	return m
}

// readState fills in what this version reads from a machine's state directory.
func (e *expected) readState(t *testing.T, m *harness.Machine) {
	dir := home.Dir(m.State)
	status, err := shipper.ReadStatus(dir)
	must(t, err)
	e.Backlog, e.Quarantined, e.Sessions = status.Backlog, status.Quarantined, map[string]any{}
	for line := range strings.Lines(m.Run("log", "--json", "--all")) {
		e.Log = append(e.Log, decoded(t, []byte(line)))
	}
	sessions, err := session.List(dir)
	must(t, err)
	for _, s := range sessions {
		var state engine.State
		_, err := session.Peek(dir, s.ID, &state)
		must(t, err)
		text, err := json.Marshal(state)
		must(t, err)
		e.Sessions[s.ID] = decoded(t, text)
	}
}

func decoded(t *testing.T, text []byte) (value any) {
	must(t, json.Unmarshal(text, &value))
	return value
}

// holds reports whether two JSON values are equal, but for fields that only got has.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			if !holds(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		same := len(items) == len(want)
		for i := 0; same && i < len(want); i++ {
			same = holds(items[i], want[i])
		}
		return same
	default:
		return got == want
	}
}
