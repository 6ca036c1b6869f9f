// Package cli is the stopgate command: flags, wiring and text for people.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/hook"
)

// app holds what every command shares. Commands read and write through
// cobra's InOrStdin, OutOrStdout and ErrOrStderr.
type app struct {
	// home is set before any command runs.
	home home.Dir
}

// errReported makes the program exit 1 after a command has already said why.
var errReported = errors.New("already reported")

// Main runs the command line and returns the exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// The hook skips cobra: it must start fast, and no flag may make it fail.
	if len(args) > 0 && args[0] == "hook" && !slices.Contains(args, "--help") {
		hook.Run(args[1:], stdin, stdout)
		return 0
	}
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(stderr, "stopgate:", err)
	}
	return 1
}

func newRoot() *cobra.Command {
	var (
		a      app
		pinned string
	)
	root := &cobra.Command{
		Use:   "stopgate",
		Short: "Send a coding agent back when it says done without proof",
		Example: `  stopgate replay     # see what it would have blocked in your past sessions
  stopgate install    # add the hooks to Claude Code
  stopgate explain    # see why the last stop was judged as it was`,
		Version:       event.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			a.home, err = home.Find(pinned)
			return err
		},
	}
	root.PersistentFlags().StringVar(&pinned, "home", "", "state `directory` (default $"+home.Variable+" or ~"+string(os.PathSeparator)+".stopgate)")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Setting up:", a.setupCommands()},
		{"Verdicts:", a.verdictCommands()},
		{"Plans:", a.planCommands()},
		{"Status and the team server:", a.deliveryCommands()},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	addCompletions(root)
	return root
}

// printJSON writes a value as indented JSON, for a command's --json.
func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
