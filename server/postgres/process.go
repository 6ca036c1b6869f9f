package postgres

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// process is a child of ours.
type process struct {
	*os.Process
	exited chan struct{}
	// err is set before exited is closed.
	err error
}

// stop asks for a fast shutdown, which rolls back open transactions, and waits for it.
func (p *process) stop() {
	_ = p.Signal(os.Interrupt) // It may be gone already.
	<-p.exited
}

// start runs Postgres and returns once it accepts connections.
func (c *cluster) start(ctx context.Context) (*process, error) {
	lock, err := os.OpenFile(c.path("postgres.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open the lock of Postgres: %w", err)
	}
	defer lock.Close()
	if err := c.takeOver(ctx, lock); err != nil {
		return nil, err
	}
	if err := c.initialise(lock); err != nil {
		return nil, err
	}
	p, err := c.spawn(lock, "postgres", "-D", filepath.Join(c.childDir, clusterName), "-p", "5432",
		"-c", "listen_addresses=", "-c", "unix_socket_directories="+c.socketDir, "-c", "log_checkpoints=off", "-c", "jit=off")
	if err != nil {
		return nil, err
	}
	if _, err := lock.WriteAt(fmt.Appendf(nil, "%-20d", p.Pid), 0); err != nil {
		p.stop()
		return nil, fmt.Errorf("record the process id of Postgres: %w", err)
	}
	for {
		if pid, _ := readPIDFile(c.dir); pid == p.Pid && accepts(ctx, c.socketDir) {
			return p, nil
		}
		select {
		case <-p.exited:
			return nil, fmt.Errorf("start Postgres: %s", c.logTail())
		default:
		}
		if err := pause(ctx, poll); err != nil {
			p.stop()
			return nil, fmt.Errorf("wait for Postgres: %w\n%s", err, c.logTail())
		}
	}
}

// takeOver takes the lock that every process of an earlier Postgres holds,
// stopping that Postgres if it outlived its server.
//
// It then removes the files that a killed Postgres left. Postgres would judge them
// by whether their process id exists, which a zombie or a reused id gets wrong.
func (c *cluster) takeOver(ctx context.Context, lock *os.File) error {
	text, err := io.ReadAll(lock)
	if err != nil {
		return fmt.Errorf("read the lock of Postgres: %w", err)
	}
	ours, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	for {
		held, err := tryLock(lock)
		if err != nil {
			return fmt.Errorf("take the lock of Postgres: %w", err)
		}
		pid, socketDir := readPIDFile(c.dir)
		if held {
			if pid != 0 && pid == ours {
				// If these fail, Postgres names the file that is in its way.
				_ = os.Remove(filepath.Join(c.socketDir, socketName+".lock"))
				_ = os.Remove(c.path(clusterName, "postmaster.pid"))
			}
			return nil
		}
		// An answer on the socket shows that the id still belongs to Postgres.
		if conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(socketDir, socketName)); err == nil {
			_ = conn.Close()
			interrupt(pid)
		}
		if err := pause(ctx, poll); err != nil {
			return fmt.Errorf("wait for the earlier Postgres in %s to exit: %w", c.dir, err)
		}
	}
}

// spawn starts one of the installation's programs, which inherits the lock and writes to the log.
func (c *cluster) spawn(lock *os.File, program string, args ...string) (*process, error) {
	log, err := os.OpenFile(c.path(logName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open the log of Postgres: %w", err)
	}
	defer log.Close()
	dir, err := os.Open(c.dir)
	if err != nil {
		return nil, fmt.Errorf("open the data directory: %w", err)
	}
	defer dir.Close()

	cmd := exec.Command(filepath.Join(c.bin, program), args...) //nolint:noctx // It must outlive the context of its start; stop ends it.
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	if libraries, ok := os.LookupEnv("LD_LIBRARY_PATH"); ok {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+libraries)
	}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{lock, dir}
	cmd.SysProcAttr = attributes(c.runAs)
	p, started := &process{exited: make(chan struct{})}, make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so it must outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err == nil {
			p.err = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		if c.runAs != nil {
			return nil, fmt.Errorf("run Postgres as user %d, since it refuses root "+
				"(name a --postgres-bin that this user can read, or run the server as an ordinary user): %w", c.runAs.uid, err)
		}
		return nil, fmt.Errorf("run Postgres: %w", err)
	}
	p.Process = cmd.Process
	return p, nil
}

// readPIDFile returns the first and fifth lines of postmaster.pid, or zeros for what is not there.
func readPIDFile(dir string) (pid int, socketDir string) {
	text, _ := os.ReadFile(filepath.Join(dir, clusterName, "postmaster.pid"))
	lines := strings.Split(string(text), "\n")
	pid, _ = strconv.Atoi(lines[0])
	if len(lines) > 4 {
		socketDir = lines[4]
	}
	return pid, socketDir
}

func accepts(ctx context.Context, socketDir string) bool {
	if socketDir == "" {
		return false
	}
	conn, err := pgconn.Connect(ctx, databaseURL(socketDir, "postgres"))
	return err == nil && conn.Close(ctx) == nil
}
