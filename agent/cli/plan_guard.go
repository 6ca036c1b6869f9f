package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/claude"
	"stopgate/agent/engine"
	"stopgate/agent/event"
	"stopgate/agent/guard"
	"stopgate/agent/handoff"
	"stopgate/agent/home"
	"stopgate/agent/install"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
	"stopgate/agent/rule"
	"stopgate/agent/session"
	"stopgate/agent/shipper"
	"stopgate/agent/worktree"
)

func readPlanFile(path string) (guard.Sealed, error) {
	text, err := home.ReadText(path)
	if err != nil {
		return guard.Sealed{}, err
	}
	sealed, err := guard.ReadPlan(string(text))
	if err != nil {
		return sealed, fmt.Errorf("%s: %w", path, err)
	}
	return sealed, nil
}

func (a *app) planCheckCommand() *cobra.Command {
	var seal bool
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "List what leaving plan mode would refuse in a plan",
		Long: `List what leaving plan mode would refuse in a plan, and exit 1 if there is anything. Nothing is run.

Proofs are always checked, and the seal where the policy has plan-seal on. In the agent's shell,
the plan's watch-or-walk-away line is also compared with the answer that the user gave in that session.`,
		Example: "  stopgate plan check plans/limit.md --seal",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sealed, err := readPlanFile(args[0])
			if err != nil {
				return err
			}
			here := currentFolder()
			user, userErr := policy.LoadUser(a.home)
			repo, repoErr := policy.LoadRepo(install.ProjectRoot(here))
			enrolment, teamErr := shipper.Current(a.home)
			if err := errors.Join(userErr, repoErr, teamErr); err != nil {
				return err
			}
			modes := policy.Local(user, repo).Under(enrolment.Team, worktree.Project(here), time.Now())
			out, failed := cmd.OutOrStdout(), false
			list := func(rule string, faults []string) {
				for _, fault := range faults {
					fmt.Fprintf(out, "stopgate[%s]: %s\n", rule, plainLine(fault))
					failed = true
				}
			}
			list(policy.PlanProofs, sealed.ProofFaults())
			checked := "its seal was not checked (--seal does)"
			if seal || modes.Mode(policy.PlanSeal) != event.Off {
				faults, compared, err := a.sealFaults(sealed)
				if err != nil {
					return err
				}
				list(policy.PlanSeal, faults)
				if checked = "sealed"; !compared {
					checked += ", with no answer of the user's to compare it with"
				}
			}
			if failed {
				return errReported
			}
			fmt.Fprintf(out, "The plan passes. Steps: %d; proofs: %d; %s.\n", len(sealed.Steps), len(sealed.Proofs), checked)
			return nil
		},
	}
	cmd.Flags().BoolVar(&seal, "seal", false, "check the seal whatever the policy says")
	return cmd
}

// sealFaults also compares the plan with the user's answer, if a session runs this command and holds one.
func (a *app) sealFaults(sealed guard.Sealed) (faults []string, compared bool, err error) {
	faults = sealed.SealFaults()
	id := os.Getenv(agentSessionVariable)
	if id == "" {
		return faults, false, nil
	}
	configDir, err := claude.ConfigDir()
	if err != nil || claude.Locate(configDir, id) == "" {
		return faults, false, err
	}
	err = a.inspectOwn(configDir, id, func(in *rule.Input) (err error) {
		var fault string
		if fault, compared, err = in.ChoiceFault(sealed); fault != "" {
			faults = append(faults, fault)
		}
		return err
	})
	return faults, compared, err
}

// handoffWait is several times a client's start, and well below the two minutes that the agent's shell allows.
const handoffWait = 45 * time.Second

func (a *app) planHandoffCommand() *cobra.Command {
	var wait time.Duration
	cmd := &cobra.Command{
		Use:   "handoff [FILE]",
		Short: "Build the approved plan in a fresh window",
		Long: `Open a fresh Claude Code in auto mode, with the plan as its goal. FILE is this session's approved plan unless given.

The window is opened by plans.terminal in the config, or else by tmux. With neither, the command is printed.`,
		Example: "  stopgate plan handoff\n  stopgate plan handoff plans/limit.md",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), wait)
			defer cancel()
			return a.handOff(ctx, cmd.OutOrStdout(), append(args, "")[0])
		},
	}
	cmd.Flags().DurationVar(&wait, "wait", handoffWait, "how long to wait for the new session to take the plan")
	return cmd
}

func (a *app) handOff(ctx context.Context, out io.Writer, path string) error {
	user, userErr := policy.LoadUser(a.home)
	configDir, dirErr := claude.ConfigDir()
	if err := errors.Join(userErr, dirErr); err != nil {
		return err
	}
	link := handoff.Link{From: os.Getenv(agentSessionVariable), Handoff: event.Handoff{To: handoff.NewSession()}}
	window, err := a.handoffWindow(&link, configDir, path)
	if err != nil {
		return err
	}
	if err := link.Save(a.home); err != nil {
		return err
	}
	failed, err := window.Open(user.Terminal)
	if errors.Is(err, handoff.ErrNoTerminal) {
		fmt.Fprintf(out, "Nothing has started: %v. To build the plan, run this in a new terminal:\n\n%s\n", err, window.Line())
		return nil
	}
	if err == nil {
		err = window.Await(ctx, configDir, failed)
	}
	if err != nil {
		fmt.Fprintf(out, "If no window is building the plan, run this in a new terminal:\n\n%s\n\n", window.Line())
		return fmt.Errorf("the hand-off is not confirmed: %w", err)
	}
	fmt.Fprintf(out, "Handed off: session %s is building the plan in a new window. Nothing is left to do in this one.\n", link.To)
	if link.From == "" {
		return nil
	}
	enrolment, err := shipper.Current(a.home)
	if err != nil {
		return err
	}
	record := journal.Record{Enrolment: enrolment.ID, Event: link.Event()}
	record.Project = worktree.Project(window.Dir)
	return a.announce(record)
}

// handoffWindow works out the new window, and gives the link the size of the planning session.
func (a *app) handoffWindow(link *handoff.Link, configDir, path string) (window handoff.Window, err error) {
	window = handoff.Window{Session: link.To, Dir: currentFolder()}
	if link.From != "" {
		var state engine.State
		if _, err := session.Peek(a.home, link.From, &state); err != nil {
			return window, err
		}
		path = cmp.Or(path, state.Guard.Handoff)
		// The sizes feed an estimate, and are no reason to hold the work up.
		if transcript, err := claude.Open(claude.Locate(configDir, link.From), ""); err == nil {
			defer transcript.Close()
			_, link.Context, _ = handoff.PromptSizes(transcript.Path())
			if path == "" {
				path = handoff.ApprovedPlan(transcript)
			}
			if origin := filepath.FromSlash(transcript.Origin()); install.ProjectRoot(origin) == install.ProjectRoot(window.Dir) {
				window.Dir = origin // where the client is already trusted, wherever the agent has gone since
			}
		}
	}
	if path == "" {
		return window, errors.New("no plan has been approved in this session; name its file: stopgate plan handoff FILE")
	}
	if path, err = filepath.Abs(path); err != nil {
		return window, err
	}
	sealed, err := readPlanFile(path)
	if err != nil {
		return window, err
	}
	window.Prompt, err = handoff.Prompt(path, sealed.Plan)
	return window, err
}
