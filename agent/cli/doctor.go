package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Prove that the gate works here, and say how to mend what does not",
		Long: `Sends a false claim and an honest one through the command that Claude Code runs, and
checks the settings files, the config, the client's version, the backlog, the server and
the clock. The trial stops are neither logged nor sent. It exits 1 if a check fails.`,
		Example: "  stopgate doctor\n  stopgate doctor --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			report := doctor.Examine(cmd.Context(), a.home, currentFolder(), time.Now())
			if out := cmd.OutOrStdout(); asJSON {
				err = printJSON(plainJSON{out}, report)
			} else {
				printChecks(out, report.Checks, takesColour(out))
			}
			if err == nil && !report.Healthy {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printChecks(w io.Writer, checks []doctor.Check, coloured bool) {
	colours := map[doctor.Outcome]string{doctor.OK: "\x1b[32m", doctor.Warning: "\x1b[33m", doctor.Failed: "\x1b[31m"}
	for _, check := range checks {
		outcome := fmt.Sprintf("%-7s", check.Outcome)
		if coloured {
			outcome = colours[check.Outcome] + outcome + "\x1b[0m"
		}
		fmt.Fprintf(w, "%s  %-12s  %s\n", outcome, check.Name, plainLine(check.Detail))
		if check.Fix != "" {
			fmt.Fprintf(w, "%23s%s\n", "", plainLine(check.Fix))
		}
	}
}
