package deploy

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"stopgate/e2e/harness"
	"stopgate/server/postgres"
)

// openFolder returns a folder with a short path that Postgres can enter when it runs as another user.
func openFolder(t *testing.T) string {
	dir, err := os.MkdirTemp("", "stopgate-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.Chmod(dir, 0o755))
	return dir
}

// startPostgres returns the URL of an empty database.
func startPostgres(t *testing.T) string {
	return startPostgresFrom(t, os.Getenv("STOPGATE_POSTGRES_BIN"))
}

// startPostgresFrom takes the folder of the programs, or "" to search for them.
func startPostgresFrom(t *testing.T, bin string) string {
	config := postgres.Config{Dir: filepath.Join(openFolder(t), "data"), Bin: bin, Log: slog.Default()}
	server, err := postgres.Serve(t.Context(), config)
	must(t, err)
	t.Cleanup(server.Stop)
	return server.URL("postgres")
}

// startPgBouncer offers a database at an address, as "stopgate" to the user "stopgate". Each
// transaction may get another connection, which has forgotten all that the last one did.
func startPgBouncer(t *testing.T, databaseURL, address, password string) (stop func() error) {
	database, err := pgx.ParseConfig(databaseURL)
	must(t, err)
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	dir := openFolder(t)
	write(t, dir+"/users", fmt.Sprintf("%q %q\n", "stopgate", password))
	write(t, dir+"/pgbouncer.ini", fmt.Sprintf(`[databases]
stopgate = host=%s user=%s dbname=%s
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s/users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
server_reset_query_always = 1
log_connections = 0
log_disconnections = 0
`, database.Host, database.User, database.Database, host, port, dir))
	cmd := command(t, nil, "pgbouncer", dir+"/pgbouncer.ini")
	if os.Geteuid() == 0 { // It refuses to run as root, and only the owner of Postgres can reach its socket.
		var socket syscall.Stat_t
		must(t, syscall.Stat(database.Host, &socket))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: socket.Uid, Gid: socket.Gid}}
	}
	stop = start(t, cmd)
	harness.Eventually(t, func() error {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return stop
}
