package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stopgate/server/app"
)

func peopleCommands(shared *settings) []*cobra.Command {
	return []*cobra.Command{tokenCommand(shared), loginLinkCommand(shared)}
}

// peopleOptions are serve's flags about who may sign in.
type peopleOptions struct{}

func (*peopleOptions) addFlags(*pflag.FlagSet) {}

func (*peopleOptions) apply(context.Context, *app.Config) error { return nil }
