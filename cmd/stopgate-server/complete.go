package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stopgate/server/auth"
)

// addCompletions gives the shell the values that flags take, in a command and all below it.
func addCompletions(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		words := map[string][]string{
			"log-level": {"debug", "info", "warn", "error"}, "log-format": {"text", "json"}, "scope": {string(auth.Ship), string(auth.Read)},
		}[flag.Name]
		directive := cobra.ShellCompDirectiveNoFileComp
		if strings.Contains(flag.Usage, "`file`") {
			directive = cobra.ShellCompDirectiveDefault
		} else if flag.Name == "data-dir" || flag.Name == "postgres-bin" {
			directive = cobra.ShellCompDirectiveFilterDirs
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(words, directive)) // The flag is there, and has no other.
	})
	if !strings.Contains(cmd.Use, "FILE") {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}
