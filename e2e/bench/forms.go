package main

import (
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/demo"
	"stopgate/server/auth"
)

// form is something that a person sends and waits on.
type form struct {
	what, path string
	// fields are made anew for each sending.
	fields func() url.Values
}

func always(fields url.Values) func() url.Values { return func() url.Values { return fields } }

// submit returns the page to which a form leads.
func (s *site) submit(f form) string {
	page, err := s.server.Submit(f.path, f.fields())
	s.b.must(err)
	return page
}

// timeForms times the forms that read or change the team's history, and the commonest of the rest, each with the page that follows it.
func (s *site) timeForms() (all []timed) {
	stop := s.b.keepSending(s.team)
	defer stop()
	team, err := s.server.Database().Team(s.b.Context())
	s.b.must(err)
	version := team.Policy
	// Each version differs from the one before it.
	draft := func(step string) url.Values {
		mode := []event.Mode{event.Block, event.Warn}[version%2]
		return url.Values{"step": {step}, "base": {fmt.Sprint(version)}, policy.UnverifiedChange: {string(mode)}}
	}
	invite := form{"invite a person", "/people", always(url.Values{"email": {"synthetic-guest@example.com"}, "role": {string(auth.Member)}})}
	for _, f := range []form{
		{"review a block", s.example("/blocks/{id}") + "/review", always(url.Values{"review": {"right"}})},
		{"preview a policy", "/policy", func() url.Values { return draft("preview") }},
		{"save a policy", "/policy", func() url.Values {
			defer func() { version++ }()
			return draft("save")
		}},
		{"set a price", "/usage/prices", always(url.Values{
			"name": {"synthetic-unused"}, "input": {"1"}, "output": {"1"}, "cache_read": {"1"}, "cache_write_5m": {"1"}, "cache_write_1h": {"1"},
		})},
		{"create a token", "/account/tokens", always(url.Values{"name": {"bench"}, "scope": {string(auth.Read)}})},
		invite,
	} {
		all = append(all, timed{row: s.time("The form to "+f.what, func() { s.submit(f) })})
	}
	link := regexp.MustCompile(auth.InvitationPath + `\?(link=\w+)`).FindStringSubmatch(s.submit(invite))
	if link == nil {
		s.b.Fatal("the invitation has no link")
	}
	return append(all, timed{row: s.time("An invitation's page", func() { s.read(request{path: auth.InvitationPath, query: link[1]}) })})
}

// timeSlowForms times the forms that have no goal: a password's hash is meant to be slow, and the others go through all of a person's rows.
func (s *site) timeSlowForms(scale demo.Scale) {
	const password = "a synthetic password, for timing"
	people := &auth.Service{DB: s.server.Database(), Log: slog.Default()}
	admin := regexp.MustCompile(`Sign in as (\S+)\. `).FindStringSubmatch(s.server.Output())[1]
	s.submit(form{path: "/account/password", fields: always(url.Values{"current": {password}, "password": {password}})})
	signIn := form{path: auth.SignInPath, fields: always(url.Values{"email": {admin}, "password": {password}, "next": {"/account"}})}
	s.time("The form to sign in with a password", func() { s.submit(signIn) }).print()

	// The one who is erased comes only for that, so that a kept database keeps its team.
	scale.Events, scale.People, scale.Seed = scale.Events/scale.People, 1, uint64(time.Now().UnixNano()) //nolint:gosec // It is after 1970.
	leaver := scale.Team()[0]
	leaver.Email = "synthetic-leaver@example.com"
	user, err := people.EnsureUser(s.b.Context(), leaver.Email)
	s.b.must(err)
	s.team.Tokens[leaver.Email], err = people.CreateToken(s.b.Context(), user, auth.Ship)
	s.b.must(err)
	for _, events := range scale.History([]*demo.Person{leaver}, time.Now()) {
		s.b.must(s.team.Send(s.b.Context(), leaver, events))
	}
	for _, action := range []string{"export", "erase"} {
		peak, began := s.server.WatchMemory(), time.Now()
		s.submit(form{path: fmt.Sprint("/people/", user.ID, "/", action), fields: always(url.Values{"confirm": {leaver.Email}})})
		took := time.Since(began)
		s.row(fmt.Sprintf("The form to %s a person with %d events, once", action, scale.Events), took, peak()).print()
	}
}
