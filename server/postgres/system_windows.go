package postgres

import (
	"errors"
	"os"
	"syscall"
)

var errWindows = errors.New("a private Postgres needs Linux or macOS: use --database-url")

func unprivileged(string) (*account, error)    { return nil, errWindows }
func attributes(*account) *syscall.SysProcAttr { return nil }
func tryLock(*os.File) (bool, error)           { return false, errWindows }
func interrupt(int)                            {}
