package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"stopgate/server/auth"
)

func loginLinkCommand(shared *settings) *cobra.Command {
	var email string
	cmd := &cobra.Command{
		Use:     "login-link --user EMAIL",
		Short:   "Print a one-time sign-in link",
		Long:    "Print a one-time sign-in link. The user is created if need be, and becomes an admin if there is none.",
		Example: "  stopgate-server login-link --user lead@example.com",
		Args:    cobra.NoArgs,
		RunE: shared.withAuth(func(cmd *cobra.Command, _ []string, people *auth.Service) error {
			user, err := people.EnsureUser(cmd.Context(), email)
			if err != nil {
				return err
			}
			if err := people.EnsureAdmin(cmd.Context(), &user); err != nil {
				return err
			}
			link, err := people.CreateLink(cmd.Context(), user)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), link)
			return err
		}),
	}
	cmd.Flags().StringVar(&email, "user", "", "the e-mail address to sign in as")
	cobra.CheckErr(cmd.MarkFlagRequired("user"))
	return cmd
}
