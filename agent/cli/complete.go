package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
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
		"rule":    completeRuleMode,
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

// completeRuleMode completes the last RULE=MODE of a list: first the rule, and then its mode.
func completeRuleMode(_ *cobra.Command, _ []string, typed string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	if rule, _, named := strings.Cut(typed[len(earlier):], "="); named {
		for _, mode := range event.Modes {
			words = append(words, earlier+rule+"="+string(mode))
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
	for _, rule := range policy.Rules {
		words = append(words, cobra.CompletionWithDesc(earlier+rule.Name+"=", rule.Fires))
	}
	return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
