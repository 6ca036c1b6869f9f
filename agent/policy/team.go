package policy

import (
	"path"
	"strings"
	"time"

	"stopgate/agent/event"
)

// Team is the policy that a server hands to its agents. It holds modes and
// project patterns, and nothing that could be run or shown to a model.
// An agent ignores rules and modes that it does not know.
type Team struct {
	Version int `json:"version"`
	// Rules holds the modes that the team has set; other rules are left to each developer.
	Rules map[string]event.Mode `json:"rules,omitempty"`
	// Projects holds modes by project, which win over Rules.
	Projects map[string]map[string]event.Mode `json:"projects,omitempty"`
	// Remotes are the team's projects, as patterns for [MatchAny]. When there
	// are any, agents send nothing about other projects.
	Remotes []string `json:"remotes,omitempty"`
	// AuditUntil ends a trial in which no rule does more than record.
	AuditUntil time.Time `json:"audit_until,omitzero"`
}

// Covers reports whether the project is the team's.
func (t Team) Covers(project string) bool {
	return len(t.Remotes) == 0 || MatchAny(t.Remotes, project)
}

// MatchAny reports whether a project matches one of the patterns, in any letter
// case. In a pattern, * stands for any part of one path element, and a pattern
// also matches everything below what it names: "github.com/acme/*" and
// "github.com/acme" both match "github.com/acme/group/app".
func MatchAny(patterns []string, project string) bool {
	for _, pattern := range patterns {
		pattern = strings.ToLower(strings.TrimSuffix(pattern, "/"))
		for name := strings.ToLower(project); name != ""; name = name[:max(0, strings.LastIndexByte(name, '/'))] {
			if ok, _ := path.Match(pattern, name); ok {
				return true
			}
		}
	}
	return false
}
