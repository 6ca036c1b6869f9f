package cli

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/agent/journal"
	"stopgate/agent/shipper"
)

func (a *app) disputeCommand() *cobra.Command {
	var share, yes bool
	cmd := &cobra.Command{
		Use:   "dispute [ID]",
		Short: "Mark a block as wrong",
		Long: "Marks the last block, or the one with the given id, as wrong. Your team sees that, and nothing of what was said,\n" +
			"unless you share the sentence that was judged. It is shown to you first.",
		Example: `  stopgate dispute
  stopgate dispute 7f3a9c21 --share`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			block, err := findJudged(a.home, strings.Join(args, ""), true)
			if err != nil {
				return err
			}
			dispute := journal.Record{
				Enrolment: block.Enrolment, Visited: block.Visited,
				// One block has one dispute, however often it is made.
				Event: event.Event{ID: event.HashID("dispute " + block.ID), Type: event.TypeDispute, Stop: block.ID, Session: block.Session, Project: block.Project},
			}
			if share {
				if dispute.Sentence, err = sentenceToShare(cmd, block, yes); err != nil {
					return err
				}
				dispute.ID = event.HashID("shared dispute " + block.ID)
			}
			if err := a.announce(dispute); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Block %s (%s) is marked as wrong.\n", shortID(block.ID), localTime(block.Time))
			return nil
		},
	}
	cmd.Flags().BoolVar(&share, "share", false, "also send the sentence that was judged")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "with --share, do not ask after showing it")
	return cmd
}

// sentenceToShare shows the developer exactly what would be sent, and returns it if they agree.
func sentenceToShare(cmd *cobra.Command, block journal.Record, agreed bool) (string, error) {
	sentence := plainLine(block.Detail.Claim)
	if sentence = strings.ToValidUTF8(sentence[:min(len(sentence), event.MaxSentenceBytes)], ""); sentence == "" {
		return "", errors.New("this block was not about a sentence, so there is none to share; dispute it without --share")
	}
	fmt.Fprintf(cmd.OutOrStdout(), "This sentence will be sent to your team's server:\n\n  %s\n\n", sentence)
	if agreed {
		return sentence, nil
	}
	fmt.Fprint(cmd.OutOrStdout(), "Send it? [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is a no.
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return "", errors.New("nothing was recorded or sent; dispute it without --share to keep the sentence private")
	}
	return sentence, nil
}

// announce records something that a person did, and ships it if it belongs to a team.
func (a *app) announce(record journal.Record) error {
	if err := journal.Append(a.home, record); err != nil || record.Enrolment == "" {
		return err
	}
	return shipper.Wake(a.home, shipper.Session{})
}
