package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stopgate/server/app"
)

func dataCommands(_ *settings) []*cobra.Command {
	return nil
}

// dataOptions are serve's flags about what is taken in and kept.
type dataOptions struct{}

func (*dataOptions) addFlags(*pflag.FlagSet) {}

func (*dataOptions) apply(context.Context, *app.Config) error { return nil }
