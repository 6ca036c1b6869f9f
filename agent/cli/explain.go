package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/price"
)

// explanation is a judged event and what followed it.
type explanation struct {
	journal.Record
	// Result is empty until it is known, and for what was not a block.
	Result   event.Result `json:"result,omitempty"`
	Disputed bool         `json:"disputed,omitempty"`
	// Cost is what the requests between a block and the session's next stop used.
	Cost *blockCost `json:"cost,omitempty"`
}

type blockCost struct {
	Requests int `json:"requests"`
	event.Tokens
	// Dollars leaves out the Unpriced requests.
	Dollars  float64 `json:"dollars"`
	Unpriced int     `json:"unpriced,omitempty"`
}

func (a *app) explainCommand() *cobra.Command {
	var asJSON, block bool
	cmd := &cobra.Command{
		Use:   "explain [ID]",
		Short: "Show why a stop was judged as it was",
		Long:  "Shows the claim, the edits and the checks behind the last verdict, or behind the one whose id (from stopgate log), or whose session's id, is given in part or whole.",
		Example: `  stopgate explain
  stopgate explain --block
  stopgate explain 7f3a9c21`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			record, err := findJudged(a.home, strings.Join(args, ""), block)
			if err != nil {
				return err
			}
			e, err := explain(a.home, record)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(plainJSON{cmd.OutOrStdout()}, e)
			}
			return e.print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&block, "block", false, "pass over whatever was not blocked")
	return cmd
}

// shortID is the end of an id, which is its random part.
func shortID(id string) string { return id[max(0, len(id)-8):] }

// findJudged returns the newest stop or refused call that an id names. An empty id names any.
func findJudged(dir home.Dir, id string, blocked bool) (journal.Record, error) {
	for record, err := range journal.Backward(dir, func(l journal.Line) bool {
		return (l.Type == event.TypeStop || l.Type == event.TypeGate) &&
			(strings.HasSuffix(l.ID, id) || strings.HasPrefix(l.ID, id) || strings.HasPrefix(l.Session, id))
	}) {
		if err != nil || !blocked || record.Action == event.Blocked {
			return record, err
		}
	}
	what := "no stop has been judged"
	if blocked {
		what = "nothing has been blocked"
	}
	if id != "" {
		return journal.Record{}, fmt.Errorf("%s under the id %q; stopgate log lists them", what, id)
	}
	return journal.Record{}, errors.New(what + " yet")
}

func explain(dir home.Dir, judged journal.Record) (explanation, error) {
	e := explanation{Record: judged}
	if judged.Action != event.Blocked {
		return e, nil
	}
	var (
		requests = map[string]event.Event{}
		next     time.Time
	)
	for r, err := range journal.Backward(dir, func(l journal.Line) bool { return l.Session == judged.Session }) {
		if err != nil {
			return e, err
		}
		if r.ID == judged.ID {
			break
		}
		switch _, counted := requests[r.ID]; {
		case r.Type == event.TypeResult && r.Stop == judged.ID:
			e.Result = r.Result
		case r.Type == event.TypeDispute && r.Stop == judged.ID:
			e.Disputed = true
		case r.Type == event.TypeStop && r.Time.After(judged.Time):
			next = r.Time
		case r.Request != nil && r.Request.BlockedBy != "" && !counted:
			requests[r.ID] = r.Event
		}
	}
	for _, r := range requests {
		if r.Time.After(judged.Time) && (next.IsZero() || !r.Time.After(next)) {
			e.Cost = cmp.Or(e.Cost, &blockCost{})
			e.Cost.add(r.Model, r.Request)
		}
	}
	return e, nil
}

func (c *blockCost) add(model string, r *event.Request) {
	dollars, priced := price.Builtin().Cost(price.KeyOf(model, r.Prompt(), r.Fast, r.US), price.Tokens(r.Tokens))
	if c.Requests, c.Tokens, c.Dollars = c.Requests+1, c.Add(r.Tokens), c.Dollars+dollars; !priced {
		c.Unpriced++
	}
}

func (e explanation) print(out io.Writer) error {
	outcome := slices.DeleteFunc([]string{string(e.Verdict), string(e.Action), string(e.Code)}, func(word string) bool { return word == "" })
	fmt.Fprintf(out, "%s %s: %s\n", e.Type, shortID(e.ID), plainLine(strings.Join(outcome, ", ")))
	fmt.Fprintf(out, "%s  %s  session %s\n\n", localTime(e.Time), plainLine(e.Project), plainLine(e.Session))

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	steps := e.Detail.Timeline
	if e.Detail.Claim != "" {
		steps = append(steps, journal.Step{Time: e.Time, Kind: "claim", Outcome: string(e.Verdict), Text: e.Detail.Claim})
	}
	for _, s := range steps {
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", s.Time.Local().Format(time.TimeOnly), plainLine(s.Kind), plainLine(s.Outcome), plainLine(s.Text))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if e.Verdict == event.NoClaim {
		fmt.Fprintln(out, "  The reply claimed no result that needs a check.")
	}
	printIndented(out, e.Detail.Message)
	if len(e.Findings) > 0 {
		fmt.Fprintln(out, "\nFindings:", logSummary(event.Event{Judgement: event.Judgement{Findings: e.Findings}}))
		printIndented(out, e.Detail.Reason)
	}
	if e.Action == event.Blocked {
		e.printSequel(out)
	}
	return nil
}

func (e explanation) printSequel(out io.Writer) {
	if e.Type == event.TypeStop {
		fmt.Fprintln(out, "\nResult:", cmp.Or(plainLine(string(e.Result)), "not known yet"))
	}
	if c := e.Cost; c != nil {
		dollars := fmt.Sprintf("about $%.2f", c.Dollars)
		if c.Unpriced > 0 {
			dollars = "unpriced"
		}
		fmt.Fprintf(out, "Cost: %d tokens in and %d out over %d requests, %s\n", c.Prompt(), c.Output, c.Requests, dollars)
	}
	if e.Disputed {
		fmt.Fprintln(out, "You have disputed this block.")
	} else {
		fmt.Fprintln(out, "If this block was wrong: stopgate dispute", shortID(e.ID))
	}
}
