//go:build unix

package postgres

import (
	"errors"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// nobody is the id that systems keep for a user who owns nothing.
const nobody = 65534

// unprivileged returns the user that runs Postgres for root: the owner of
// the cluster, else "postgres", else nobody. It returns nil for anyone else.
func unprivileged(clusterDir string) (*account, error) {
	if os.Geteuid() != 0 {
		return nil, nil // Postgres runs as we do.
	}
	var stat syscall.Stat_t
	if syscall.Stat(clusterDir, &stat) == nil && stat.Uid != 0 {
		return &account{stat.Uid, stat.Gid}, nil
	}
	if known, err := user.Lookup("postgres"); err == nil {
		uid, uidErr := strconv.ParseUint(known.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(known.Gid, 10, 32)
		return &account{uint32(uid), uint32(gid)}, errors.Join(uidErr, gidErr)
	}
	return &account{nobody, nobody}, nil
}

// attributes gives the child its own process group, so that Ctrl-C reaches it only after the server has drained.
func attributes(runAs *account) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setpgid: true}
	if runAs != nil {
		attr.Credential = &syscall.Credential{Uid: runAs.uid, Gid: runAs.gid}
	}
	stopWithParent(attr)
	return attr
}

// tryLock takes a lock that children who inherit the file go on holding.
func tryLock(file *os.File) (bool, error) {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

func interrupt(pid int) {
	if pid > 0 {
		_ = syscall.Kill(pid, syscall.SIGINT) // It may be gone already.
	}
}
