// Package rollout keeps the versions of the team's policy, and says what a change would do before it is saved.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/policy"
	"stopgate/server/auth"
	"stopgate/server/store"
)

const (
	// MaxNote fits a line of the history.
	MaxNote = 200
	// Trial is how long a team's first audit lasts.
	Trial = 7 * 24 * time.Hour
)

// ErrStale says that the policy is no longer the one that a change was previewed against.
const ErrStale = auth.Refusal("someone saved the policy meanwhile; this is what your change does to their version")

// Version is one saved policy.
type Version struct {
	Policy policy.Team
	// Previous is the version before it.
	Previous policy.Team
	Note     string
	// Author is an e-mail address, or empty once that person is erased.
	Author    string
	CreatedAt time.Time
}

// History returns up to limit versions, newest first, from before a version, or with 0 from the latest.
func History(ctx context.Context, db *store.Store, before int64, limit int) ([]Version, error) {
	rows, _ := db.Query(ctx, `
		SELECT p.body, coalesce(b.body, '{}'), p.note, coalesce(u.email, ''), p.created_at
		FROM policies p LEFT JOIN policies b ON b.version = p.version - 1 LEFT JOIN users u ON u.id = p.author_id
		WHERE $1::bigint = 0 OR p.version < $1 ORDER BY p.version DESC LIMIT $2`, before, limit)
	versions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Version])
	if err != nil {
		return nil, fmt.Errorf("read the team's policy: %w", err)
	}
	return versions, nil
}

// Current returns the version in force, which is the zero value for a team with no policy.
func Current(ctx context.Context, db *store.Store) (Version, error) {
	latest, err := History(ctx, db, 0, 1)
	if len(latest) == 0 {
		return Version{}, err
	}
	return latest[0], nil
}

// Find returns one version, or [auth.ErrUnknown].
func Find(ctx context.Context, db *store.Store, version int64) (Version, error) {
	found, err := History(ctx, db, version+1, 1)
	if err != nil {
		return Version{}, err
	}
	if len(found) == 0 || int64(found[0].Policy.Version) != version {
		return Version{}, auth.ErrUnknown
	}
	return found[0], nil
}

// Save makes draft the version after base, by the context's caller, and ends the team's first run.
// It fails with [ErrStale] unless base is the version in force.
func Save(ctx context.Context, db *store.Store, base, draft policy.Team, note string) error {
	note, err := auth.Line("the note", note, MaxNote)
	if err != nil {
		return err
	}
	if err := check(draft); err != nil {
		return err
	}
	draft.Version = base.Version + 1
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		// Versions have no gaps, so of two changes to one base, the second meets the first's number.
		err := tx.QueryRow(ctx, `
			INSERT INTO policies (version, body, note, author_id) VALUES ($1, $2, $3, nullif($4, 0))
			ON CONFLICT DO NOTHING RETURNING version`, draft.Version, draft, note, auth.From(ctx).ID).Scan(nil)
		if errors.Is(err, pgx.ErrNoRows) {
			return ErrStale
		}
		if err == nil {
			_, err = tx.Exec(ctx, `UPDATE team SET set_up = true WHERE NOT set_up`)
		}
		if err != nil {
			return fmt.Errorf("save the team's policy: %w", err)
		}
		detail := fmt.Sprintf("version %d: %s", draft.Version, Version{Policy: draft, Previous: base}.Summary())
		return auth.Record(ctx, tx, auth.Entry{Action: "policy.save", Detail: detail})
	})
}

// Summary says in one line what a version changed.
func (v Version) Summary() string {
	const shown = 3
	changes := Changes(AsOf(v.Previous, v.CreatedAt), AsOf(v.Policy, v.CreatedAt))
	if len(changes) == 0 {
		return "no change"
	}
	var words []string
	for _, change := range changes[:min(len(changes), shown)] {
		words = append(words, change.String())
	}
	if len(changes) > shown {
		words = append(words, fmt.Sprintf("and %d more", len(changes)-shown))
	}
	return strings.Join(words, "; ")
}
