package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/server/app"
	"stopgate/server/auth"
	"stopgate/server/download"
	"stopgate/server/postgres"
	"stopgate/server/store"
)

// minMetricsToken keeps out a token that could be guessed.
const minMetricsToken = 16

type serveOptions struct {
	*settings
	timeZone, metricsTokenFile string
	network                    networkOptions
	welcome                    bool
	people                     peopleOptions
	data                       dataOptions
}

func serveCommand(shared *settings) *cobra.Command {
	o := serveOptions{settings: shared}
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Run the server",
		Example: "  stopgate-server serve --welcome\n  stopgate-server serve --database-url postgres://stopgate@db/stopgate --public-url https://stopgate.example.com",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	o.network.addFlags(cmd.Flags())
	cmd.Flags().StringVar(&o.metricsTokenFile, "metrics-token-file", "", "a `file` with a token of your own making that opens /metrics, and nothing else")
	cmd.Flags().StringVar(&o.timeZone, "time-zone", "", "where the team's days begin, such as Europe/Berlin (default: as last set, at first UTC)")
	cmd.Flags().BoolVar(&o.welcome, "welcome", false, "print a sign-in link and the lines that set up a developer's machine")
	o.people.addFlags(cmd.Flags())
	o.data.addFlags(cmd.Flags())
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command) error {
	ctx := cmd.Context()
	metricsToken, err := o.metricsToken()
	if err != nil {
		return err
	}
	// Every flag is checked before the database is touched, since other replicas take their address and zone from it.
	config := app.Config{Log: o.log, Now: time.Now, MetricsToken: metricsToken, Agents: download.Built()}
	if err := errors.Join(o.people.apply(&config), o.data.apply(&config)); err != nil {
		return err
	}
	listeners, public, err := o.network.open(ctx, o.log)
	if err != nil {
		return err
	}
	var addresses []string
	for _, listener := range listeners {
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	var zone *time.Location
	if o.timeZone != "" {
		if zone, err = store.LoadZone(o.timeZone); err != nil {
			return fmt.Errorf("--time-zone: %w", err)
		}
	}
	return o.withStore(ctx, postgres.Serve, func(db *store.Store) error {
		if err := db.SetURL(ctx, public); err != nil {
			return err
		}
		if zone != nil {
			if err := db.SetZone(ctx, zone); err != nil {
				return err
			}
		}
		config.DB = db
		o.data.startRetention(ctx, config)
		o.log.Info("ready", "url", public, "listen", strings.Join(addresses, ","), "version", event.Version)
		if o.welcome {
			if err := welcome(ctx, cmd.OutOrStdout(), &auth.Service{DB: db, Log: o.log}, public); err != nil {
				return err
			}
		}
		return app.Serve(ctx, config, listeners...)
	})
}

func (o *serveOptions) metricsToken() (string, error) {
	if o.metricsTokenFile == "" {
		return "", nil
	}
	token, err := readSecret("--metrics-token-file", o.metricsTokenFile)
	if err == nil && len(token) < minMetricsToken {
		err = fmt.Errorf("--metrics-token-file: the token must have at least %d characters; `openssl rand -hex 32` makes one", minMetricsToken)
	}
	return token, err
}
