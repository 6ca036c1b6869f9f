package auth

import (
	"context"
	"fmt"
	"time"
)

const (
	// SignInPath is the sign-in page. With a "link" parameter, it offers to use that link.
	SignInPath = "/sign-in"
	// LinkLifetime lets a link wait in a terminal or a chat for a working day.
	LinkLifetime = 24 * time.Hour
)

// CreateLink returns a URL that signs the user in once.
func (s *Service) CreateLink(ctx context.Context, user User) (string, error) {
	team, err := s.DB.Team(ctx)
	if err != nil {
		return "", err
	}
	secret := newSecret()
	_, err = s.DB.Exec(ctx, `
		WITH swept AS (DELETE FROM sign_in_links WHERE expires_at < now())
		INSERT INTO sign_in_links (hash, user_id, expires_at) VALUES ($1, $2, now() + $3)`, hash(secret), user.ID, LinkLifetime)
	if err != nil {
		return "", fmt.Errorf("create a sign-in link: %w", err)
	}
	return team.URL + SignInPath + "?link=" + secret, nil
}

// PeekLink returns the user whom a link would sign in, and leaves it usable.
func (s *Service) PeekLink(ctx context.Context, secret string) (user User, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT u.id, u.email, u.role FROM sign_in_links l JOIN users u ON u.id = l.user_id
		WHERE l.hash = $1 AND l.expires_at > now()`, hash(secret)).Scan(&user.ID, &user.Email, &user.Role)
	return user, lookupError("look up a sign-in link", err)
}

// UseLink uses a link up and returns its user. Of concurrent calls, one succeeds.
func (s *Service) UseLink(ctx context.Context, secret string) (user User, err error) {
	err = s.DB.QueryRow(ctx, `
		DELETE FROM sign_in_links l USING users u WHERE u.id = l.user_id AND l.hash = $1 AND l.expires_at > now()
		RETURNING u.id, u.email, u.role`, hash(secret)).Scan(&user.ID, &user.Email, &user.Role)
	return user, lookupError("use a sign-in link", err)
}
