package cli

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"stopgate/agent/shipper"
)

func (a *app) flushCommand() *cobra.Command {
	var dryRun, again bool
	cmd := &cobra.Command{
		Use:   "flush",
		Short: "Send everything that is waiting, now",
		Long: `Counts the latest tokens and sends every waiting event, whatever the back-off.
It exits 0 only when nothing is left. Events go by themselves within seconds, so this
is for the end of a CI job, or for after an outage.`,
		Example: "  stopgate flush\n  stopgate flush --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			run := a.flush
			if dryRun {
				run = a.previewFlush
			}
			var err error
			if again {
				err = shipper.Rewind(a.home)
			}
			if err == nil {
				err = run(cmd)
			}
			if errors.Is(err, shipper.ErrNotJoined) {
				fmt.Fprintln(cmd.ErrOrStderr(), "Nothing to send: this machine has not joined a team.")
				return nil
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print exactly what would be sent, as lines of JSON, and send nothing")
	cmd.Flags().BoolVar(&again, "again", false, "also send what was sent before, after the server was restored from a backup; nothing counts twice")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "again")
	return cmd
}

func (a *app) flush(cmd *cobra.Command) error {
	result, err := shipper.Flush(cmd.Context(), a.home)
	if result.Sent > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "Sent %s.\n", countOfEvents(result.Sent))
	}
	if result.Quarantined > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "The server refused %s: see stopgate status.\n", countOfEvents(result.Quarantined))
	}
	switch {
	case result.Left > 0:
		return errors.Join(withRemedy(fmt.Errorf("%s still waiting: %w", countOfEvents(result.Left), result.Failure)), err)
	case err != nil:
		return err
	case result.Failure != nil:
		fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", withRemedy(result.Failure))
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Nothing is waiting.")
	return nil
}

func (a *app) previewFlush(cmd *cobra.Command) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	events, err := shipper.Preview(a.home, plainJSON{out})
	if err = errors.Join(err, out.Flush()); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Would send %s.\n", countOfEvents(events))
	return nil
}
