package policy

import (
	"slices"
	"strings"
	"time"

	"stopgate/agent/event"
)

// Modes holds a mode for each of [Rules], by position.
type Modes [len(Rules)]event.Mode

// Source says which layer decided a mode.
type Source string

// The sources, in the order in which they apply.
const (
	FromProfile Source = "profile"
	FromUser    Source = "user config"
	FromRepo    Source = "repository"
	FromGate    Source = "gate setting"
	FromSession Source = "session start"
	FromTeam    Source = "team"
	FromTrial   Source = "team trial"
)

// Policy is the mode of every rule.
type Policy struct {
	Modes   Modes
	Sources [len(Rules)]Source
	// Version is that of the team's policy, 0 without one.
	Version int
}

// Local applies the layers that live on the machine: the profile, the user's
// rules, what the repository raises, and last the user's ceiling.
func Local(user User, repo Repo) Policy {
	var p Policy
	for i, rule := range Rules {
		p.set(i, rule.in(user.Profile), FromProfile)
		p.set(i, user.Rules[i], FromUser)
		if repo.Profile == Strict && repo.Rules[i] == "" {
			p.raise(i, rule.Strict, FromRepo)
		}
		p.raise(i, repo.Rules[i], FromRepo)
		p.lower(i, user.Ceiling, FromGate)
	}
	return p
}

// Pinned returns the stricter of p and the local modes first seen in a session,
// so that an agent gains nothing by editing the config.
func (p Policy) Pinned(first Modes) Policy {
	for i, mode := range first {
		p.raise(i, mode, FromSession)
	}
	return p
}

// Under returns p with the team's policy for a project laid over it. The team
// wins where it speaks, and says nothing of projects that are not its own.
func (p Policy) Under(team Team, project string, now time.Time) Policy {
	if team.Version == 0 || !team.Covers(project) {
		return p
	}
	p.Version = team.Version
	for i, rule := range Rules {
		p.set(i, team.Rules[rule.Name], FromTeam)
		p.set(i, team.Projects[project][rule.Name], FromTeam)
		if now.Before(team.AuditUntil) {
			p.lower(i, event.Audit, FromTrial)
		}
	}
	return p
}

// Mode returns a rule's mode. A rule that is unknown or has none is off.
func (p *Policy) Mode(rule string) event.Mode {
	if i := Index(rule); i >= 0 && p.Modes[i] != "" {
		return p.Modes[i]
	}
	return event.Off
}

// AllOff reports whether no rule is on.
func (p *Policy) AllOff() bool {
	return !slices.ContainsFunc(p.Modes[:], func(mode event.Mode) bool { return Stricter(mode, event.Off) })
}

// Stricter reports whether mode a does more than mode b. An unknown mode does least.
func Stricter(a, b event.Mode) bool {
	return slices.Index(event.Modes, a) > slices.Index(event.Modes, b)
}

func (r Rule) in(profile Profile) event.Mode {
	if profile == Strict {
		return r.Strict
	}
	return r.Default
}

func (p *Policy) set(i int, mode event.Mode, source Source) {
	if slices.Contains(event.Modes, mode) {
		p.Modes[i], p.Sources[i] = mode, source
	}
}

func (p *Policy) raise(i int, mode event.Mode, source Source) {
	if Stricter(mode, p.Modes[i]) {
		p.set(i, mode, source)
	}
}

func (p *Policy) lower(i int, mode event.Mode, source Source) {
	if Stricter(p.Modes[i], mode) {
		p.set(i, mode, source)
	}
}

// MarshalText writes the modes by name, so that they stay true when rules are added.
func (m Modes) MarshalText() ([]byte, error) {
	var text []byte
	for i, mode := range m {
		if Stricter(mode, event.Off) {
			text = append(append(append(append(text, Rules[i].Name...), '='), mode...), ' ')
		}
	}
	return text[:max(0, len(text)-1)], nil
}

// UnmarshalText reads what MarshalText wrote, passing over unknown rules.
func (m *Modes) UnmarshalText(text []byte) error {
	for pair := range strings.FieldsSeq(string(text)) {
		name, mode, _ := strings.Cut(pair, "=")
		if i := Index(name); i >= 0 {
			m[i] = event.Mode(mode)
		}
	}
	return nil
}
