// Package upgrade replaces the agent with the one that its team's server hands out.
// Only a person's command calls it: a server never makes a machine run anything.
package upgrade

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"stopgate/agent/event"
)

const (
	// maxProgramBytes is ten times the agent's size.
	maxProgramBytes = 128 << 20
	// timeout lets the download cross a line of 100 kbit/s.
	timeout = 10 * time.Minute
)

// Source is where agents come from.
type Source interface {
	Release(ctx context.Context) (event.Release, error)
	Agent(ctx context.Context, file string) (io.ReadCloser, error)
}

// Offer is a source's agent for this machine, beside the program that it would replace.
type Offer struct {
	Version string
	// Program is the file itself, and not a link to it.
	Program string
	// Same says that the program is already the one on offer, byte for byte.
	Same bool

	source         Source
	file, checksum string
}

// Find asks what the source has in place of a program. It changes nothing.
func Find(ctx context.Context, source Source, program string) (Offer, error) {
	release, err := source.Release(ctx)
	if err != nil {
		return Offer{}, err
	}
	offer := Offer{Version: release.Version, source: source, file: event.AgentFile(runtime.GOOS, runtime.GOARCH)}
	if offer.checksum = release.Checksums[offer.file]; offer.checksum == "" {
		return Offer{}, fmt.Errorf("the server has no agent for %s/%s: only one built by make dist hands them out", runtime.GOOS, runtime.GOARCH)
	}
	if offer.Program, err = filepath.EvalSymlinks(program); err != nil {
		return Offer{}, fmt.Errorf("find this program: %w", err)
	}
	current, err := os.Open(offer.Program)
	if err != nil {
		return Offer{}, fmt.Errorf("read this program: %w", err)
	}
	defer current.Close()
	offer.Same, err = offer.matches(current)
	return offer, err
}

// Apply replaces the program once the new one has matched its checksum and has
// been seen to start. A hook that runs meanwhile gets the old or the new, whole.
func (o Offer) Apply(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	folder, err := os.MkdirTemp(filepath.Dir(o.Program), ".stopgate-")
	if err != nil {
		return fmt.Errorf("write beside %s: %w", o.Program, err)
	}
	defer os.RemoveAll(folder)
	fresh := filepath.Join(folder, filepath.Base(o.Program))
	if err := o.download(ctx, fresh); err != nil {
		return err
	}
	if out, err := exec.CommandContext(ctx, fresh, "--version").Output(); err != nil {
		return fmt.Errorf("the new program does not start here: %w", err)
	} else if !strings.HasSuffix(strings.TrimSpace(string(out)), " "+o.Version) {
		return fmt.Errorf("the new program is not version %s, as the server said", o.Version)
	}
	if err := replace(fresh, o.Program); err != nil {
		return fmt.Errorf("replace the program: %w", err)
	}
	return nil
}

func (o Offer) download(ctx context.Context, path string) (err error) {
	old, err := os.Stat(o.Program)
	if err != nil {
		return err
	}
	packed, err := o.source.Agent(ctx, o.file)
	if err != nil {
		return err
	}
	defer packed.Close()
	program, err := gzip.NewReader(packed)
	if err != nil {
		return fmt.Errorf("unpack the download: %w", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if sound, err := o.matches(io.TeeReader(program, file)); err != nil {
		return fmt.Errorf("save the download: %w", err)
	} else if !sound {
		return errors.New("the download does not match its checksum")
	}
	return errors.Join(file.Chmod(old.Mode().Perm()), file.Sync())
}

func (o Offer) matches(program io.Reader) (bool, error) {
	sum := sha256.New()
	size, err := io.Copy(sum, io.LimitReader(program, maxProgramBytes+1))
	if size > maxProgramBytes {
		err = fmt.Errorf("the program is larger than %d MiB", maxProgramBytes>>20)
	}
	return hex.EncodeToString(sum.Sum(nil)) == o.checksum, err
}

// replace takes two steps on Windows, which lets a running program be renamed but not replaced.
func replace(fresh, program string) error {
	if runtime.GOOS != "windows" {
		return os.Rename(fresh, program)
	}
	old := program + ".old"
	if err := os.Rename(program, old); err != nil {
		return err
	}
	if err := os.Rename(fresh, program); err != nil {
		return errors.Join(err, os.Rename(old, program))
	}
	return nil
}
