package cli

import (
	"fmt"
	"io"
	"strings"

	"stopgate/agent/shipper"
)

// statusRows prints a label and its value. An empty label continues the row above.
type statusRows struct{ w io.Writer }

func (s statusRows) add(label, format string, args ...any) {
	fmt.Fprintf(s.w, "%-12s%s\n", label, plainLine(fmt.Sprintf(format, args...)))
}

func (r statusReport) print(w io.Writer) {
	rows := statusRows{w}
	rows.add("stopgate", "%s, %s profile, state in %s", r.Version, r.Profile, r.Home)
	r.printHooks(rows)
	for _, problem := range r.Problems {
		rows.add("Problem", "%s", problem)
	}
	r.Recent.print(rows)
	if r.Team == nil {
		rows.add("Server", "none, so nothing leaves this machine; connect one with stopgate join")
		return
	}
	printTeamStatus(rows, r.Team, r.Project)
}

func (r statusReport) printHooks(rows statusRows) {
	if len(r.Hooks) == 0 {
		rows.add("Hooks", "not installed; run stopgate install")
	}
	for _, hooks := range r.Hooks {
		rows.add("Hooks", "installed in %s", hooks.Settings)
		if !hooks.Runnable {
			rows.add("", "but %s cannot be run; run stopgate install again", hooks.Program)
		}
		if hooks.Home != "" && hooks.Home != r.Home {
			rows.add("", "but with their state in %s; pass that as --home to see it", hooks.Home)
		}
	}
	if len(r.Unregistered) > 0 {
		rows.add("", "but the policy needs events that are not registered: %s; run stopgate install again", strings.Join(r.Unregistered, ", "))
	}
	if r.DisabledBy != "" {
		rows.add("", "all hooks are turned off by disableAllHooks in %s", r.DisabledBy)
	}
}

func (s statusRecent) print(rows statusRows) {
	if !s.PausedUntil.IsZero() {
		rows.add("Paused", "until %s", localTime(s.PausedUntil))
	}
	if s.Stops == 0 {
		rows.add("Stops", "none in %d days", s.Days)
	} else {
		rows.add("Stops", "%d in %d days: %d blocked, %d released, %d unchecked; the last at %s",
			s.Stops, s.Days, s.Blocked, s.Released, s.Unchecked, localTime(s.LastStop))
	}
	for _, fault := range s.Faults {
		rows.add("Fault", "%s (%d), last at %s", fault.Code, fault.Count, localTime(fault.Last))
		if fault.Message != "" {
			rows.add("", "%s", fault.Message)
		}
	}
}

func printTeamStatus(rows statusRows, team *shipper.Status, project string) {
	rows.add("Server", "%s as %s, since %s", team.Server, team.User, localTime(team.Joined))
	if team.Proxy != "" {
		rows.add("", "through the proxy at %s", team.Proxy)
	}
	if team.Policy > 0 {
		rows.add("Policy", "the team's version %d", team.Policy)
	}
	printProjectsSent(rows, team, project)
	delivered := "nothing delivered yet"
	if !team.Delivered.IsZero() {
		delivered = "last delivery at " + localTime(team.Delivered)
	}
	rows.add("Backlog", "%s waiting; %s", countOfEvents(team.Backlog), delivered)
	if outage := team.Outage; outage != nil {
		rows.add("Last error", "%s", outage.Failure.Message)
		rows.add("", "Failing since %s; no event is lost by this. Next try from %s, or run stopgate flush.",
			localTime(outage.Since), localTime(outage.RetryAt))
		rows.add("", "%s", outage.Failure.Remedy())
	}
	if team.Quarantined > 0 {
		rows.add("Quarantine", "%s refused by the server; the reasons are in %s", countOfEvents(team.Quarantined), team.Quarantine)
	}
	if d := team.Dropped; d.Total() > 0 {
		rows.add("Dropped", "%s: %d past the journal's size cap, %d torn, %d not written", countOfEvents(d.Total()), d.Evicted, d.Torn, d.Unwritten)
	}
}

// printProjectsSent words the three lists that limit which projects are reported, and what they make of this one.
func printProjectsSent(rows statusRows, team *shipper.Status, project string) {
	var limits []string
	if len(team.Remotes) > 0 {
		limits = append(limits, "only the team's ("+strings.Join(team.Remotes, ", ")+")")
	}
	if len(team.Only) > 0 {
		limits = append(limits, "only "+strings.Join(team.Only, ", "))
	}
	if len(limits) == 0 {
		limits = append(limits, "all on this machine")
	}
	if len(team.Exclude) > 0 {
		limits = append(limits, "except "+strings.Join(team.Exclude, ", "))
	}
	rows.add("Projects", "%s", strings.Join(limits, "; "))
	if team.Covers(project) {
		rows.add("", "this one, %s, is reported", project)
	} else {
		rows.add("", "this one, %s, stays on this machine", project)
	}
}
