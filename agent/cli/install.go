package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/claude"
	"stopgate/agent/install"
	"stopgate/agent/policy"
	"stopgate/agent/shipper"
)

// settingsFlags are the flags of install and uninstall.
type settingsFlags struct{ project, portable, dryRun bool }

func (f *settingsFlags) addTo(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&f.project, "project", false, "use this project's .claude/settings.local.json, not your user settings")
	command.Flags().BoolVar(&f.portable, "portable", false, "use this project's shared .claude/settings.json, with entries that hold no path")
	command.MarkFlagsMutuallyExclusive("project", "portable")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the change and make none")
	return command
}

func (a *app) installCommand() *cobra.Command {
	var (
		flags        settingsFlags
		profile      string
		instructions bool
	)
	command := flags.addTo(&cobra.Command{
		Use:   "install",
		Short: "Add the hooks to Claude Code's settings",
		Long: `Add the hooks to Claude Code's settings. Every other setting stays as it is.

Only the events that your policy needs are registered, and the entries hold this
program's path, so run install again after turning on a rule or moving the program.`,
		Example: "  stopgate install\n  stopgate install --profile strict --dry-run\n  stopgate install --portable",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := a.install(command.OutOrStdout(), command.ErrOrStderr(), flags, profile); err != nil || !instructions {
				return err
			} else if flags.dryRun {
				fmt.Fprintln(command.OutOrStdout(), "Would put the plan instructions in CLAUDE.md.")
				return nil
			}
			return flags.changeInstructions(command.OutOrStdout(), install.AddInstructions, "Put the plan instructions in")
		},
	})
	command.Flags().StringVar(&profile, "profile", "", "set the profile to `strict` (every rule, and sessions start in plan mode) or default")
	command.Flags().BoolVar(&instructions, "instructions", false, "also add the discipline of following a plan to CLAUDE.md")
	command.MarkFlagsMutuallyExclusive("profile", "portable")
	return command
}

func (f *settingsFlags) changeInstructions(out io.Writer, edit func(dir string) (string, bool, error), done string) error {
	dir, err := claude.ConfigDir()
	if f.project {
		dir = install.ProjectRoot(currentFolder())
	} else if err != nil {
		return err
	}
	path, changed, err := edit(dir)
	if changed && err == nil {
		fmt.Fprintf(out, "%s %s.\n", done, path)
	}
	return err
}

func (a *app) install(out, warnings io.Writer, flags settingsFlags, profile string) error {
	var chosen policy.Layer
	if profile != "" {
		if err := chosen.Set("profile", profile); err != nil {
			return fmt.Errorf("--%w", err)
		}
	}
	user, userErr := policy.LoadUser(a.home)
	if userErr != nil && chosen.Profile != "" {
		return fmt.Errorf("%w (nothing was changed)", userErr)
	}
	repo, repoErr := policy.LoadRepo(install.ProjectRoot(currentFolder()))
	enrolment, teamErr := shipper.Current(a.home)
	if err := errors.Join(userErr, repoErr, teamErr); err != nil {
		fmt.Fprintf(warnings, "%v\nThat is ignored. Mend it, then run stopgate install again.\n", err)
	}
	switches := chosen.Profile != "" && chosen.Profile != user.Profile
	user.Profile = cmp.Or(chosen.Profile, user.Profile)
	target := install.Target{Profile: chosen.Profile, Policies: install.Policies(user, repo, enrolment.Team, time.Now())}
	changed, err := a.changeSettings(out, flags, target, install.Add, "The hooks are already in")
	switch {
	case err != nil:
		return err
	case switches && flags.dryRun:
		fmt.Fprintf(out, "Would set the %s profile in %s.\n", user.Profile, a.home.Path(policy.UserFile))
	case switches:
		if err := install.SaveProfile(a.home, user.Profile); err != nil {
			return err
		}
		fmt.Fprintf(out, "Set the %s profile in %s.\n", user.Profile, a.home.Path(policy.UserFile))
	}
	if changed {
		fmt.Fprintln(out, "stopgate checks the Claude Code sessions that start from now on.")
	}
	if changed && flags.project {
		fmt.Fprintln(out, "That file holds paths on this machine, so keep it out of git.")
	}
	if changed && flags.portable {
		fmt.Fprintln(out, "Commit that file. Everyone who works here needs stopgate on their PATH.")
	}
	if path := installState().DisabledBy; path != "" {
		fmt.Fprintf(warnings, "No hook will run while %s sets disableAllHooks.\n", path)
	}
	return nil
}

func (a *app) uninstallCommand() *cobra.Command {
	var flags settingsFlags
	return flags.addTo(&cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the hooks from Claude Code's settings",
		Long:    "Remove the hooks from Claude Code's settings, and give back the default mode that the strict profile replaced.\nThe state directory, with its log and config, stays.",
		Example: "  stopgate uninstall\n  stopgate uninstall --project",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			out := command.OutOrStdout()
			if _, err := a.changeSettings(out, flags, install.Target{}, install.Remove, "There are no stopgate hooks in"); err != nil || flags.dryRun {
				return err
			}
			for _, left := range installState().Installations {
				fmt.Fprintf(out, "The hooks are still in %s (%s scope).\n", left.Settings, left.Scope)
			}
			return flags.changeInstructions(out, install.RemoveInstructions, "Took the plan instructions out of")
		},
	})
}

// installState covers the current project, or the user's settings alone if the working directory is gone.
func installState() install.State {
	dir, _ := os.Getwd()
	return install.Status(dir)
}

// changeSettings works out a change, makes it unless this is a dry run, and prints it.
func (a *app) changeSettings(out io.Writer, flags settingsFlags, target install.Target, plan func(install.Target) (install.Change, error), unchanged string) (changed bool, err error) {
	target.Home = a.home
	if target.Settings, err = flags.path(); err != nil {
		return false, err
	}
	if target.Program, err = install.Program(); err != nil {
		return false, err
	}
	if flags.portable {
		target.Program = install.PortableProgram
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
	if change.ModeFrom != change.ModeTo {
		fmt.Fprintf(out, "  The default mode: %s, where it was %s\n", cmp.Or(change.ModeTo, "not set"), plainLine(cmp.Or(change.ModeFrom, "not set")))
	}
	return !flags.dryRun, nil
}

func (f *settingsFlags) path() (string, error) {
	if !f.project && !f.portable {
		return claude.UserSettingsPath()
	}
	dir, err := os.Getwd()
	if f.portable {
		return claude.SharedSettingsPath(install.ProjectRoot(dir)), err
	}
	return claude.LocalSettingsPath(install.ProjectRoot(dir)), err
}

func printHookEntries(out io.Writer, sign rune, hooks []claude.CommandHook) {
	for _, hook := range hooks {
		fmt.Fprintf(out, "  %c %-16s %s\n", sign, hook.Event, strings.Join(append([]string{hook.Command}, hook.Args...), " "))
	}
}
