package cli

import (
	"cmp"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/engine"
	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/agent/session"
	"stopgate/agent/shipper"
	"stopgate/agent/worktree"
)

type ruleRow struct {
	Rule   string        `json:"rule"`
	Mode   event.Mode    `json:"mode"`
	Source policy.Source `json:"source"`
	Fires  string        `json:"fires_when"`
}

func (a *app) rulesCommand() *cobra.Command {
	var (
		asJSON bool
		id     string
	)
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules, their modes here, and where each mode comes from",
		Example: `  stopgate rules
  stopgate rules --session 0d602e7a-f30f-495c-bc20-db770c909601`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := a.policyHere(cmd, id)
			if err != nil {
				return err
			}
			var rows []ruleRow
			for i, rule := range policy.Rules {
				rows = append(rows, ruleRow{rule.Name, p.Modes[i], p.Sources[i], rule.Fires})
			}
			if until := session.PausedUntil(a.home, time.Now()); !until.IsZero() {
				fmt.Fprintf(cmd.ErrOrStderr(), "The gate is paused until %s, and no rule runs before then.\n", localTime(until))
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), rows)
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "RULE\tMODE\tFROM\tFIRES WHEN")
			for _, row := range rows {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.Rule, row.Mode, row.Source, row.Fires)
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&id, "session", os.Getenv("CLAUDE_CODE_SESSION_ID"), "show what binds the session with this `id`, which keeps the policy that it began with")
	return cmd
}

// policyHere returns the policy in the current folder, for a new session or for the one with the given id.
func (a *app) policyHere(cmd *cobra.Command, id string) (policy.Policy, error) {
	folder := currentFolder()
	repo, err := policy.LoadRepo(cmp.Or(worktree.Root(folder), folder))
	if err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "stopgate: %s. That file is ignored.\n", plainLine(err.Error()))
	}
	var state engine.State
	if id != "" {
		if _, err := session.Peek(a.home, id, &state); err != nil {
			return policy.Policy{}, err
		}
	}
	enrolment, err := shipper.Current(a.home)
	return policy.Local(a.userConfig(cmd), repo).Pinned(state.Modes).Under(enrolment.Team, worktree.Project(folder), time.Now()), err
}
