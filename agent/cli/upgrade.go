package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/agent/install"
	"stopgate/agent/shipper"
	"stopgate/agent/upgrade"
)

func (a *app) upgradeCommand() *cobra.Command {
	var dryRun, insecureHTTP bool
	cmd := &cobra.Command{
		Use:   "upgrade",
		Short: "Replace this program with the team server's version",
		Long: `Downloads the agent that your team's server was built with, checks its checksum and
puts it in this program's place. It follows the server, to an older version too.
Nothing else ever updates stopgate.`,
		Example: "  stopgate upgrade --dry-run\n  stopgate upgrade",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.upgrade(cmd, dryRun, insecureHTTP) },
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the server's version and change nothing")
	cmd.Flags().BoolVar(&insecureHTTP, "insecure-http", false, "take a program over plain HTTP from another machine")
	return cmd
}

func (a *app) upgrade(cmd *cobra.Command, dryRun, insecureHTTP bool) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	server, err := shipper.Inquire(a.home)
	if err != nil {
		return fmt.Errorf("upgrades come from a team's server: %w", err)
	}
	defer server.Close()
	if server.Exposed() && !insecureHTTP && !dryRun {
		return errors.New("over plain HTTP the network could change both the program and its checksum: join by https, or pass --insecure-http")
	}
	program, err := install.Program()
	if err != nil {
		return err
	}
	offer, err := upgrade.Find(ctx, server, program)
	if err != nil {
		return withRemedy(err)
	}
	out, version := cmd.OutOrStdout(), plainLine(offer.Version)
	switch {
	case offer.Same:
		fmt.Fprintf(out, "This is already the server's version, %s.\n", version)
	case dryRun:
		fmt.Fprintf(out, "Would replace %s, version %s, with the server's %s.\n", offer.Program, event.Version, version)
	default:
		if err := offer.Apply(ctx); err != nil {
			return withRemedy(fmt.Errorf("%w (nothing was changed)", err))
		}
		fmt.Fprintf(out, "Replaced %s, version %s, with the server's %s.\nRun stopgate doctor to check it.\n", offer.Program, event.Version, version)
	}
	return nil
}
