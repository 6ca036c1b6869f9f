package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/install"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
	"stopgate/agent/shipper"
	"stopgate/agent/worktree"
)

const (
	// statusDays is how far back status looks in the journal.
	statusDays = 7
	// statusFaults is how many kinds of fault it lists.
	statusFaults = 5
)

type statusReport struct {
	Version string   `json:"version"`
	Home    home.Dir `json:"home"`
	// Project is that of the current folder.
	Project string                 `json:"project"`
	Hooks   []install.Installation `json:"hooks"`
	// Unregistered lists the events that the policy needs here and the hooks do not get.
	Unregistered []string       `json:"unregistered,omitempty"`
	DisabledBy   string         `json:"disabled_by,omitempty"`
	Profile      policy.Profile `json:"profile"`
	// Problems are files that cannot be read or written now.
	Problems []string     `json:"problems"`
	Recent   statusRecent `json:"recent"`
	// Team is null on a machine that has not joined.
	Team *shipper.Status `json:"team"`
}

type statusRecent struct {
	Days        int           `json:"days"`
	Stops       int           `json:"stops"`
	Blocked     int           `json:"blocked"`
	Released    int           `json:"released"`
	Unchecked   int           `json:"unchecked"`
	LastStop    time.Time     `json:"last_stop,omitzero"`
	PausedUntil time.Time     `json:"paused_until,omitzero"`
	Faults      []statusFault `json:"faults"`
}

// statusFault sums up the faults and unchecked stops with one code.
type statusFault struct {
	Code    event.Code `json:"code"`
	Count   int        `json:"count"`
	Last    time.Time  `json:"last"`
	Message string     `json:"message,omitempty"`
}

func (a *app) statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show whether the gate is running, and what waits to be sent",
		Long:    "Reads local files only: it changes nothing and does not call the server.",
		Example: "  stopgate status\n  stopgate status --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report := readStatusReport(a.home, time.Now())
			if asJSON {
				return printJSON(plainJSON{cmd.OutOrStdout()}, report)
			}
			report.print(cmd.OutOrStdout())
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// readStatusReport never fails, since it is what a person runs when things are broken.
func readStatusReport(dir home.Dir, now time.Time) statusReport {
	here, hooks := currentFolder(), installState()
	report := statusReport{
		Version: event.Version, Home: dir, Project: worktree.Project(here), Problems: []string{},
		Hooks: append([]install.Installation{}, hooks.Installations...), DisabledBy: hooks.DisabledBy,
	}
	user, userErr := policy.LoadUser(dir)
	report.Profile = cmp.Or(user.Profile, policy.Default)
	repo, repoErr := policy.LoadRepo(install.ProjectRoot(here))
	enrolment, _ := shipper.Current(dir) // Reading the team's status reports the same error.
	report.Unregistered = hooks.Unregistered(install.Policies(user, repo, enrolment.Team, now)...)
	var journalErr, teamErr error
	report.Recent, journalErr = readStatusRecent(dir, now)
	report.Team, teamErr = shipper.ReadStatus(dir)
	for _, err := range append(hooks.Errors, userErr, repoErr, journalErr, teamErr) {
		if err != nil {
			report.Problems = append(report.Problems, err.Error())
		}
	}
	if fault := shipper.Fault(dir); fault != "" {
		report.Problems = append(report.Problems, "the shipper: "+fault)
	}
	return report
}

func readStatusRecent(dir home.Dir, now time.Time) (statusRecent, error) {
	recent := statusRecent{Days: statusDays, Faults: []statusFault{}}
	pauseSeen := false
	for r, err := range journal.Backward(dir, func(line journal.Line) bool { return line.Type != event.TypeRequest }) {
		if err != nil || r.Time.Before(now.AddDate(0, 0, -statusDays)) {
			return recent, err
		}
		switch {
		case r.Type == event.TypeStop:
			recent.addStop(r)
		case r.Type == event.TypeFault:
			recent.addFault(r)
		case r.Type == event.TypePause && !pauseSeen:
			if pauseSeen = true; r.Until.After(now) {
				recent.PausedUntil = r.Until
			}
		}
	}
	return recent, nil
}

func (s *statusRecent) addStop(r journal.Record) {
	if s.Stops++; s.Stops == 1 {
		s.LastStop = r.Time
	}
	switch {
	case r.Verdict == event.Unchecked:
		s.Unchecked++
		s.addFault(r)
	case r.Action == event.Blocked:
		s.Blocked++
	case r.Action == event.Released:
		s.Released++
	}
}

func (s *statusRecent) addFault(r journal.Record) {
	for i := range s.Faults {
		if s.Faults[i].Code == r.Code {
			s.Faults[i].Count++
			return
		}
	}
	if len(s.Faults) < statusFaults {
		s.Faults = append(s.Faults, statusFault{r.Code, 1, r.Time, r.Detail.Message})
	}
}
