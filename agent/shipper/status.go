package shipper

import (
	"net/url"
	"os"
	"time"

	"stopgate/agent/home"
	"stopgate/agent/policy"
)

// Status is the state of an enrolment's delivery. It holds no secret.
type Status struct {
	Server string `json:"server"`
	// Proxy is the proxy's host.
	Proxy    string    `json:"proxy,omitempty"`
	User     string    `json:"user"`
	Machine  string    `json:"machine"`
	Name     string    `json:"name,omitempty"`
	Joined   time.Time `json:"joined"`
	Backfill bool      `json:"backfill"`
	Limits
	// Remotes is the team's list of its projects.
	Remotes []string `json:"remotes,omitempty"`
	Policy  int      `json:"policy"`

	Backlog   int64     `json:"backlog"`
	Delivered time.Time `json:"delivered,omitzero"`
	Outage    *Outage   `json:"outage,omitempty"`
	Dropped   Drops     `json:"dropped"`
	// Quarantined counts since joining; the file at Quarantine holds the latest.
	Quarantined int64  `json:"quarantined"`
	Quarantine  string `json:"quarantine"`
}

// Covers reports whether events about the project are sent.
func (s *Status) Covers(project string) bool {
	return s.covers(policy.Team{Remotes: s.Remotes}, project)
}

// ReadStatus returns nil if the machine has not joined. It changes nothing and calls no server.
func ReadStatus(dir home.Dir) (*Status, error) {
	m, err := loadMembership(dir)
	if !m.joined() {
		return nil, err
	}
	p := loadProgress(dir, m.link)
	status := &Status{
		Server: m.Server.URL, User: m.User, Machine: m.Enrolment, Name: m.Name, Joined: m.Joined, Backfill: !m.Backfill.IsZero(),
		Limits: m.Limits, Remotes: m.team.Remotes, Policy: m.team.Version,
		Delivered: p.Delivered, Outage: p.Outage, Dropped: p.Dropped,
		Quarantined: p.Quarantined, Quarantine: dir.Path(teamFolder, quarantineFile),
	}
	if proxy, err := url.Parse(m.Server.Proxy); err == nil {
		status.Proxy = proxy.Host
	}
	status.Backlog, err = m.backlog(dir, p.Cursor)
	return status, err
}

// Fault returns the local fault that the detached shipper, or a hook waking it, last met. It is "" if the last step went well.
func Fault(dir home.Dir) string {
	text, err := os.ReadFile(dir.Path(faultFile))
	if err == nil && len(text) == 0 {
		return "it met a fault and could not write it down: the disk may be full"
	}
	return string(text)
}
