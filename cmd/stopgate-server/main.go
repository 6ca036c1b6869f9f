// Command stopgate-server collects a team's verdicts and token counts, and shows them on a dashboard and to Prometheus.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stopgate/agent/event"
)

func main() { os.Exit(run()) }

const (
	// softMemoryLimit makes the collector work harder near it, so that a burst of the largest batches stays under 200 MiB.
	softMemoryLimit = 150 << 20
	// gcPercent lets it rest below that: ingest makes much garbage and keeps little.
	gcPercent = 300
)

func run() int {
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
		debug.SetGCPercent(gcPercent)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "stopgate-server:", err)
		return 1
	}
	return 0
}

func rootCommand() *cobra.Command {
	var shared settings
	root := &cobra.Command{
		Use:     "stopgate-server",
		Short:   "Collect a team's stopgate verdicts and token counts",
		Long:    "Collect a team's stopgate verdicts and token counts.\n\nEvery flag has a variable: --data-dir is STOPGATE_DATA_DIR, and so on. A flag wins over its variable.",
		Example: "  stopgate-server serve --welcome\n  stopgate-server token create --service ci --scope ship",
		Version: event.Version, SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := flagsFromEnvironment(cmd.Flags()); err != nil {
				return err
			}
			return shared.load(cmd.ErrOrStderr())
		},
	}
	shared.addFlags(root.PersistentFlags())
	root.AddCommand(serveCommand(&shared), healthCommand())
	root.AddCommand(peopleCommands(&shared)...)
	root.AddCommand(dataCommands(&shared)...)
	addCompletions(root)
	return root
}

// flagsFromEnvironment sets each flag that was not given from its STOPGATE_… variable.
func flagsFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "STOPGATE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flag.Changed {
			if fault := flags.Set(flag.Name, value); fault != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", variable, fault))
			}
		}
	})
	return err
}
