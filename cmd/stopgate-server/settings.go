package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"stopgate/server/auth"
	"stopgate/server/postgres"
	"stopgate/server/store"
)

// settings are the flags that every command takes.
type settings struct {
	databaseURL, dataDir, postgresBin string
	databaseURLFile                   string
	logLevel, logFormat               string
	log                               *slog.Logger
}

func (s *settings) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.databaseURL, "database-url", "", "an existing Postgres database; without it, a private one runs in --data-dir")
	flags.StringVar(&s.databaseURLFile, "database-url-file", "", "a `file` that holds the database URL, to keep its password out of the environment")
	flags.StringVar(&s.dataDir, "data-dir", postgres.DefaultDir(), "where the private Postgres keeps its data")
	flags.StringVar(&s.postgresBin, "postgres-bin", "", "the directory of postgres and initdb (default: search for them)")
	flags.StringVar(&s.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&s.logFormat, "log-format", "text", "text or json")
}

// load completes the settings once the flags are parsed. Logs go to w.
func (s *settings) load(w io.Writer) (err error) {
	if s.databaseURLFile != "" {
		if s.databaseURL != "" {
			return errors.New("give --database-url or --database-url-file, not both")
		}
		if s.databaseURL, err = readSecret("--database-url-file", s.databaseURLFile); err != nil {
			return err
		}
	}
	return s.openLog(w)
}

// readSecret returns the one line in the file that a flag names, however an editor saved it.
func readSecret(flag, path string) (string, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	secret := strings.TrimSpace(string(data))
	if secret == "" || strings.ContainsAny(secret, "\r\n") {
		return "", fmt.Errorf("%s: %s must hold exactly one line", flag, path)
	}
	return secret, nil
}

func (s *settings) openLog(w io.Writer) error {
	var level slog.Level
	if level.UnmarshalText([]byte(s.logLevel)) != nil {
		return fmt.Errorf("--log-level is %q, and must be debug, info, warn or error", s.logLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); s.logFormat {
	case "text":
		s.log = slog.New(slog.NewTextHandler(w, options))
	case "json":
		s.log = slog.New(slog.NewJSONHandler(w, options))
	default:
		return fmt.Errorf("--log-format is %q, and must be text or json", s.logFormat)
	}
	return nil
}

// starter runs the private Postgres: it is [postgres.Serve], [postgres.Borrow] or [postgres.Reopen].
type starter func(context.Context, postgres.Config) (*postgres.Server, error)

// withDatabase calls use with the address of a running database.
func (s *settings) withDatabase(ctx context.Context, start starter, use func(url string) error) error {
	if s.databaseURL != "" {
		return use(s.databaseURL)
	}
	private, err := start(ctx, postgres.Config{Dir: s.dataDir, Bin: s.postgresBin, Log: s.log})
	if err != nil {
		return err
	}
	defer private.Stop()
	return use(private.URL("postgres"))
}

// withStore calls use with the database open and migrated.
func (s *settings) withStore(ctx context.Context, start starter, use func(*store.Store) error) error {
	return s.withDatabase(ctx, start, func(url string) error {
		db, err := store.Open(ctx, url)
		if err != nil {
			return err
		}
		defer db.Close()
		return use(db)
	})
}

// withAuth makes the body of a command that works on people and credentials, with or without a running server.
func (s *settings) withAuth(start starter, use func(*cobra.Command, []string, *auth.Service) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return s.withStore(cmd.Context(), start, func(db *store.Store) error {
			return use(cmd, args, &auth.Service{DB: db, Log: s.log})
		})
	}
}
