package rollout

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/server/auth"
)

// Every hook call reads the whole policy, so it has to stay small.
const (
	MaxRemotes  = 100
	MaxProjects = 200
)

// ParseRemotes reads patterns as people paste them: one a line or between commas, as a name, a URL or an SSH address.
func ParseRemotes(text string) ([]string, error) {
	var remotes []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\r\n,\ufeff", r) }) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		pattern, err := parseName(line)
		if err != nil {
			return nil, err
		}
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, auth.Refuse("%q is not a valid pattern", pattern)
		}
		remotes = append(remotes, strings.ToLower(pattern))
	}
	slices.Sort(remotes)
	if remotes = slices.Compact(remotes); len(remotes) > MaxRemotes {
		return nil, auth.Refuse("a policy lists at most %d remotes; a pattern such as github.com/acme/* covers many", MaxRemotes)
	}
	return remotes, nil
}

// ParseProject reduces a project's name or remote to what agents call it.
func ParseProject(text string) (string, error) {
	project, err := parseName(text)
	if strings.Contains(project, "*") {
		return "", auth.Refuse("%q is a pattern, and modes are set for one project at a time", project)
	}
	return project, err
}

func parseName(text string) (string, error) {
	text, err := auth.Line("a remote", text, event.MaxProjectBytes)
	if err != nil {
		return "", err
	}
	// Only a folder's bare name can hold a space. Anywhere else, it has joined two remotes into one that matches nothing.
	name := policy.Pattern(text)
	// The editor reads a saved name again, so one that would then change is refused too.
	if name == "" || policy.Pattern(name) != name || strings.ContainsAny(text, "/:") && len(strings.Fields(text)) > 1 {
		return "", auth.Refuse("%q is not one git remote, such as github.com/acme/app", text)
	}
	return name, nil
}

// Edit returns current with the changes that a form or a query asks for, and leaves alone whatever that does not name.
//
// A rule's name takes its mode, or nothing to unset it, in "project" or else for the whole team.
// "remotes" replaces the list, and "audit" is "on" to start a [Trial] or "off" to end one.
func Edit(current policy.Team, fields url.Values, now time.Time) (draft policy.Team, err error) {
	project := fields.Get("project")
	if project != "" {
		if project, err = ParseProject(project); err != nil {
			return draft, err
		}
	}
	modes := map[string]event.Mode{}
	maps.Copy(modes, Modes(current, project))
	for _, rule := range policy.Rules {
		if mode := fields.Get(rule.Name); mode != "" {
			modes[rule.Name] = event.Mode(mode)
		} else if fields.Has(rule.Name) {
			delete(modes, rule.Name)
		}
	}
	draft = WithModes(AsOf(current, now), project, modes)
	switch audit := fields.Get("audit"); audit {
	case "":
	case "on":
		if draft.AuditUntil.IsZero() {
			draft.AuditUntil = now.Add(Trial).UTC().Truncate(time.Minute)
		}
	case "off":
		draft.AuditUntil = time.Time{}
	default:
		return draft, auth.Refuse("audit is %q, and must be on or off", audit)
	}
	if fields.Has("remotes") {
		draft.Remotes, err = ParseRemotes(fields.Get("remotes"))
	}
	return draft, err
}

// WithModes returns a copy of team in which a project, or if it is empty the whole team, has exactly these modes.
func WithModes(team policy.Team, project string, modes map[string]event.Mode) policy.Team {
	if project == "" {
		team.Rules = modes
		return team
	}
	projects := map[string]map[string]event.Mode{}
	maps.Copy(projects, team.Projects)
	if projects[project] = modes; len(modes) == 0 {
		delete(projects, project)
	}
	team.Projects = projects
	return team
}

// Modes returns what is set for a project, or if it is empty for the whole team.
func Modes(team policy.Team, project string) map[string]event.Mode {
	if project == "" {
		return team.Rules
	}
	return team.Projects[project]
}

// AsOf returns team without an audit that is over.
func AsOf(team policy.Team, now time.Time) policy.Team {
	if !now.Before(team.AuditUntil) {
		team.AuditUntil = time.Time{}
	}
	return team
}

func check(team policy.Team) error {
	if len(team.Projects) > MaxProjects {
		return auth.Refuse("at most %d projects can have modes of their own", MaxProjects)
	}
	for _, modes := range append(slices.Collect(maps.Values(team.Projects)), team.Rules) {
		for rule, mode := range modes {
			if !slices.Contains(event.Modes, mode) {
				return auth.Refuse("%s: the mode is %q, and must be off, audit, warn or block", rule, mode)
			}
		}
	}
	return nil
}

// Change is one difference between two policies.
type Change struct {
	// Setting is a rule's name, [Remotes] or [AuditPeriod].
	Setting string
	// Project is empty for the whole team.
	Project string
	// From and To are empty where nothing is set.
	From, To string
}

// The settings that are not rules.
const (
	Remotes     = "remotes"
	AuditPeriod = "audit period"
)

func (c Change) String() string {
	text := c.Setting + " → " + cmp.Or(c.To, "not set")
	if c.Project != "" {
		text += " in " + c.Project
	}
	return text
}

// Changes lists what differs: the team's settings first, then each project's.
func Changes(from, to policy.Team) []Change {
	all := []Change{
		{Remotes, "", strings.Join(from.Remotes, ", "), strings.Join(to.Remotes, ", ")},
		{AuditPeriod, "", until(from.AuditUntil), until(to.AuditUntil)},
	}
	projects := slices.AppendSeq(slices.AppendSeq([]string{""}, maps.Keys(from.Projects)), maps.Keys(to.Projects))
	slices.Sort(projects)
	for _, project := range slices.Compact(projects) {
		for _, rule := range policy.Rules {
			all = append(all, Change{rule.Name, project, string(Modes(from, project)[rule.Name]), string(Modes(to, project)[rule.Name])})
		}
	}
	return slices.DeleteFunc(all, func(c Change) bool { return c.From == c.To })
}

func until(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("until Jan 2, 15:04 UTC")
}
