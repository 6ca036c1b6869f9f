package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/hook"
	"stopgate/agent/plan"
	"stopgate/agent/rule"
	"stopgate/agent/worktree"
)

const (
	// agentSessionVariable names, in the agent's shell, the session that runs the command.
	agentSessionVariable = "CLAUDE_CODE_SESSION_ID"
	// catchUpWait is how long the results of earlier calls are given to reach the transcript.
	catchUpWait = time.Second
	catchUpPoll = 40 * time.Millisecond
	// maxParallelCalls is how far from the transcript's end the running command is looked for.
	maxParallelCalls = 32
	// maxSearchedSessions is how many of the project's latest sessions are searched for a plan.
	maxSearchedSessions = 20
)

var (
	errNoPlan = errors.New("this session has no plan with steps: it has one once it writes one, has one approved, or is told to carry one out")
	errBehind = errors.New("the transcript is behind")
)

func (a *app) tallyCommand() *cobra.Command {
	var (
		id     string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "tally",
		Short: "Show each step's state and evidence",
		Long: "Counts the session's plan against what the session did. The last line is VERDICT: ALL DONE or VERDICT: N OPEN.\n" +
			"In the agent's shell it finds its own session. Elsewhere it takes this project's latest session that has a plan.",
		Example: "  stopgate plan tally\n  stopgate plan tally --session 0d602e7a --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withTally(id, func(_ *rule.Input, tally *plan.Tally) error {
				if asJSON {
					return printTallyJSON(cmd.OutOrStdout(), tally)
				}
				printTally(cmd.OutOrStdout(), tally)
				fmt.Fprintln(cmd.OutOrStdout(), tally.Verdict())
				return nil
			})
		},
	}
	sessionFlag(cmd, &id)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func sessionFlag(cmd *cobra.Command, id *string) {
	cmd.Flags().StringVar(id, "session", "", "the session whose `id`, the client's or that in stopgate log, starts like this")
}

func printTally(w io.Writer, tally *plan.Tally) {
	fmt.Fprintf(w, "Plan: %s\n", plainLine(tally.Track.Name()))
	for _, row := range tally.Rows {
		detail := row.Evidence
		if row.State == plan.Open {
			detail += plan.Arrow + row.Remedy
		}
		fmt.Fprintf(w, "%-8s %s\n         %s\n", strings.ToUpper(string(row.State)), plainLine(row.Step.Name()), plainLine(detail))
	}
}

func printTallyJSON(w io.Writer, tally *plan.Tally) error {
	type step struct {
		Number   string     `json:"number"`
		Title    string     `json:"title"`
		State    plan.State `json:"state"`
		Evidence string     `json:"evidence"`
		Remedy   string     `json:"remedy,omitempty"`
	}
	report := struct {
		Plan  string `json:"plan"`
		Open  int    `json:"open"`
		Steps []step `json:"steps"`
	}{Plan: tally.Track.Name(), Open: len(tally.In(plan.Open))}
	for _, row := range tally.Rows {
		report.Steps = append(report.Steps, step{row.Step.Number, row.Step.Title, row.State, row.Evidence, row.Remedy})
	}
	return printJSON(plainJSON{w}, report)
}

// withTally finds a session and gives a function the tally of its plan.
func (a *app) withTally(id string, use func(*rule.Input, *plan.Tally) error) error {
	count := func(in *rule.Input) error {
		tally, err := in.Tally()
		if err != nil {
			return err
		} else if tally == nil {
			return errNoPlan
		}
		return use(in, tally)
	}
	configDir, err := claude.ConfigDir()
	if err != nil {
		return err
	}
	if own := os.Getenv(agentSessionVariable); id == "" && own != "" {
		return a.inspectOwn(configDir, own, count)
	}
	paths, err := candidateSessions(configDir, id)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := hook.Inspect(a.home, sessionOfTranscript(path), path, count); !errors.Is(err, errNoPlan) || id != "" {
			return err
		}
	}
	if id != "" {
		return fmt.Errorf("no transcript under %s is of a session whose id starts with %q", configDir, id)
	}
	return errors.New("no recent session in this project has a plan: name one with --session")
}

// inspectOwn looks at the session that runs this command, once its transcript has caught up or the wait is over.
func (a *app) inspectOwn(configDir, id string, look func(*rule.Input) error) error {
	for deadline := time.Now().Add(catchUpWait); ; time.Sleep(catchUpPoll) {
		path, late := claude.Locate(configDir, id), time.Now().After(deadline)
		if path == "" && late {
			return fmt.Errorf("this session has no transcript under %s", configDir)
		} else if path == "" {
			continue
		}
		err := hook.Inspect(a.home, id, path, func(in *rule.Input) error {
			if !late && !caughtUp(in.Calls) {
				return errBehind
			}
			return look(in)
		})
		if !errors.Is(err, errBehind) {
			return err
		}
	}
}

// caughtUp reports whether the history holds the command that is running now, and the results of the calls before it.
func caughtUp(log *evidence.Log) bool {
	found, seen := false, 0
	for e := range log.Entries() {
		if seen++; seen > maxParallelCalls || e.Turn {
			break
		}
		if e.Answered || e.Kind == evidence.Delegation {
			continue
		}
		if found {
			return false
		}
		found = e.Kind == evidence.Command && strings.Contains(e.Call().Text, " plan ")
	}
	return found
}

// candidateSessions returns the transcripts whose id starts as given, or else this project's latest.
func candidateSessions(configDir, id string) (paths []string, err error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	sessions, err := sessionsByAge(configDir)
	for _, s := range sessions {
		name := sessionOfTranscript(s.path)
		if id != "" && (strings.HasPrefix(name, id) || strings.HasPrefix(event.SessionID(name), id)) || id == "" && beganIn(s.path, here) {
			if paths = append(paths, s.path); len(paths) == maxSearchedSessions {
				break
			}
		}
	}
	return paths, err
}

// beganIn reports whether a transcript lies in the client's folder for a directory's project, which is its path with dashes.
func beganIn(transcript, dir string) bool {
	dashed := func(path string) string {
		return strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z' {
				return r
			}
			return '-'
		}, path)
	}
	folder := filepath.Base(filepath.Dir(transcript))
	for top := worktree.Root(dir); folder != dashed(dir); dir = filepath.Dir(dir) {
		if top == "" || len(dir) <= len(top) {
			return false
		}
	}
	return true
}

// sessionFile is a session's main transcript.
type sessionFile struct {
	path    string
	changed time.Time
}

// sessionsByAge lists the sessions on this machine, the last changed first.
func sessionsByAge(configDir string) (sessions []sessionFile, err error) {
	paths, err := claude.Transcripts(filepath.Join(configDir, "projects"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !strings.Contains(filepath.ToSlash(path), "/subagents/") {
			sessions = append(sessions, sessionFile{path, info.ModTime()})
		}
	}
	slices.SortStableFunc(sessions, func(a, b sessionFile) int { return b.changed.Compare(a.changed) })
	return sessions, err
}

func sessionOfTranscript(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
