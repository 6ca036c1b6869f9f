package shipper

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
)

// The team folder holds what belongs to the enrolment in force, and goes with it.
const (
	teamFolder = "team"
	linkFile   = "link.json"
)

// link is what join saves for the shipper. Only join writes it.
type link struct {
	Enrolment string `json:"enrolment"`
	Server    Server `json:"server"`
	User      string `json:"user"`
	UserID    int64  `json:"user_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Ephemeral bool   `json:"ephemeral,omitempty"`
	Limits    Limits `json:"limits"`
	// Start is where the journal ended at Joined, and Unwritten is what it had lost by then.
	Unwritten int64            `json:"unwritten"`
	Start     journal.Position `json:"start"`
	Joined    time.Time        `json:"joined"`
	// Renewed is the time of the last join, which may have kept the enrolment.
	Renewed time.Time `json:"renewed"`
	// Backfill is the time of the last join that asked for history.
	Backfill time.Time `json:"backfill,omitzero"`
}

// Limits are a developer's own choice of projects, as patterns for [policy.MatchAny].
type Limits struct {
	// Only, unless it is empty, lists the projects that may be reported.
	Only []string `json:"only,omitempty"`
	// Exclude wins over Only and over the team's list.
	Exclude []string `json:"exclude,omitempty"`
}

// membership is an enrolment with its link: all that decides what is sent and where.
// The zero value means not joined.
type membership struct {
	link
	team policy.Team
}

func loadMembership(dir home.Dir) (membership, error) {
	enrolment, err := Current(dir)
	if enrolment.ID == "" {
		return membership{}, err
	}
	m := membership{team: enrolment.Team}
	_, err = home.Load(dir.Path(teamFolder, linkFile), &m.link)
	if err == nil && m.Enrolment != enrolment.ID {
		err = errors.New("the last join did not finish")
	}
	if err != nil {
		return membership{}, fmt.Errorf("find the team's server (run stopgate join again): %w", err)
	}
	return m, nil
}

func (m *membership) joined() bool { return m.Enrolment != "" }

// enrolmentAt returns the enrolment that a request made at the given time belongs to.
func (m *membership) enrolmentAt(t time.Time) string {
	// Transcripts keep time to the millisecond.
	if m.Backfill.IsZero() && t.Before(m.Joined.Truncate(time.Millisecond)) {
		return ""
	}
	return m.Enrolment
}

// sends reports whether a journal line may leave the machine. It is asked at
// the time of sending, so that a list also holds back what was recorded before it came.
func (m *membership) sends(line journal.Line) bool {
	history := line.Enrolment == "" && !m.Backfill.IsZero()
	switch {
	case line.Torn, line.Enrolment != m.Enrolment && !history:
		return false
	case line.Project == "" && line.Session == "":
		return true // It is about the machine, as a pause is.
	}
	return m.Limits.covers(m.team, line.Project) && (line.Visited == "" || m.Limits.covers(m.team, line.Visited))
}

func (l Limits) covers(team policy.Team, project string) bool {
	if project == "" && len(l.Exclude) > 0 {
		return false // An unknown project may be an excluded one.
	}
	return team.Covers(project) && !l.excludes(project) && (len(l.Only) == 0 || policy.MatchAny(l.Only, project))
}

// excludes errs towards privacy: "diary" and "me/*" both match "github.com/me/diary".
func (l Limits) excludes(project string) bool {
	for more := true; more; _, project, more = strings.Cut(project, "/") {
		if policy.MatchAny(l.Exclude, project) {
			return true
		}
	}
	return false
}
