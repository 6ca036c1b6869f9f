package cli

import (
	"github.com/spf13/cobra"

	"stopgate/agent/hook"
)

func (a *app) verdictCommands() []*cobra.Command {
	return []*cobra.Command{a.replayCommand(), a.explainCommand(), a.disputeCommand(), a.rulesCommand(), a.pauseCommand(), hookCommand()}
}

// hookCommand only documents the hook, which [Main] runs before cobra starts.
func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "hook",
		Short:   "Judge one hook event (Claude Code runs this)",
		Long:    "Reads a hook payload on standard input and always exits 0. It allows by printing nothing.",
		Example: "  stopgate hook <payload.json",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			hook.Run([]string{"--home", cmd.Flag("home").Value.String()}, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
