package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/server/reply"
)

// Scope is what a token is good for.
type Scope string

// The scopes.
const (
	Ship Scope = "ship" // sends events
	Read Scope = "read" // reads the API and the metrics
)

// Token describes an API token, without its secret.
type Token struct {
	ID        int64      `json:"id"`
	User      string     `json:"user"`
	Scope     Scope      `json:"scope"`
	CreatedAt time.Time  `json:"created_at"`
	UsedAt    *time.Time `json:"used_at"`
	RevokedAt *time.Time `json:"revoked_at"`
}

// CreateToken returns a new token's secret, which cannot be shown again. Its prefix lets secret scanners find it.
func (s *Service) CreateToken(ctx context.Context, user User, scope Scope) (string, error) {
	secret := "sg_" + string(scope) + "_" + newSecret()
	if _, err := s.DB.Exec(ctx, `INSERT INTO tokens (hash, user_id, scope) VALUES ($1, $2, $3)`, hash(secret), user.ID, scope); err != nil {
		return "", fmt.Errorf("create a token: %w", err)
	}
	return secret, nil
}

// Tokens lists every token, oldest first.
func (s *Service) Tokens(ctx context.Context) ([]Token, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT t.id, u.email, t.scope, t.created_at, t.used_at, t.revoked_at
		FROM tokens t JOIN users u ON u.id = t.user_id ORDER BY t.id`)
	tokens, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Token])
	if err != nil {
		return nil, fmt.Errorf("list tokens: %w", err)
	}
	return tokens, nil
}

// RevokeToken makes a token useless from the next request on.
func (s *Service) RevokeToken(ctx context.Context, id int64) error {
	done, err := s.DB.Exec(ctx, `UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1::bigint`, id)
	if err != nil {
		return fmt.Errorf("revoke a token: %w", err)
	}
	if done.RowsAffected() == 0 {
		return fmt.Errorf("there is no token %d", id)
	}
	return nil
}

// RequireToken lets in only requests that bear a token of the given scope.
func (s *Service) RequireToken(want Scope) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			caller, scope, err := s.bearer(r)
			switch {
			case errors.Is(err, ErrUnknown):
				w.Header().Set("WWW-Authenticate", `Bearer realm="stopgate"`)
				reply.Problem(w, http.StatusUnauthorized, "unauthorized", "the bearer token is missing, unknown or revoked")
			case err != nil:
				reply.Unavailable(w, r, s.Log, err)
			case scope != want:
				reply.Problem(w, http.StatusForbidden, "wrong_scope", fmt.Sprintf("this needs a %s token, not a %s token", want, scope))
			default:
				next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
			}
		})
	}
}

func (s *Service) bearer(r *http.Request) (caller Caller, scope Scope, err error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return Caller{}, "", ErrUnknown
	}
	// used_at moves at most once a minute, so that most requests write nothing.
	err = s.DB.QueryRow(r.Context(), `
		WITH used AS (
			UPDATE tokens SET used_at = now()
			WHERE hash = $1 AND revoked_at IS NULL AND (used_at IS NULL OR used_at < now() - interval '1 minute'))
		SELECT t.id, t.scope, u.id, u.email, u.role, team.open_figures FROM team, tokens t JOIN users u ON u.id = t.user_id
		WHERE t.hash = $1 AND t.revoked_at IS NULL`, hash(strings.TrimSpace(secret)),
	).Scan(&caller.Token, &scope, &caller.ID, &caller.Email, &caller.Role, &caller.OpenFigures)
	return caller, scope, lookupError("look up a token", err)
}

// lookupError turns a missing row into [ErrUnknown].
func lookupError(action string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, pgx.ErrNoRows):
		return ErrUnknown
	default:
		return fmt.Errorf("%s: %w", action, err)
	}
}
