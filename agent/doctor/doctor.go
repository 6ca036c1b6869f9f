// Package doctor proves that the gate works on this machine, and says how to mend what does not.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"stopgate/agent/home"
	"stopgate/agent/install"
)

// Outcome is how a check went.
type Outcome string

// The outcomes.
const (
	OK Outcome = "ok"
	// Warning is for what may be meant, or does not keep the gate from working.
	Warning Outcome = "warning"
	Failed  Outcome = "failed"
)

// Check is one thing that was looked at. Any outcome but [OK] comes with a fix.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
	Fix     string  `json:"fix,omitempty"`
}

// Report is every check, in the order made.
type Report struct {
	// Healthy says that no check failed.
	Healthy bool    `json:"healthy"`
	Checks  []Check `json:"checks"`
}

// exam is one run of the checks.
type exam struct {
	home home.Dir
	// project is the top of the project that the gate is tried in.
	project string
	hooks   install.State
	now     time.Time
	checks  []Check
}

// Examine checks the gate as it applies in a folder. It sends no event, and leaves no record.
func Examine(ctx context.Context, dir home.Dir, folder string, now time.Time) Report {
	e := exam{home: dir, project: install.ProjectRoot(folder), hooks: install.Status(folder), now: now}
	e.checkSettings()
	e.checkHooks()
	e.checkConfig()
	for _, installation := range e.hooks.Installations {
		if installation.Runnable {
			e.try(ctx, installation)
		}
	}
	e.checkClient(ctx)
	e.checkTeam(ctx)
	return Report{!slices.ContainsFunc(e.checks, func(c Check) bool { return c.Outcome == Failed }), e.checks}
}

func (e *exam) pass(name, format string, args ...any) { e.add(name, OK, "", format, args...) }

func (e *exam) add(name string, outcome Outcome, fix, format string, args ...any) {
	e.checks = append(e.checks, Check{name, outcome, fmt.Sprintf(format, args...), fix})
}
