package auth

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Scope is what a token is good for.
type Scope string

// The scopes.
const (
	Ship Scope = "ship" // sends events
	Read Scope = "read" // reads the API and the metrics
)

// Check refuses a scope that is none of these.
func (s Scope) Check() error {
	if s != Ship && s != Read {
		return Refuse("the scope is %q, and must be ship or read", s)
	}
	return nil
}

const (
	// MaxTokenName fits a table's column.
	MaxTokenName = 64
	// maxLiveTokens is far above one person's machines and scripts. The command line is not held to it.
	maxLiveTokens = 200
)

// Token describes an API token, without its secret.
type Token struct {
	ID        int64      `json:"id"`
	User      string     `json:"user"`
	Name      string     `json:"name"`
	Scope     Scope      `json:"scope"`
	CreatedAt time.Time  `json:"created_at"`
	UsedAt    *time.Time `json:"used_at"`
	RevokedAt *time.Time `json:"revoked_at"`
}

// CreateToken returns the secret of a new token with no name.
func (s *Service) CreateToken(ctx context.Context, user User, scope Scope) (string, error) {
	return s.CreateNamedToken(ctx, user.ID, scope, "")
}

// CreateNamedToken returns a new token's secret, which cannot be shown again. Its prefix lets secret scanners find it.
func (s *Service) CreateNamedToken(ctx context.Context, owner int64, scope Scope, name string) (secret string, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		secret, err = createToken(ctx, tx, owner, scope, name)
		return err
	})
	return secret, err
}

func createToken(ctx context.Context, tx pgx.Tx, owner int64, scope Scope, name string) (string, error) {
	if err := scope.Check(); err != nil {
		return "", err
	}
	name, err := Line("a token's name", name, MaxTokenName)
	if err != nil {
		return "", err
	}
	secret := "sg_" + string(scope) + "_" + newSecret()
	var id, live int64
	err = tx.QueryRow(ctx, `
		INSERT INTO tokens (hash, user_id, scope, name) SELECT $1, id, $3, $4 FROM users WHERE id = $2 AND disabled_at IS NULL
		RETURNING id, (SELECT count(*) FROM tokens WHERE user_id = $2 AND revoked_at IS NULL)`, hash(secret), owner, scope, name).Scan(&id, &live)
	if err = lookupError("create a token", err); err != nil {
		return "", refuseUnknown(err, "a disabled user cannot have a new token")
	}
	if live >= maxLiveTokens && From(ctx).ID != 0 {
		return "", Refuse("a user holds at most %d tokens; revoke some first", maxLiveTokens)
	}
	return secret, Record(ctx, tx, Entry{"token.create", owner, fmt.Sprintf("%s token %d", scope, id)})
}

// Tokens lists one user's tokens, or with an owner of 0 everyone's, oldest first.
func (s *Service) Tokens(ctx context.Context, owner int64) ([]Token, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT t.id, u.email, t.name, t.scope, t.created_at, t.used_at, t.revoked_at
		FROM tokens t JOIN users u ON u.id = t.user_id WHERE $1::bigint IN (0, u.id) ORDER BY t.id`, owner)
	tokens, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Token])
	if err != nil {
		return nil, fmt.Errorf("list tokens: %w", err)
	}
	return tokens, nil
}

// RevokeToken makes a token useless from the next request on. Unless owner is 0, it must be that user's.
func (s *Service) RevokeToken(ctx context.Context, owner, id int64) error {
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		var scope Scope
		err := tx.QueryRow(ctx, `
			UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1::bigint AND $2::bigint IN (0, user_id)
			RETURNING user_id, scope`, id, owner).Scan(&owner, &scope)
		if err = lookupError("revoke a token", err); err != nil {
			return refuseUnknown(err, "there is no token %d", id)
		}
		return Record(ctx, tx, Entry{"token.revoke", owner, fmt.Sprintf("%s token %d", scope, id)})
	})
}

// bearerToken passes over other schemes, such as the Basic of a proxy in front of the server.
func bearerToken(r *http.Request) (secret string, ok bool) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(secret), strings.EqualFold(scheme, "Bearer")
}

func (s *Service) bearer(r *http.Request) (caller Caller, scope Scope, err error) {
	secret, ok := bearerToken(r)
	if !ok {
		return Caller{}, "", ErrUnknown
	}
	// used_at moves at most once a minute, so that most requests write nothing.
	err = s.DB.QueryRow(r.Context(), `
		WITH used AS (
			UPDATE tokens SET used_at = now()
			WHERE hash = $1 AND revoked_at IS NULL AND (used_at IS NULL OR used_at < now() - interval '1 minute'))
		SELECT `+userColumns+`, t.id, t.scope, team.open_figures, (SELECT coalesce(max(version), 0) FROM policies)
		FROM team, tokens t JOIN users u ON u.id = t.user_id
		WHERE t.hash = $1 AND t.revoked_at IS NULL AND u.disabled_at IS NULL`, hash(secret),
	).Scan(caller.fields(&caller.Token, &scope, &caller.OpenFigures, &caller.Policy)...)
	return caller, scope, lookupError("look up a token", err)
}
