package cli

import "github.com/spf13/cobra"

func (a *app) planCommands() []*cobra.Command { return nil }
