//go:build unix && !linux

package postgres

import "syscall"

// stopWithParent does nothing here: Postgres outlives a killed server until the next one stops it.
func stopWithParent(*syscall.SysProcAttr) {}
