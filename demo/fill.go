package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/store"
)

// Lead is the address of the team's admin.
const Lead = "synthetic-lead@example.com"

// Filled is a server that holds a history, and can be sent more.
type Filled struct {
	Sender
	Team []*Person
	Lead auth.User
	// Events counts those that were sent.
	Events int
}

// Join makes a team on the server at a URL, with no history. People, tokens and prices go straight to its database.
func (s Scale) Join(ctx context.Context, people *auth.Service, url string) (f Filled, err error) {
	if s.People < 1 || s.Projects < 1 || s.Days < 1 || s.Events < 1 {
		return f, errors.New("people, projects, days and events must each be at least 1")
	}
	f = Filled{Sender: Sender{url, map[string]string{}}, Team: s.Team()}
	if f.Lead, err = people.EnsureUser(ctx, Lead); err != nil {
		return f, err
	}
	if err := people.EnsureAdmin(ctx, &f.Lead); err != nil {
		return f, err
	}
	for _, p := range f.Team {
		user, err := people.EnsureUser(ctx, p.Email)
		if err != nil {
			return f, err
		}
		if f.Tokens[p.Email], err = people.CreateToken(ctx, user, auth.Ship); err != nil {
			return f, err
		}
	}
	for model, prices := range Prices() {
		if err := people.DB.SetPrice(ctx, model, prices); err != nil {
			return f, err
		}
	}
	if _, err := people.DB.Exec(ctx, `UPDATE team SET set_up = true`); err != nil {
		return f, fmt.Errorf("skip the first-run page: %w", err)
	}
	return f, nil
}

// Fill is [Scale.Join], and then sends the team's history and reviews some of it.
func (s Scale) Fill(ctx context.Context, people *auth.Service, url string, now time.Time) (Filled, error) {
	f, err := s.Join(ctx, people, url)
	if err != nil {
		return f, err
	}
	uploads, sending := errgroup.WithContext(ctx)
	uploads.SetLimit(ParallelUploads)
	for p, events := range s.History(f.Team, now) {
		if sending.Err() != nil {
			break
		}
		uploads.Go(func() error { return f.Send(sending, p, events) })
		f.Events += len(events)
	}
	if err := uploads.Wait(); err != nil {
		return f, err
	}
	return f, review(ctx, people.DB, f.Lead, now)
}

// review has the lead judge every third of the latest blocks.
func review(ctx context.Context, db *store.Store, lead auth.User, now time.Time) error {
	view, err := report.Open(ctx, db, report.Viewer{ID: lead.ID, Email: lead.Email, SeesEveryone: true}, "limit=600", now)
	if err != nil {
		return err
	}
	blocks, err := view.Blocks(ctx)
	for n := 0; err == nil && 3*n < len(blocks.Rows); n++ {
		opinion := report.Right
		switch {
		case n%29 == 5:
			opinion = report.Wrong
		case n%11 == 3:
			opinion = report.Accepted
		}
		err = view.SetReview(ctx, blocks.Rows[3*n].ID, opinion)
	}
	return err
}
