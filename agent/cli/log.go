package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
)

// logScreenful is how many records a person is shown unless they ask for more.
const logScreenful = 40

type logFlags struct {
	all, json, edits bool
	types            []string
	session, project string
	limit            int
}

func loggedTypes() []string {
	var words []string
	for _, t := range [...]event.Type{
		event.TypeSession, event.TypeStop, event.TypeGate, event.TypeResult, event.TypeDispute, event.TypeRequest,
		event.TypePlan, event.TypeHandoff, event.TypePause, event.TypeTamper, event.TypeFault,
	} {
		words = append(words, string(t))
	}
	return words
}

func (a *app) logCommand() *cobra.Command {
	var f logFlags
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "Show what the gate has seen and decided",
		Long:    "Prints the local journal, oldest first. It holds more than is ever sent: see stopgate flush --dry-run for that.",
		Example: "  stopgate log --type stop -n 5\n  stopgate log --edits --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.json && !cmd.Flags().Changed("limit") {
				f.limit = 0
			}
			if f.limit < 0 {
				return errors.New("--limit cannot be negative")
			}
			if f.edits {
				return f.listEdits(cmd)
			}
			return f.run(cmd, a.home)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print one JSON object a line, with no limit unless one is given")
	flags.BoolVar(&f.all, "all", false, "include model requests")
	flags.StringSliceVar(&f.types, "type", nil, "only records of this `type`: "+strings.Join(loggedTypes(), ", "))
	flags.StringVar(&f.session, "session", "", "only the session whose `id` starts like this")
	flags.StringVar(&f.project, "project", "", "only projects that match this `pattern`")
	flags.IntVarP(&f.limit, "limit", "n", logScreenful, "only the newest `N` records; 0 for all")
	flags.BoolVar(&f.edits, "edits", false, "list the files that the agent edited instead, from the transcripts on this machine")
	cmd.MarkFlagsMutuallyExclusive("edits", "type")
	cmd.MarkFlagsMutuallyExclusive("edits", "all")
	return cmd
}

func (f logFlags) run(cmd *cobra.Command, dir home.Dir) error {
	for _, word := range f.types {
		if !slices.Contains(loggedTypes(), word) {
			return fmt.Errorf("unknown type %q: use %s", word, strings.Join(loggedTypes(), ", "))
		}
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	encoder := json.NewEncoder(plainJSON{out})
	encoder.SetEscapeHTML(false)
	shown := 0
	for record, err := range f.records(dir) {
		if err == nil && f.json {
			err = encoder.Encode(record)
		} else if err == nil {
			printLogRecord(out, record)
		}
		if err != nil {
			return errors.Join(err, out.Flush())
		}
		shown++
	}
	if err := out.Flush(); err != nil || f.json {
		return err
	}
	switch shown {
	case 0:
		fmt.Fprintln(cmd.ErrOrStderr(), "No records. Run stopgate status to see whether the hooks are installed.")
	case f.limit:
		fmt.Fprintf(cmd.ErrOrStderr(), "These are the newest %d; -n 0 shows all.\n", shown)
	}
	return nil
}

func (f logFlags) keep(line journal.Line) bool {
	wanted := slices.Contains(f.types, string(line.Type)) || len(f.types) == 0 && (f.all || line.Type != event.TypeRequest)
	return wanted && strings.HasPrefix(line.Session, f.session) &&
		(f.project == "" || policy.MatchAny([]string{policy.Pattern(f.project)}, line.Project))
}

// records yields the selected records, oldest first. With a limit it reads only the journal's end.
func (f logFlags) records(dir home.Dir) iter.Seq2[journal.Record, error] {
	if f.limit == 0 {
		return journal.Forward(dir, f.keep)
	}
	return func(yield func(journal.Record, error) bool) {
		var newest []journal.Record
		for record, err := range journal.Backward(dir, f.keep) {
			if err != nil {
				yield(record, err)
				return
			}
			if newest = append(newest, record); len(newest) == f.limit {
				break
			}
		}
		for _, record := range slices.Backward(newest) {
			if !yield(record, nil) {
				return
			}
		}
	}
}

func printLogRecord(w io.Writer, r journal.Record) {
	line := fmt.Sprintf("%s  %-7s  %-8.8s  %s  %s", localTime(r.Time),
		plainLine(string(r.Type)), plainLine(cmp.Or(r.Session, "-")), plainLine(cmp.Or(r.Project, "-")), plainLine(logSummary(r.Event)))
	fmt.Fprintln(w, strings.TrimSpace(line))
	for _, detail := range [...][2]string{{"claim", r.Detail.Claim}, {"command", r.Detail.Command}, {"note", r.Detail.Message}} {
		if detail[1] != "" {
			fmt.Fprintf(w, "    %s: %s\n", detail[0], plainLine(detail[1]))
		}
	}
}

// logSummary words the fields that are set, whatever the type.
func logSummary(e event.Event) string {
	words := []string{e.Phase, e.Source, string(e.Verdict), string(e.Action), string(e.Result), string(e.Code)}
	for _, finding := range e.Findings {
		words = append(words, fmt.Sprintf("%s (%s)", finding.Rule, finding.Mode))
	}
	if r := e.Request; r != nil {
		words = append(words, e.Model, fmt.Sprintf("%d tokens in, %d out", r.Prompt(), r.Output))
	}
	if p := e.Plan; p != nil {
		words = append(words, fmt.Sprintf("%d of %d steps proved, %d open", p.Proved, p.Steps, p.Open))
	}
	if e.Handoff != nil {
		words = append(words, "to session "+e.Handoff.To)
	}
	if e.Type == event.TypeDispute {
		words = append(words, "of stop "+e.Stop)
	}
	if !e.Until.IsZero() {
		words = append(words, "until "+localTime(e.Until))
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}
