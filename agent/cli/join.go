package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"stopgate/agent/claude"
	"stopgate/agent/policy"
	"stopgate/agent/shipper"
	"stopgate/agent/worktree"
)

const (
	// maxTokenBytes is far above any token that a server makes.
	maxTokenBytes = 4096
	// pipeWait lets a password manager answer. With --token - there is no limit.
	pipeWait = 2 * time.Second
	// maxMachineName fits a table's column.
	maxMachineName = 64
)

const whatIsSent = `This machine sends, as it happens:
  - each session's start and end, and each stop's verdict, action and rules
  - each model request's token counts and model name
  - the numbers of a plan's steps, and pauses, tampering and faults as fixed codes
  - with each of these: its time, the session's id, and the project (its git remote
    without credentials, or else the folder's bare name)
  - its system, its stopgate and client versions, how long hooks take, and its backlog
It never sends a prompt, reply, code, command line, file path, branch name or environment,
apart from a sentence that you choose to share in a dispute.
`

type joinFlags struct {
	token, name, caFile    string
	only, exclude          []string
	insecureHTTP, backfill bool
	ephemeral              bool
}

func (a *app) joinCommand() *cobra.Command {
	var f joinFlags
	cmd := &cobra.Command{
		Use:   "join URL",
		Short: "Connect this machine to a team server",
		Long: whatIsSent + `
Without --token or a token on standard input, you sign in through a browser,
on this machine or any other.

Joining the same address again replaces the token and keeps the backlog. The name,
the CA and --only stay unless you give new ones, and --exclude adds to its list;
leave clears them all.`,
		Example: `  stopgate join https://stopgate.example.com
  stopgate join https://stopgate.example.com --only 'github.com/acme/*' --token - <token.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.join(cmd, args[0], f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.token, "token", "", "a ship `token`, in place of the browser; - reads it from standard input")
	flags.StringVar(&f.name, "name", "", "a `label` for this machine on the dashboard")
	flags.StringSliceVar(&f.only, "only", nil, "send only about projects that match this `pattern` (repeatable)")
	flags.StringSliceVar(&f.exclude, "exclude", nil, "send nothing about projects that match this `pattern` (repeatable)")
	flags.BoolVar(&f.backfill, "backfill", false, "also send history: the tokens in existing transcripts, and the local log")
	flags.StringVar(&f.caFile, "ca-file", "", "also trust the certificate authority in this PEM `file`")
	flags.BoolVar(&f.insecureHTTP, "insecure-http", false, "allow plain HTTP to another machine")
	flags.BoolVar(&f.ephemeral, "ephemeral", false, "this machine is short-lived, so its silence raises no alert (default: in CI and dev containers)")
	return cmd
}

func (a *app) join(cmd *cobra.Command, address string, f joinFlags) error {
	options, err := f.options(cmd, address)
	if err != nil {
		return err
	}
	if options.Server.Token, err = a.joinToken(cmd, f, options); err != nil {
		return withRemedy(err)
	}
	joined, err := shipper.Join(cmd.Context(), a.home, options)
	if err != nil {
		return withRemedy(err)
	}
	status, err := shipper.ReadStatus(a.home)
	if err != nil {
		return err
	}
	if status != nil {
		printJoined(cmd.OutOrStdout(), joined, status)
	}
	return shipper.Wake(a.home, shipper.Session{})
}

func (f joinFlags) options(cmd *cobra.Command, address string) (o shipper.Options, err error) {
	if o.Server, err = shipper.NewServer(address, f.caFile, f.insecureHTTP); err != nil {
		return o, err
	}
	if o.Name = strings.TrimSpace(f.name); plainLine(o.Name) != o.Name || utf8.RuneCountInString(o.Name) > maxMachineName {
		return o, fmt.Errorf("--name must be one line of at most %d characters", maxMachineName)
	}
	if o.Limits.Only, err = projectPatterns(cmd, "only", f.only); err != nil {
		return o, err
	}
	if o.Limits.Exclude, err = projectPatterns(cmd, "exclude", f.exclude); err != nil {
		return o, err
	}
	if o.Ephemeral = f.ephemeral; !cmd.Flags().Changed("ephemeral") {
		o.Ephemeral = slices.ContainsFunc([]string{"CI", "CODESPACES", "REMOTE_CONTAINERS", "DEVCONTAINER"}, switchedOn)
	}
	if f.backfill {
		o.History, err = claude.ConfigDir()
	}
	return o, err
}

// switchedOn reports whether an environment variable is set to anything but a "no".
func switchedOn(variable string) bool {
	value := strings.ToLower(os.Getenv(variable))
	return value != "" && value != "false" && value != "0"
}

// projectPatterns refuses what could match nothing by mistake, since a limit that fails is a leak.
func projectPatterns(cmd *cobra.Command, flag string, given []string) ([]string, error) {
	if len(given) == 0 && cmd.Flags().Changed(flag) {
		return nil, fmt.Errorf("--%s is empty", flag)
	}
	var patterns []string
	for _, text := range given {
		pattern := policy.Pattern(text)
		if pattern == "" {
			hint := "github.com/acme/*"
			if root := worktree.Root(text); root != "" {
				hint = worktree.Project(root)
			}
			return nil, fmt.Errorf("--%s %q: projects are named by git remote or bare folder name, not by path; try %q", flag, text, hint)
		}
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("--%s %q: %w", flag, pattern, err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// joinToken asks a browser only if no token was meant, since an empty one is a script's unset variable.
func (a *app) joinToken(cmd *cobra.Command, f joinFlags, options shipper.Options) (string, error) {
	if cmd.Flags().Changed("token") {
		return shipToken(cmd, f.token)
	}
	if token := pipedToken(cmd); token != "" {
		return shipToken(cmd, token)
	}
	return shipper.AwaitToken(cmd.Context(), a.home, options, func(page, code string) {
		fmt.Fprintf(cmd.OutOrStdout(), "Open this page, on any device, and check that it shows the code %s:\n\n  %s\n\nWaiting for your answer there…\n\n",
			plainLine(code), plainLine(page))
	})
}

// pipedToken returns what a pipe or a file holds. It does not wait long, since a script may have left a pipe open with nothing to come.
func pipedToken(cmd *cobra.Command) string {
	if _, ok := terminal(cmd.InOrStdin()); ok {
		return ""
	}
	piped := make(chan string, 1)
	go func() {
		line, _ := readSecret(cmd) // Without a token, the browser is asked.
		piped <- line
	}()
	select {
	case line := <-piped:
		return line
	case <-time.After(pipeWait):
		return ""
	}
}

// shipToken takes the token from the flag, or with "-" from standard input.
func shipToken(cmd *cobra.Command, token string) (string, error) {
	if token == "-" {
		line, err := readSecret(cmd)
		if err != nil {
			return "", fmt.Errorf("read the token: %w", err)
		}
		token = line
	}
	if token = strings.TrimSpace(strings.TrimPrefix(token, "\ufeff")); token == "" {
		return "", errors.New("no token was given; leave --token out to sign in through a browser")
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("the token holds a space or another character that no token has")
	}
	return token, nil
}

// readSecret reads the first line of standard input that is not blank, without echo at a terminal.
func readSecret(cmd *cobra.Command) (string, error) {
	if file, ok := terminal(cmd.InOrStdin()); ok {
		fmt.Fprint(cmd.ErrOrStderr(), "Token: ")
		defer fmt.Fprintln(cmd.ErrOrStderr())
		line, err := term.ReadPassword(int(file.Fd()))
		return string(line), err
	}
	lines := bufio.NewScanner(io.LimitReader(cmd.InOrStdin(), maxTokenBytes))
	for lines.Scan() {
		if strings.TrimSpace(lines.Text()) != "" {
			return lines.Text(), nil
		}
	}
	return "", lines.Err()
}

func printJoined(w io.Writer, joined shipper.Joined, status *shipper.Status) {
	if joined.Left != nil {
		printLeft(w, joined.Left)
	}
	again := ""
	if joined.Renewed {
		again = " again"
	}
	fmt.Fprintf(w, "Joined %s%s as %s.\n\n%s\n", status.Server, again, plainLine(status.User), whatIsSent)
	printProjectsSent(statusRows{w}, status, worktree.Project(currentFolder()))
	fmt.Fprintln(w)
	if len(status.Only)+len(status.Exclude)+len(status.Remotes) == 0 {
		fmt.Fprintln(w, "To keep personal work at home, join again with --only or --exclude.")
	}
	if status.Backfill {
		fmt.Fprintln(w, "History is sent too: the tokens in existing transcripts, and what was logged outside any team.")
	} else {
		fmt.Fprintln(w, "Nothing from before joining is sent.")
	}
	fmt.Fprintln(w, "See what is waiting with stopgate flush --dry-run, and stop with stopgate leave.")
}
