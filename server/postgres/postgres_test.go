//go:build unix

package postgres

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func config(t *testing.T, names ...string) Config {
	return Config{Dir: filepath.Join(t.TempDir(), filepath.Join(names...)), Bin: os.Getenv("STOPGATE_POSTGRES_BIN"), Log: slog.New(slog.DiscardHandler)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func execute(ctx context.Context, s *Server, sql string) error {
	conn, err := pgx.Connect(ctx, s.URL("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}

// TestLife takes one cluster through everything, because making a cluster is the slow part.
func TestLife(t *testing.T) {
	ctx, c := t.Context(), config(t, "private", "with space, and comma", strings.Repeat("long", 30))
	must(t, os.MkdirAll(c.Dir, 0o700))

	t.Log("several commands start at once, with no server")
	var commands sync.WaitGroup
	for range 3 {
		commands.Go(func() {
			s, err := Borrow(ctx, c)
			if err == nil {
				defer s.Stop()
				err = execute(ctx, s, "CREATE TABLE IF NOT EXISTS kept ()")
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	commands.Wait()

	t.Log("a Postgres outlives its server")
	orphaned, err := newCluster(ctx, c.Dir, c.Bin)
	must(t, err)
	defer orphaned.close()
	orphan, err := orphaned.start(ctx)
	must(t, err)
	defer orphan.stop()
	s, err := Serve(ctx, c)
	must(t, err)
	defer s.Stop()
	<-orphan.exited

	t.Log("a command shares the server's Postgres, and a second server is refused")
	borrowed, err := Borrow(ctx, c)
	must(t, err)
	must(t, execute(ctx, borrowed, "DO $$ BEGIN ASSERT current_setting('listen_addresses') = ''; END $$"))
	borrowed.Stop()
	if _, err := Serve(ctx, c); err == nil || !strings.Contains(err.Error(), "another stopgate-server") {
		t.Errorf("a second server: got %v, want a refusal", err)
	}

	t.Log("Postgres is killed")
	must(t, execute(ctx, s, "CREATE TABLE latest ()"))
	killed, _ := readPIDFile(c.Dir)
	must(t, syscall.Kill(killed, syscall.SIGKILL))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(poll) {
		pid, _ := readPIDFile(c.Dir)
		if err = execute(ctx, s, "SELECT FROM kept, latest"); err == nil && pid != killed {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("Postgres did not come back: %v", err)
		}
	}
}

func TestWhatItCannotUseIsLeftAlone(t *testing.T) {
	for file, want := range map[string]string{"PG_VERSION": "made by Postgres 9.6", "notes.txt": "is not Postgres data"} {
		c := config(t)
		path := filepath.Join(c.Dir, clusterName, file)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte("9.6\n"), 0o600))
		if _, err := Serve(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: got %v, want %q", file, err, want)
		}
		if _, err := os.Stat(path); err != nil {
			t.Errorf("the data was touched: %v", err)
		}
	}
}

func TestMissingProgramsSayWhatToDo(t *testing.T) {
	c := config(t)
	c.Bin = t.TempDir()
	if _, err := Serve(t.Context(), c); err == nil || !strings.Contains(err.Error(), "--postgres-bin") {
		t.Errorf("got %v, want a remedy", err)
	}
}
