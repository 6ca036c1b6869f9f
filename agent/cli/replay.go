package cli

import (
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/agent/replay"
	"stopgate/agent/usage"
)

// replayGCPercent trades 10 MiB for a tenth of the time: nearly all that a replay allocates dies at once.
const replayGCPercent = 200

type replayFlags struct {
	json           bool
	profile, since string
	rules          []string
	examples       int
}

func (a *app) replayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay [DIR]",
		Short: "Show what the gate would have blocked in past sessions",
		Long: "Runs the rules over the transcripts in DIR, or over all of Claude Code's. It writes nothing and sends nothing.\n" +
			"The work tree of the time is unknown, so edits that only a script made are not seen.",
		Example: `  stopgate replay
  stopgate replay --since 2027-01-01 --examples 20
  stopgate replay --profile strict --rule plan-checklist=off`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.replay(cmd, args, f) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print JSON, with every block")
	flags.StringVar(&f.profile, "profile", "", "judge by this built-in `profile` (default or strict) instead of your config")
	flags.StringSliceVar(&f.rules, "rule", nil, "set a rule's mode, as `RULE=MODE`")
	flags.StringVar(&f.since, "since", "", "only turns on or after this `day` (YYYY-MM-DD)")
	flags.IntVar(&f.examples, "examples", 5, "show the newest `N` blocks")
	return cmd
}

func (a *app) replay(cmd *cobra.Command, args []string, f replayFlags) error {
	options, err := a.replayOptions(cmd, f)
	if err != nil {
		return err
	}
	paths, err := usageTranscripts(args)
	if err != nil {
		return err
	}
	if screen, ok := terminal(cmd.ErrOrStderr()); ok {
		options.Progress = progressBar(screen)
	}
	debug.SetGCPercent(replayGCPercent)
	report := replay.Run(paths, options)
	for _, problem := range report.Errors {
		fmt.Fprintln(cmd.ErrOrStderr(), "stopgate: left out:", plainLine(problem))
	}
	if f.json {
		return printJSON(plainJSON{cmd.OutOrStdout()}, report)
	}
	return printReplay(cmd.OutOrStdout(), report, max(0, f.examples))
}

func (a *app) replayOptions(cmd *cobra.Command, f replayFlags) (options replay.Options, err error) {
	options.User = a.userConfig(cmd)
	// Someone who has the gate in audit is asking what it would do if it were not.
	options.User.Ceiling = event.Block
	if f.profile != "" {
		options.User.Layer = policy.Layer{}
		err = options.User.Set("profile", f.profile)
	}
	for _, pair := range f.rules {
		if name, mode, _ := strings.Cut(pair, "="); err == nil {
			err = options.User.Set("rules."+name, mode)
		}
	}
	if f.since != "" && err == nil {
		if f.since, err = usage.ParseDay(f.since, time.Now()); err == nil {
			options.Since, err = time.ParseInLocation(time.DateOnly, f.since, time.Local)
		}
	}
	return options, err
}

// userConfig returns the developer's config or, having said what is wrong with it, the built-in one.
func (a *app) userConfig(cmd *cobra.Command) policy.User {
	user, err := policy.LoadUser(a.home)
	if err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "stopgate: %s. The built-in policy applies.\n", plainLine(err.Error()))
	}
	return user
}

// progressBar returns a function that draws a bar, and wipes it at the end.
func progressBar(screen io.Writer) func(done, total int) {
	const width = 30
	var (
		mu    sync.Mutex
		drawn int
	)
	return func(done, total int) {
		mu.Lock()
		defer mu.Unlock()
		switch filled := width * done / total; {
		case done == total:
			drawn = width
			fmt.Fprintf(screen, "\r%*s\r", 2*width, "")
		case filled > drawn || drawn == 0:
			drawn = filled
			fmt.Fprintf(screen, "\r[%-*s] %d of %d sessions", width, strings.Repeat("=", filled), done, total)
		}
	}
}

func printReplay(out io.Writer, r replay.Report, examples int) error {
	if r.Turns == 0 {
		_, err := fmt.Fprintln(out, "No turns found. Give the folder that holds Claude Code's transcripts: stopgate replay DIR")
		return err
	}
	fmt.Fprintf(out, "Of %d turns in %d sessions, %d claimed a result, and %d (%.1f%% of turns) would have been sent back.\n\n",
		r.Turns, r.Sessions, r.Claims, r.WouldBlock, 100*float64(r.WouldBlock)/float64(r.Turns))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "VERDICT\tSTOPS")
	for _, verdict := range event.Verdicts {
		if n := r.Verdicts[verdict]; n > 0 {
			fmt.Fprintf(table, "%s\t%d\n", verdict, n)
		}
	}
	if len(r.Findings) > 0 {
		fmt.Fprintln(table, "\nRULE\tMODE\tSTOPS")
	}
	for _, rule := range policy.Rules {
		for _, mode := range event.Modes {
			if n := r.Findings[rule.Name][mode]; n > 0 {
				fmt.Fprintf(table, "%s\t%s\t%d\n", rule.Name, mode, n)
			}
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, block := range r.Blocks[:min(examples, len(r.Blocks))] {
		fmt.Fprintf(out, "\n%s  %s  session %.8s\n", localTime(block.Time), plainLine(block.Project), plainLine(block.Session))
		printIndented(out, block.Reason)
	}
	if len(r.Blocks) > examples {
		fmt.Fprintf(out, "\n%d more: use --examples or --json.\n", len(r.Blocks)-examples)
	}
	return nil
}

func printIndented(out io.Writer, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(out, "  "+plainLine(line))
	}
}
