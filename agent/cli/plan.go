package cli

import "github.com/spf13/cobra"

func (a *app) planCommands() []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Check a plan, count its steps and run its proofs",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.planCheckCommand(), a.tallyCommand(), a.verifyCommand(), a.planHandoffCommand())
	return []*cobra.Command{cmd}
}
