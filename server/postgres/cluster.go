package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

const (
	clusterName = "postgres"
	socketName  = ".s.PGSQL.5432"
	// maxSocketPath is the limit on macOS; Linux allows 107 bytes.
	maxSocketPath = 103
	// inheritedDir reaches the data directory through the handle that Postgres
	// inherits, which needs no permission on the directories above it.
	inheritedDir = "/proc/self/fd/4"
)

// account is a user other than ours.
type account struct{ uid, gid uint32 }

// cluster is a data directory with all that is needed to start Postgres on it.
type cluster struct {
	dir string
	// childDir is the path by which Postgres reaches dir.
	childDir  string
	bin       string
	socketDir string
	// runAs is nil unless we are root, which Postgres refuses to be.
	runAs *account
}

func newCluster(ctx context.Context, dir, bin string) (*cluster, error) {
	c := &cluster{dir: dir, childDir: dir, socketDir: filepath.Join(dir, "run")}
	var err error
	if c.bin, err = chooseBin(ctx, c.path(clusterName), bin); err != nil {
		return nil, err
	}
	if c.runAs, err = unprivileged(c.path(clusterName)); err != nil {
		return nil, err
	}
	if c.runAs != nil {
		if err := c.letIn(); err != nil {
			return nil, err
		}
	}
	if c.childDir != dir || len(filepath.Join(c.socketDir, socketName)) > maxSocketPath || strings.ContainsAny(dir, ",\"\n") {
		if c.socketDir, err = os.MkdirTemp("/tmp", "stopgate-socket-"); err != nil {
			return nil, fmt.Errorf("make a socket directory, since %s cannot hold one: %w", dir, err)
		}
	}
	return c, c.makePrivate(c.socketDir)
}

func (c *cluster) path(names ...string) string { return filepath.Join(c.dir, filepath.Join(names...)) }

// close removes the socket directory if it is empty, as it is after a clean shutdown.
func (c *cluster) close() { _ = os.Remove(c.socketDir) }

// chooseBin returns the installation that made the cluster, or the newest if there is no cluster yet.
func chooseBin(ctx context.Context, clusterDir, bin string) (string, error) {
	found, err := installations(ctx, bin)
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(clusterDir, "PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		return found[0].dir, nil
	}
	if err != nil {
		return "", fmt.Errorf("read the data's version: %w", err)
	}
	version := strings.TrimSpace(string(text))
	for _, one := range found {
		if strconv.Itoa(one.major) == version {
			return one.dir, nil
		}
	}
	return "", fmt.Errorf("%s was made by Postgres %s, but %s holds Postgres %d; the data is untouched: "+
		"install Postgres %[2]s (--postgres-bin names its bin directory); to leave it, back up with it and restore into a new --data-dir",
		clusterDir, version, found[0].dir, found[0].major)
}

// letIn lets the other user pass through the data directory, and changes nothing above it.
func (c *cluster) letIn() error {
	for dir := c.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		info, err := os.Stat(dir)
		switch {
		case err != nil:
			return fmt.Errorf("inspect the data directory: %w", err)
		case info.Mode()&0o001 != 0:
		case dir == c.dir:
			if err := os.Chmod(dir, info.Mode()|0o011); err != nil {
				return fmt.Errorf("let Postgres into the data directory: %w", err)
			}
		case runtime.GOOS == "linux":
			c.childDir = inheritedDir
		default:
			return fmt.Errorf("as root, Postgres runs as another user, who cannot enter %s: choose a --data-dir outside it, such as %s", dir, DefaultDir())
		}
	}
	return nil
}

// makePrivate makes a directory that only the user of Postgres can enter.
func (c *cluster) makePrivate(dir string) error {
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = os.Chmod(dir, 0o700) //nolint:gosec // It is a directory.
	}
	if err == nil && c.runAs != nil {
		err = os.Chown(dir, int(c.runAs.uid), int(c.runAs.gid))
	}
	if err != nil {
		return fmt.Errorf("make a directory for Postgres: %w", err)
	}
	return nil
}

// initialise makes the cluster if there is none. It appears whole or not at all.
func (c *cluster) initialise(lock *os.File) error {
	if _, err := os.Stat(c.path(clusterName, "PG_VERSION")); err == nil {
		return nil
	}
	if err := os.Remove(c.path(clusterName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not Postgres data; move it away or choose another --data-dir: %w", c.path(clusterName), err)
	}
	// A draft left by an interrupted start has never held data.
	const draft = "postgres.init"
	if err := os.RemoveAll(c.path(draft)); err != nil {
		return fmt.Errorf("clear an unfinished cluster: %w", err)
	}
	if err := c.makePrivate(c.path(draft)); err != nil {
		return err
	}
	initdb, err := c.spawn(lock, "initdb", "-D", filepath.Join(c.childDir, draft), "--username", superuser,
		"--auth-local", "trust", "--auth-host", "reject", "--encoding", "UTF8", "--locale", "C", "--data-checksums")
	if err != nil {
		return err
	}
	if <-initdb.exited; initdb.err != nil {
		return fmt.Errorf("initdb: %w\n%s", initdb.err, c.logTail())
	}
	return os.Rename(c.path(draft), c.path(clusterName))
}
