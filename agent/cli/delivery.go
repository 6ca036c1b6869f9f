package cli

import "github.com/spf13/cobra"

func (a *app) deliveryCommands() []*cobra.Command { return nil }
