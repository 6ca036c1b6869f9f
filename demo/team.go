// Package demo makes up a team's history and sends it to a server as agents would.
//
// Every name in it says "synthetic", and every rate is invented: it shows how the pages look and
// how fast they are, and nothing about any real model or rule.
package demo

import (
	"fmt"
	"math/rand/v2"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/price"
)

// Scale is the size of a history.
type Scale struct {
	People, Projects int
	// Days end with today.
	Days int
	// Events is met to within a session for each person, less the part of today that is still to come.
	Events int
	// Seed decides everything else. Histories with different seeds share no id.
	Seed uint64
}

// model is an invented model and its habits.
type model struct {
	name string
	// share is how often it is chosen, and the next two how often its first claim fails in each way.
	share, unproven, contradicted float64
	// input is its price for a million tokens, or 0 for a model left unpriced.
	input float64
}

var models = []model{
	{"synthetic-medium", 0.56, 0.15, 0.035, 3},
	{"synthetic-large", 0.30, 0.08, 0.015, 5},
	{"synthetic-small", 0.13, 0.26, 0.07, 1},
	{"synthetic-preview", 0.01, 0.11, 0.03, 0},
}

// Prices returns invented prices for all but one of the invented models.
func Prices() map[string]price.Model {
	prices := map[string]price.Model{}
	for _, m := range models {
		if p := m.input; p > 0 {
			prices[m.name] = price.Model{Rates: price.Rates{Input: p, Output: 5 * p, CacheRead: p / 10, CacheWrite5m: 1.25 * p, CacheWrite1h: 2 * p}}
		}
	}
	return prices
}

// ProjectName returns the name of a project, counting from 0.
func ProjectName(n int) string {
	names := []string{"checkout", "mobile", "billing", "search", "platform", "docs", "pipeline", "design"}
	name := "example.com/synthetic/" + names[n%len(names)]
	if n >= len(names) {
		name += fmt.Sprint("-", n/len(names)+1)
	}
	return name
}

// One person in troubleEvery has each kind of trouble with their machine.
const (
	troubleEvery = 12
	silent       = 7 // their sessions start and never report a stop
	behind       = 4 // an old agent, with a backlog and lost events
	meddling     = 9 // pauses and tampering
)

// Person is one developer and their machine. It is not safe for concurrent use.
type Person struct {
	Email   string
	Machine event.Machine

	random   *rand.Rand
	trouble  int
	projects []string
	// daily is their events on an average day, and owed how many they are short of it.
	daily, owed float64
}

// Team returns the people of a history.
func (s Scale) Team() []*Person {
	team := make([]*Person, s.People)
	for n := range team {
		p := &Person{
			Email:   fmt.Sprintf("synthetic-%02d@example.com", n+1),
			random:  rand.New(rand.NewPCG(s.Seed, uint64(n))), //nolint:gosec // The history must repeat.
			trouble: n % troubleEvery,
			daily:   float64(s.Events) / float64(s.People*s.Days),
		}
		p.Machine = event.Machine{
			ID: event.HashID(fmt.Sprint("synthetic machine ", s.Seed, n)), Name: fmt.Sprintf("synthetic-laptop-%02d", n+1),
			OS: []string{"darwin", "linux"}[n%2], Arch: []string{"arm64", "amd64"}[n%2], Agent: "0.2.0",
		}
		if p.trouble == behind {
			p.Machine.Agent, p.Machine.Backlog, p.Machine.Dropped = "0.1.0", 1840, 12
		}
		// Every project has someone, and the first ones are the busiest.
		for project := n % s.Projects; project < s.Projects; project += s.People {
			p.projects = append(p.projects, ProjectName(project))
		}
		for range 2 {
			p.projects = append(p.projects, ProjectName(int(float64(s.Projects)*p.random.Float64()*p.random.Float64())))
		}
		team[n] = p
	}
	return team
}

// Day returns what the person did on the day that starts at midnight, up to now.
// Progress runs from 0 to 1 through the history, over which use grows and claims improve.
func (p *Person) Day(midnight, now time.Time, progress float64) []event.Event {
	// Five working days and two quiet ones average 1.
	weight := 1.28
	if day := midnight.Weekday(); day == time.Saturday || day == time.Sunday {
		weight = 0.3
	}
	var events []event.Event
	for p.owed += p.daily * weight * (0.7 + 0.6*progress); p.owed > 0; {
		start := midnight.Add(6*time.Hour + time.Duration(p.random.Int64N(int64(12*time.Hour))))
		session := p.session(start, progress)
		p.owed -= float64(len(session))
		for _, e := range session {
			if !e.Time.After(now) {
				events = append(events, e)
			}
		}
	}
	return events
}

// Live returns one more session, which ends now.
func (p *Person) Live(now time.Time) []event.Event {
	events := p.session(now, 1)
	length := events[len(events)-1].Time.Sub(now)
	for i := range events {
		events[i].Time = events[i].Time.Add(-length)
	}
	return events
}
