package postgres

import "syscall"

// stopWithParent shuts Postgres down cleanly when the server is killed.
func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }
