package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"stopgate/agent/policy"
)

// addCompletions gives the shell the values that flags and arguments take, in a command and all below it.
func addCompletions(cmd *cobra.Command) {
	words := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	days := words("today", "yesterday", "7d", "30d")
	for flag, complete := range map[string]cobra.CompletionFunc{
		"home":    cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		"ca-file": cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		"profile": words(string(policy.Default), string(policy.Strict)),
		"rule":    completeRule,
		"type":    words(loggedTypes()...),
		"by":      words("day", "project", "model", "session"),
		"since":   days,
		"until":   days,
	} {
		if cmd.LocalFlags().Lookup(flag) != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag, complete) // The flag is there, and has no other.
		}
	}
	switch {
	case cmd.Name() == "pause":
		cmd.ValidArgsFunction = words("15m", "1h", "24h", "off")
	case strings.Contains(cmd.Use, "FILE"), strings.Contains(cmd.Use, "DIR"):
		cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

// completeRule completes the first half of RULE=MODE. It offers nothing after the "=", because
// cobra's scripts for zsh and fish take "-claim=" for a flag and would put it before each word.
func completeRule(_ *cobra.Command, _ []string, typed string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	if strings.Contains(typed, "=") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, rule := range policy.Rules {
		words = append(words, cobra.CompletionWithDesc(rule.Name+"=", rule.Fires))
	}
	return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
