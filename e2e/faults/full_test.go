//go:build faults && linux

package faults

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

var scale = size{events: 140_000, cycles: 8}

var children = map[string]func() error{"write": write, "disk": holdDisk}

// smallDisk puts the state directory on a file system of its own, and returns how to fill that.
// It is mounted in a child's namespace, which needs no root and goes with the child.
func smallDisk(t *testing.T, state string) (fill func() (free func())) {
	mount := t.TempDir()
	holder := exec.Command(os.Args[0], "disk", mount) //nolint:noctx // It ends when its input does.
	holder.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	holder.Stderr = os.Stderr
	stdin, err := holder.StdinPipe()
	must(t, err)
	stdout, err := holder.StdoutPipe()
	must(t, err)
	if err := holder.Start(); err != nil {
		t.Fatalf("the full form needs user namespaces, for a disk to fill: %v", err)
	}
	t.Cleanup(func() { must(t, errors.Join(stdin.Close(), holder.Wait())) })
	_, err = stdout.Read(make([]byte, 1))
	must(t, err)
	disk := fmt.Sprintf("/proc/%d/root%s", holder.Process.Pid, mount)
	must(t, os.Symlink(disk, state))
	return func() func() {
		ballast, err := os.Create(filepath.Join(disk, "ballast"))
		for block := make([]byte, 1<<20); err == nil; {
			_, err = ballast.Write(block)
		}
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatal("fill the disk:", err)
		}
		return func() { must(t, errors.Join(ballast.Close(), os.Remove(ballast.Name()))) }
	}
}

// holdDisk is the child that has the mount.
func holdDisk() error {
	if err := syscall.Mount("tmpfs", os.Args[2], "tmpfs", 0, "size=128m,mode=0700"); err != nil {
		return err
	}
	fmt.Println("mounted")
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}
