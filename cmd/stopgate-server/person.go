package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"stopgate/server/auth"
	"stopgate/server/postgres"
)

// finder is how a command comes by its user.
type finder struct {
	start starter
	find  func(*auth.Service, context.Context, string) (auth.User, error)
}

var (
	existingUser = finder{postgres.Reopen, (*auth.Service).FindUser}
	// anyUser makes the user, and the private database, if need be.
	anyUser = finder{postgres.Borrow, (*auth.Service).EnsureUser}
)

// userCommand completes a command that acts on the user whom --user names.
func userCommand(shared *settings, cmd *cobra.Command, who finder, act func(*auth.Service, auth.User) error) *cobra.Command {
	var name string
	cmd.Args = cobra.NoArgs
	cmd.RunE = shared.withAuth(who.start, func(cmd *cobra.Command, _ []string, people *auth.Service) error {
		user, err := who.find(people, cmd.Context(), name)
		if err != nil {
			return err
		}
		return act(people, user)
	})
	cmd.Flags().StringVar(&name, "user", "", "the person's e-mail address")
	cobra.CheckErr(cmd.MarkFlagRequired("user"))
	return cmd
}

func loginLinkCommand(shared *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "login-link --user EMAIL",
		Short:   "Print a one-time sign-in link",
		Long:    "Print a one-time sign-in link. The user is created if need be, and becomes an admin if there is none.",
		Example: "  stopgate-server login-link --user lead@example.com",
	}
	return userCommand(shared, cmd, anyUser, func(people *auth.Service, user auth.User) error {
		if err := people.EnsureAdmin(cmd.Context(), &user); err != nil {
			return err
		}
		link, err := people.CreateLink(cmd.Context(), user)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), link)
		}
		return err
	})
}

func recoverCommand(shared *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover --user EMAIL",
		Short: "Make someone an admin, and print a link that sets their password",
		Long: `Make someone an admin, and print a one-time link that sets their password.

It works for a user who is new, disabled, over the limit of sign-in attempts,
or cut off by the identity provider.`,
		Example: "  stopgate-server recover --user lead@example.com",
	}
	return userCommand(shared, cmd, anyUser, func(people *auth.Service, user auth.User) error {
		link, err := people.Recover(cmd.Context(), user)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), link)
		}
		return err
	})
}

func personCommand(shared *settings) *cobra.Command {
	export := &cobra.Command{
		Use: "export --user EMAIL", Short: "Print all that is stored about a person, as JSON",
		Example: "  stopgate-server person export --user dev@example.com >dev.json",
	}
	userCommand(shared, export, existingUser, func(people *auth.Service, user auth.User) error {
		return people.Export(export.Context(), user, export.OutOrStdout())
	})

	var sure bool
	erase := &cobra.Command{
		Use: "erase --user EMAIL --yes", Short: "Delete a person, and make their rows anonymous",
		Example: "  stopgate-server person erase --user dev@example.com --yes",
	}
	erase.Flags().BoolVar(&sure, "yes", false, "confirm it: erasure cannot be undone")
	userCommand(shared, erase, existingUser, func(people *auth.Service, user auth.User) error {
		if !sure {
			return errors.New("erasure cannot be undone; add --yes to go ahead")
		}
		return people.Erase(erase.Context(), user)
	})
	return commandGroup("person", "Export or erase a person's data", export, erase)
}
