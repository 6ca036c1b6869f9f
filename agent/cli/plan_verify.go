package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/evidence"
	"stopgate/agent/home"
	"stopgate/agent/plan"
	"stopgate/agent/rule"
	"stopgate/agent/worktree"
)

const (
	// proofTimeout is the longest that the client lets a command of the agent's run.
	proofTimeout = 10 * time.Minute
	// shownBytes is how much of the end of all the proofs' output is printed. The client cuts off what follows 10,000 characters, results included.
	shownBytes = 4000
)

// verifier runs proofs.
type verifier struct {
	out     io.Writer
	timeout time.Duration
}

func (a *app) verifyCommand() *cobra.Command {
	var (
		v  verifier
		id string
	)
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Run the plan's open proofs",
		Long: "Runs the proofs of the session's open steps from the project's top, and ends with the verdict. It exits 1 if one fails.\n" +
			"Run by the agent, or by you with ! in the client, it is evidence for the plan and for claims. With FILE it runs all of that plan's proofs.",
		Example: "  stopgate plan verify\n  stopgate plan verify plans/limit.md --timeout 5m",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if v.out = cmd.OutOrStdout(); v.timeout <= 0 {
				return errors.New("--timeout must be positive")
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			if len(args) > 0 {
				return v.file(ctx, args[0])
			}
			return a.withTally(id, func(in *rule.Input, tally *plan.Tally) error { return v.session(ctx, in, tally) })
		},
	}
	sessionFlag(cmd, &id)
	cmd.Flags().DurationVar(&v.timeout, "timeout", proofTimeout, "how long each proof may take")
	return cmd
}

func (v verifier) session(ctx context.Context, in *rule.Input, tally *plan.Tally) error {
	var proofs []string
	for _, row := range tally.In(plan.Open) {
		proofs = append(proofs, row.Proofs...)
	}
	dir := in.Dir
	// The agent may have moved to another work tree.
	if here, _ := os.Getwd(); os.Getenv(agentSessionVariable) != "" && worktree.Root(here) != worktree.Root(dir) && worktree.Project(here) == worktree.Project(dir) {
		dir = cmp.Or(worktree.Root(here), dir)
	}
	results, err := v.run(ctx, dir, proofs, tally.Track.Ran)
	if tally, _ = in.Tally(); tally != nil {
		if open := (&plan.Tally{Track: tally.Track, Rows: tally.In(plan.Open)}); len(open.Rows) > 0 {
			printTally(v.out, open)
		}
		fmt.Fprintln(v.out, results+tally.Verdict())
	}
	return err
}

func (v verifier) file(ctx context.Context, path string) error {
	text, err := home.ReadText(path)
	if err != nil {
		return err
	}
	parsed, err := plan.Parse(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var proofs []string
	for _, step := range parsed.Steps {
		for _, proof := range step.Proofs {
			if proof.Runnable() {
				proofs = append(proofs, proof.Command)
			}
		}
	}
	if proofs == nil {
		return fmt.Errorf("%s: no step has a proof that can be run", path)
	}
	results, err := v.run(ctx, worktree.Root("."), proofs, func(string, bool) {})
	fmt.Fprint(v.out, results)
	return err
}

// run runs each proof once and prints the end of its output. It returns the result lines, which belong where "| tail" keeps them.
func (v verifier) run(ctx context.Context, dir string, proofs []string, ended func(command string, passed bool)) (results string, err error) {
	var distinct []string
	for _, proof := range proofs {
		if !slices.Contains(distinct, proof) {
			distinct = append(distinct, proof)
		}
	}
	for _, proof := range distinct {
		output := lastBytes{most: shownBytes / len(distinct)}
		failure := v.runProof(ctx, dir, proof, &output)
		if ctx.Err() != nil {
			return results, errors.New("interrupted")
		}
		fmt.Fprintf(v.out, "$ %s\n", plainLine(proof))
		for line := range strings.Lines(strings.TrimSpace(strings.ToValidUTF8(string(output.data), ""))) {
			fmt.Fprintf(v.out, "  %s\n", plainLine(strings.TrimRight(line, "\r\n")))
		}
		if failure != nil {
			err = errReported
			fmt.Fprintf(v.out, "  (%v)\n", failure)
		}
		ended(proof, failure == nil)
		results += evidence.ProofLine(proof, failure == nil) + "\n"
	}
	return results, err
}

func (v verifier) runProof(ctx context.Context, dir, proof string, output io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, v.timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", proof)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, output, output, time.Second
	endWithChildren(cmd)
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return fmt.Errorf("stopped after %v", v.timeout)
	case errors.Is(err, exec.ErrWaitDelay):
		return nil // it passed, and left something running
	default:
		return err
	}
}

// lastBytes keeps the end of what is written to it.
type lastBytes struct {
	most int
	data []byte
}

func (b *lastBytes) Write(p []byte) (int, error) {
	b.data = append(b.data, p...)
	b.data = b.data[max(0, len(b.data)-b.most):]
	return len(p), nil
}
