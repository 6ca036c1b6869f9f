package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"stopgate/agent/claude"
	"stopgate/agent/install"
)

// settingsFlags are the flags of install and uninstall.
type settingsFlags struct{ project, dryRun bool }

func (f *settingsFlags) addTo(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&f.project, "project", false, "use this project's .claude/settings.local.json, not your user settings")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the change and make none")
	return command
}

func (a *app) installCommand() *cobra.Command {
	var flags settingsFlags
	return flags.addTo(&cobra.Command{
		Use:   "install",
		Short: "Add the hooks to Claude Code's settings",
		Long: `Add the hooks to Claude Code's settings. Every other setting stays as it is.

The entries hold this program's path, so run install again after moving it.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			out := command.OutOrStdout()
			changed, err := a.changeSettings(out, flags, install.Add, "The hooks are already in")
			if err != nil {
				return err
			}
			if changed {
				fmt.Fprintln(out, "stopgate checks the Claude Code sessions that start from now on.")
			}
			if changed && flags.project {
				fmt.Fprintln(out, "That file holds paths on this machine, so keep it out of git.")
			}
			if path := installState().DisabledBy; path != "" {
				fmt.Fprintf(command.ErrOrStderr(), "No hook will run while %s sets disableAllHooks.\n", path)
			}
			return nil
		},
	})
}

func (a *app) uninstallCommand() *cobra.Command {
	var flags settingsFlags
	return flags.addTo(&cobra.Command{
		Use:   "uninstall",
		Short: "Remove the hooks from Claude Code's settings",
		Long:  "Remove the hooks from Claude Code's settings. The state directory, with its log and config, stays.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			out := command.OutOrStdout()
			if _, err := a.changeSettings(out, flags, install.Remove, "There are no stopgate hooks in"); err != nil || flags.dryRun {
				return err
			}
			for _, left := range installState().Installations {
				fmt.Fprintf(out, "The hooks are still in %s (%s scope).\n", left.Settings, left.Scope)
			}
			return nil
		},
	})
}

// installState covers the current project, or the user's settings alone if the working directory is gone.
func installState() install.State {
	dir, _ := os.Getwd()
	return install.Status(dir)
}

// changeSettings works out a change, makes it unless this is a dry run, and prints it.
func (a *app) changeSettings(out io.Writer, flags settingsFlags, plan func(install.Target) (install.Change, error), unchanged string) (changed bool, err error) {
	target := install.Target{Home: a.home}
	if target.Settings, err = flags.path(); err != nil {
		return false, err
	}
	if target.Program, err = install.Program(); err != nil {
		return false, err
	}
	change, err := plan(target)
	switch {
	case err != nil:
		return false, fmt.Errorf("%w (nothing was changed)", err)
	case change.None():
		fmt.Fprintf(out, "%s %s.\n", unchanged, target.Settings)
		return false, nil
	case flags.dryRun:
		fmt.Fprintf(out, "Would change %s:\n", target.Settings)
	default:
		if err := change.Apply(); err != nil {
			return false, err
		}
		fmt.Fprintf(out, "Changed %s:\n", target.Settings)
	}
	printHookEntries(out, '-', change.Removed)
	printHookEntries(out, '+', change.Added)
	return !flags.dryRun, nil
}

func (f *settingsFlags) path() (string, error) {
	if !f.project {
		return claude.UserSettingsPath()
	}
	dir, err := os.Getwd()
	return claude.LocalSettingsPath(install.ProjectRoot(dir)), err
}

func printHookEntries(out io.Writer, sign rune, hooks []claude.CommandHook) {
	for _, hook := range hooks {
		fmt.Fprintf(out, "  %c %-13s %s\n", sign, hook.Event, strings.Join(append([]string{hook.Command}, hook.Args...), " "))
	}
}
