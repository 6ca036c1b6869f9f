package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/claude"
	"stopgate/agent/handoff"
	"stopgate/agent/price"
	"stopgate/agent/usage"
)

func (a *app) usageCommand() *cobra.Command {
	var (
		asJSON bool
		by     []string
		period = usage.Period{Zone: time.Local}
	)
	command := &cobra.Command{
		Use:   "usage [DIR]",
		Short: "Count the tokens in your transcripts and estimate their cost",
		Long: `Count the tokens in your transcripts and estimate their cost. Nothing leaves the machine.

DIR is Claude Code's directory (the default), a folder of transcripts or one transcript.`,
		Example: `  stopgate usage --since 7d
  stopgate usage --by project,model
  stopgate usage --since 2026-09-01 --until 2026-09-30 --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkUsageFlags(&period, by); err != nil {
				return err
			}
			paths, listErr := usageTranscripts(args)
			if listErr != nil && len(paths) == 0 {
				return listErr
			}
			ledger, readErr := usage.Read(paths)
			report := ledger.Report(period, price.Builtin())
			links, linkErr := handoff.Links(a.home)
			for _, link := range links {
				report.Handoffs = append(report.Handoffs, usage.Handoff{From: link.From, Handoff: link.Handoff})
			}
			report.Handoffs = ledger.Handoffs(period, report.Handoffs)
			if !asJSON {
				printUsage(command.OutOrStdout(), report, by, len(paths))
			} else if err := printJSON(command.OutOrStdout(), report); err != nil {
				return err
			}
			if err := errors.Join(listErr, readErr, linkErr); err != nil {
				return fmt.Errorf("the totals leave out what could not be read: %w", err)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.BoolVar(&asJSON, "json", false, "print every grouping as JSON")
	flags.StringSliceVar(&by, "by", []string{"day"}, "print a table for each `grouping`: day, project, model or session")
	flags.StringVar(&period.Since, "since", "", "first `day` to count: 2026-09-01, today, yesterday, or 7d for a week ago")
	flags.StringVar(&period.Until, "until", "", "last `day` to count, in the same forms")
	return command
}

// checkUsageFlags turns the period's days into dates, and refuses bad flags before anything is read.
func checkUsageFlags(period *usage.Period, by []string) (err error) {
	for _, grouping := range by {
		if heading, _ := (usage.Report{}).By(grouping); heading == "" {
			return fmt.Errorf("--by %q: use day, project, model or session", grouping)
		}
	}
	if period.Since, err = usage.ParseDay(period.Since, time.Now()); err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	if period.Until, err = usage.ParseDay(period.Until, time.Now()); err != nil {
		return fmt.Errorf("--until: %w", err)
	}
	if period.Until != "" && period.Since > period.Until {
		return fmt.Errorf("--since %s is after --until %s", period.Since, period.Until)
	}
	return nil
}

// usageTranscripts fails on a missing folder only if the user named it.
func usageTranscripts(args []string) ([]string, error) {
	if len(args) > 0 {
		return claude.Transcripts(args[0])
	}
	dir, err := claude.ConfigDir()
	if err != nil {
		return nil, err
	}
	paths, err := claude.Transcripts(filepath.Join(dir, "projects"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return paths, err
}

func printUsage(out io.Writer, report usage.Report, by []string, transcripts int) {
	switch {
	case transcripts == 0:
		fmt.Fprintf(out, "No transcripts found. If they are elsewhere, name their folder or set %s.\n", claude.ConfigVariable)
	case report.Total.Requests == 0:
		fmt.Fprintln(out, "The transcripts hold no requests for that period.")
	default:
		for _, grouping := range by {
			fmt.Fprintln(out, report.Table(report.By(grouping)))
		}
		for _, each := range report.Handoffs {
			fmt.Fprintln(out, each)
		}
		fmt.Fprint(out, report.Footnote())
	}
}
