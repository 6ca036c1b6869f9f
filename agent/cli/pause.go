package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/agent/journal"
	"stopgate/agent/session"
	"stopgate/agent/shipper"
)

func (a *app) pauseCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pause DURATION|off",
		Short: "Let everything through for a while",
		Long:  "Stops judging at once, in running sessions too, until the time is up. Stops are recorded as unchecked, and your team sees the pause.",
		Example: `  stopgate pause 1h
  stopgate pause off`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			now := time.Now().UTC()
			length, err := pauseLength(args[0])
			if err != nil {
				return err
			}
			if err := session.Pause(a.home, now.Add(length)); err != nil {
				return err
			}
			if length == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "The gate is on.")
			} else {
				fmt.Fprintf(cmd.OutOrStdout(), "The gate is paused until %s. To end that sooner: stopgate pause off\n", localTime(now.Add(length)))
			}
			enrolment, err := shipper.Current(a.home)
			if err != nil {
				return err
			}
			return a.announce(journal.Record{Enrolment: enrolment.ID, Event: event.Event{Type: event.TypePause, Time: now, Until: now.Add(length)}})
		},
	}
}

func pauseLength(text string) (time.Duration, error) {
	if text = strings.ToLower(text); text == "off" {
		return 0, nil
	}
	days, inDays := strings.CutSuffix(text, "d")
	length, err := time.ParseDuration(text)
	if inDays {
		length, err = time.ParseDuration(days + "h")
		length = min(length, session.MaxPause) * 24
	}
	if err != nil || length < 0 || length > session.MaxPause {
		return 0, fmt.Errorf(`cannot pause for %q: give a time such as 30m, 1h or 2d, of at most 7d; for longer, set gate = "off" in the config`, text)
	}
	return length, nil
}
