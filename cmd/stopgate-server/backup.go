package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"stopgate/server/postgres"
	"stopgate/server/store"
)

func backupCommand(shared *settings) *cobra.Command {
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Write the whole database to a file, with or without a running server",
		Long:    "Writes one moment of the whole database to FILE, or with - to standard output.\nAn existing FILE is replaced only once the new backup is whole.",
		Example: "  stopgate-server backup stopgate-$(date +%F).gz",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var rows int64
			backup := func(w io.Writer) error {
				return shared.withDatabase(cmd.Context(), postgres.Reopen, func(url string) (err error) {
					rows, err = store.Backup(cmd.Context(), url, w)
					return err
				})
			}
			err := writeWhole(args[0], backup)
			if err == nil {
				cmd.PrintErrf("Backed up %d rows.\n", rows)
			}
			return err
		},
	}
}

// writeWhole makes a private file that appears only once it is whole and on disk. "-" is standard output.
func writeWhole(path string, write func(io.Writer) error) error {
	if path == "-" {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("a backup is not written to a terminal: name a file, or redirect the output (docker compose exec needs -T)")
		}
		return write(os.Stdout)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file: name a file, or - for standard output", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func restoreCommand(shared *settings) *cobra.Command {
	var replace bool
	cmd := &cobra.Command{
		Use:     "restore FILE",
		Short:   "Load a backup into the database, all or nothing",
		Long:    "Loads a backup from FILE, or with - from standard input, and brings its schema up to date.\nStop the server first. If anything fails, the database stays as it was.",
		Example: "  stopgate-server restore stopgate.gz\n  stopgate-server restore stopgate.gz --replace",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			manifest, err := restore(cmd.Context(), shared, args[0], replace)
			if errors.Is(err, store.ErrNotEmpty) {
				return fmt.Errorf("%w; pass --replace to discard them", err)
			} else if err != nil {
				return err
			}
			cmd.PrintErrf("Restored the backup of %s. To get the events since then, run `stopgate flush --again` on each machine.\n",
				manifest.Time.Format(time.RFC3339))
			return nil
		},
	}
	cmd.Flags().BoolVar(&replace, "replace", false, "discard what the database holds")
	return cmd
}

func restore(ctx context.Context, shared *settings, path string, replace bool) (manifest store.Manifest, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return manifest, err
		}
		defer file.Close()
	}
	err = shared.withDatabase(ctx, postgres.Borrow, func(url string) error {
		manifest, err = store.Restore(ctx, url, file, replace)
		return err
	})
	return manifest, err
}
