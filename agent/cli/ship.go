package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"stopgate/agent/shipper"
)

func (a *app) shipCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "ship",
		Short:  "Run the shipper until it is idle (the hook starts this)",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return shipper.Run(ctx, a.home)
		},
	}
}
