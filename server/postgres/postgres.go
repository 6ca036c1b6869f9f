// Package postgres runs a private Postgres from the binaries on this machine.
//
// It listens on a socket in a directory that only its own user can enter, and
// never deletes data. Three locks in the data directory, all of which the system
// releases when their holder dies, keep processes apart: owner.lock is held by
// whoever runs Postgres, serve.lock as well if others may share that Postgres,
// and postgres.lock by the processes of Postgres itself.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// poll is how often a wait looks again.
	poll = 10 * time.Millisecond
	// patience bounds a wait for another process, or for recovery after a crash.
	patience = 5 * time.Minute
	// restartDelay keeps a Postgres that cannot start, as on a full disk, from spinning.
	restartDelay = time.Second
	// superuser is the only role.
	superuser = "stopgate"
)

// Config says where the data and the programs are.
type Config struct {
	// Dir is the data directory. It is made if need be.
	Dir string
	// Bin is the directory of postgres and initdb. If empty, they are searched for.
	Bin string
	Log *slog.Logger
}

// Server is a Postgres that accepts connections.
type Server struct {
	socketDir string
	stop      func()
}

// DefaultDir returns the data directory to use when none is named.
func DefaultDir() string {
	if os.Geteuid() == 0 {
		return "/var/lib/stopgate"
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "stopgate")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "stopgate")
	}
	return filepath.Join(home, ".local", "share", "stopgate")
}

// Serve starts Postgres and restarts it whenever it dies, until Stop.
// It fails if another server is using the directory.
func Serve(ctx context.Context, config Config) (*Server, error) { return open(ctx, config, true) }

// Borrow shares a running server's Postgres, or else runs one until Stop.
func Borrow(ctx context.Context, config Config) (*Server, error) { return open(ctx, config, false) }

// Reopen is [Borrow] for work that needs existing data, where a mistaken directory must not become an empty database.
func Reopen(ctx context.Context, config Config) (*Server, error) {
	if _, err := os.Stat(filepath.Join(config.Dir, clusterName)); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no database in %q: check --data-dir or --database-url", config.Dir)
	}
	return Borrow(ctx, config)
}

// URL returns the address of one of the server's databases. The first is called "postgres".
func (s *Server) URL(database string) string { return databaseURL(s.socketDir, database) }

// Stop shuts Postgres down and waits for it, unless another process runs it.
func (s *Server) Stop() { s.stop() }

// databaseURL spells out every setting that a PG… variable meant for another database could supply.
func databaseURL(socketDir, database string) string {
	return "postgres://" + superuser + "@/" + database + "?port=5432&sslmode=disable&host=" +
		strings.ReplaceAll(url.QueryEscape(socketDir), "+", "%20")
}

func open(ctx context.Context, config Config, serving bool) (*Server, error) {
	if config.Dir == "" {
		return nil, errors.New("no data directory: set --data-dir or --database-url")
	}
	if err := os.MkdirAll(config.Dir, 0o711); err != nil { //nolint:gosec // Postgres may run as another user, who must pass through.
		return nil, fmt.Errorf("make the data directory (choose another with --data-dir): %w", err)
	}
	dir, err := resolve(config.Dir)
	if err != nil {
		return nil, fmt.Errorf("find the data directory: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	owner, serve := flock.New(filepath.Join(dir, "owner.lock")), flock.New(filepath.Join(dir, "serve.lock"))
	unlock := func() { _, _ = serve.Unlock(), owner.Unlock() }
	for {
		owned, err := owner.TryLock()
		if err != nil {
			return nil, fmt.Errorf("lock the data directory (run this as the user who runs the server): %w", err)
		}
		if owned {
			break
		}
		if free, err := serve.TryRLock(); err == nil && !free {
			if serving {
				return nil, fmt.Errorf("another stopgate-server is using %s: stop it, or choose another --data-dir", dir)
			}
			if _, socketDir := readPIDFile(dir); accepts(ctx, socketDir) {
				return &Server{socketDir, func() {}}, nil
			}
		}
		unlock()
		if err := pause(ctx, poll); err != nil {
			return nil, fmt.Errorf("wait for the process that is using %s: %w", dir, err)
		}
	}
	if serving {
		if _, err := serve.TryLockContext(ctx, poll); err != nil {
			unlock()
			return nil, fmt.Errorf("lock the data directory: %w", err)
		}
	}
	server, err := supervise(ctx, dir, config, unlock)
	if err != nil {
		unlock()
	}
	return server, err
}

// supervise starts Postgres in a directory that this process owns, and calls stopped after Stop.
func supervise(ctx context.Context, dir string, config Config, stopped func()) (*Server, error) {
	c, err := newCluster(ctx, dir, config.Bin)
	if err != nil {
		return nil, err
	}
	running, err := c.start(ctx)
	if err != nil {
		c.close()
		return nil, err
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.keepAlive(life, running, config.Log)
	}()
	return &Server{c.socketDir, func() {
		end()
		<-done
		c.close()
		stopped()
	}}, nil
}

// keepAlive replaces the process whenever it exits, and stops it when ctx ends.
func (c *cluster) keepAlive(ctx context.Context, running *process, log *slog.Logger) {
	for {
		if err := c.rotateLog(); err != nil {
			log.Warn("keep the log of Postgres short", "error", err)
		}
		select {
		case <-time.After(logCheckEvery):
			continue
		case <-ctx.Done():
			running.stop()
			return
		case <-running.exited:
			log.Warn("Postgres exited, restarting it", "cause", running.err)
		}
		for {
			var err error
			if running, err = c.start(ctx); err == nil {
				break
			}
			log.Error("restart Postgres", "error", errors.Join(err, c.rotateLog()))
			if pause(ctx, restartDelay) != nil {
				return
			}
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
