package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"stopgate/agent/shipper"
)

func (a *app) leaveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "leave",
		Short: "Disconnect this machine from its team server",
		Long: `Forgets the token and the team's policy. The gate and the local log go on working.
Events that are still waiting are never sent, so run stopgate flush first if you want them to be.`,
		Example: "  stopgate leave",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			last, err := shipper.Leave(a.home)
			if err != nil {
				return err
			}
			if last != nil {
				printLeft(cmd.OutOrStdout(), last)
			}
			fmt.Fprintln(cmd.OutOrStdout(), "This machine is in no team, and nothing leaves it.")
			return nil
		},
	}
}

func printLeft(w io.Writer, last *shipper.Status) {
	fmt.Fprintf(w, "Left %s.\n", last.Server)
	if last.Backlog > 0 {
		fmt.Fprintf(w, "Not sent there, and kept only in the local log: %s.\n", countOfEvents(last.Backlog))
	}
}
