package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/server/app"
	"stopgate/server/auth"
	"stopgate/server/postgres"
	"stopgate/server/store"
)

type serveOptions struct {
	*settings
	listen, publicURL, timeZone string
	welcome                     bool
	people                      peopleOptions
	data                        dataOptions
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
	cmd.Flags().StringVar(&o.listen, "listen", "127.0.0.1:8420", "the address to listen on")
	cmd.Flags().StringVar(&o.publicURL, "public-url", "", "where people reach the server (default: the --listen address)")
	cmd.Flags().StringVar(&o.timeZone, "time-zone", "", "where the team's days begin, such as Europe/Berlin (default: as last set, at first UTC)")
	cmd.Flags().BoolVar(&o.welcome, "welcome", false, "print a sign-in link and the lines that set up a developer's machine")
	o.people.addFlags(cmd.Flags())
	o.data.addFlags(cmd.Flags())
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command) error {
	ctx := cmd.Context()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.listen)
	if err != nil {
		return fmt.Errorf("%w (choose another address with --listen)", err)
	}
	defer listener.Close()
	public, err := origin(cmp.Or(o.publicURL, localURL(listener)))
	if err != nil {
		return err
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
		config := app.Config{DB: db, Log: o.log, Now: time.Now}
		if err := errors.Join(o.people.apply(ctx, &config), o.data.apply(ctx, &config)); err != nil {
			return err
		}
		o.log.Info("ready", "url", public, "listen", listener.Addr().String(), "version", event.Version)
		if o.welcome {
			if err := welcome(ctx, cmd.OutOrStdout(), &auth.Service{DB: db, Log: o.log}, public); err != nil {
				return err
			}
		}
		return app.Serve(ctx, listener, config)
	})
}

// localURL returns where this machine reaches a listener.
func localURL(listener net.Listener) string {
	if address, ok := listener.Addr().(*net.TCPAddr); ok && address.IP.IsUnspecified() {
		return "http://127.0.0.1:" + strconv.Itoa(address.Port)
	}
	return "http://" + listener.Addr().String()
}

// origin checks that a URL has a scheme and a host and nothing else, and drops its last slash.
func origin(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" ||
		u.Path != "" && u.Path != "/" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", fmt.Errorf("--public-url is %q, and must be like https://stopgate.example.com, with no path", text)
	}
	return u.Scheme + "://" + u.Host, nil
}
