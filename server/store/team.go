package store

import (
	"context"
	"fmt"
	"time"
	_ "time/tzdata" // Small images have no zone files.

	"github.com/jackc/pgx/v5"
)

// Team holds the settings that all servers on a database share.
type Team struct {
	// Zone is where the days of the daily rollups begin and end.
	Zone *time.Location
	// URL is where people reach the server, with no slash at the end.
	URL string
	// OpenFigures lets members see each other's figures.
	OpenFigures bool
	// SetUp says that an admin has been through the first-run page.
	SetUp bool
	// Policy is the version of the team's policy, 0 for none.
	Policy int
}

// Team returns the team's settings.
func (s *Store) Team(ctx context.Context) (Team, error) {
	var team Team
	var zone string
	err := s.QueryRow(ctx, `SELECT zone, url, open_figures, set_up, (SELECT coalesce(max(version), 0) FROM policies) FROM team`).
		Scan(&zone, &team.URL, &team.OpenFigures, &team.SetUp, &team.Policy)
	if err == nil {
		team.Zone, err = LoadZone(zone)
	}
	if err != nil {
		return Team{}, fmt.Errorf("read the team's settings: %w", err)
	}
	return team, nil
}

// LoadZone returns the zone with an IANA name.
func LoadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil, fmt.Errorf("%q is not a time zone such as UTC or Europe/Berlin", name)
	}
	return zone, nil
}

// SetURL records where people reach the server.
func (s *Store) SetURL(ctx context.Context, url string) error {
	if _, err := s.Exec(ctx, `UPDATE team SET url = $1`, url); err != nil {
		return fmt.Errorf("record the server's URL: %w", err)
	}
	return nil
}

// SetZone changes the team's zone, and cuts the coarser rollups anew from the quarter-hour ones.
func (s *Store) SetZone(ctx context.Context, zone *time.Location) error {
	err := s.Write(ctx, func(tx pgx.Tx) error {
		// date_trunc fails now, and not at the next batch, on a zone that this Postgres lacks.
		changed, err := tx.Exec(ctx, `UPDATE team SET zone = $1 WHERE zone <> $1 RETURNING date_trunc('day', now(), zone)`, zone.String())
		if err != nil || changed.RowsAffected() == 0 {
			return err
		}
		for _, family := range families {
			for _, g := range coarseGrains {
				if _, err := tx.Exec(ctx, family.rebuild(g)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("set the team's time zone: %w", err)
	}
	return nil
}
