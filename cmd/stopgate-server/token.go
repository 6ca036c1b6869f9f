package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"stopgate/server/auth"
	"stopgate/server/postgres"
)

func tokenCommand(shared *settings) *cobra.Command {
	return commandGroup("token", "Create, list and revoke API tokens", tokenCreateCommand(shared), tokenListCommand(shared), tokenRevokeCommand(shared))
}

func tokenCreateCommand(shared *settings) *cobra.Command {
	var email, service, scope, name string
	cmd := &cobra.Command{
		Use:   "create (--user EMAIL | --service NAME) --scope ship|read",
		Short: "Print a new token, creating its owner if need be",
		Example: `  stopgate-server token create --user dev@example.com --scope ship
  stopgate-server token create --service github-actions --scope ship`,
		Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			if (email == "") == (service == "") {
				return errors.New(`set either "user" or "service"`)
			}
			return auth.Scope(scope).Check()
		},
		RunE: shared.withAuth(postgres.Borrow, func(cmd *cobra.Command, _ []string, people *auth.Service) error {
			ensure := people.EnsureUser
			if service != "" {
				ensure = people.EnsureService
			}
			owner, err := ensure(cmd.Context(), cmp.Or(service, email))
			if err != nil {
				return err
			}
			token, err := people.CreateNamedToken(cmd.Context(), owner.ID, auth.Scope(scope), name)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), token)
			return err
		}),
	}
	cmd.Flags().StringVar(&email, "user", "", "the owner's e-mail address")
	cmd.Flags().StringVar(&service, "service", "", "the owner's name, if it is CI or another program; its machines are ephemeral")
	cmd.Flags().StringVar(&scope, "scope", "", "ship to send events, or read for the API and /metrics")
	cmd.Flags().StringVar(&name, "name", "", "a label for the token")
	return cmd
}

func tokenListCommand(shared *settings) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List tokens, without their secrets",
		Example: "  stopgate-server token list\n  stopgate-server token list --json",
		Args:    cobra.NoArgs,
		RunE: shared.withAuth(postgres.Reopen, func(cmd *cobra.Command, _ []string, people *auth.Service) error {
			tokens, err := people.Tokens(cmd.Context(), 0)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(tokens)
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			_, _ = fmt.Fprintln(table, "ID\tUSER\tSCOPE\tCREATED\tLAST USED\tREVOKED\tNAME") // Flush reports errors.
			for _, t := range tokens {
				_, _ = fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\t%s\n", t.ID, t.User, t.Scope, when(&t.CreatedAt), when(t.UsedAt), when(t.RevokedAt), t.Name)
			}
			return table.Flush()
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func when(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.Format("2006-01-02 15:04 MST")
}

func tokenRevokeCommand(shared *settings) *cobra.Command {
	return &cobra.Command{
		Use:     "revoke ID",
		Short:   "Revoke a token, by its id in `token list`",
		Example: "  stopgate-server token revoke 12",
		Args:    cobra.ExactArgs(1),
		RunE: shared.withAuth(postgres.Reopen, func(cmd *cobra.Command, args []string, people *auth.Service) error {
			id, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return errors.New("the id must be a number from `stopgate-server token list`")
			}
			return people.RevokeToken(cmd.Context(), 0, id)
		}),
	}
}
