package auth

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// SignInPath is the sign-in page. With a "link" parameter, it offers to use that link.
	SignInPath = "/sign-in"
	// InvitationPath is where the holder of a "link" chooses a password.
	InvitationPath = "/invitation"
	// LinkLifetime lets a link wait in a terminal or a chat for a working day.
	LinkLifetime = 24 * time.Hour
	// InvitationLifetime lets an invitation wait for someone who is away for a week.
	InvitationLifetime = 7 * 24 * time.Hour
)

// LinkKind is what a link does. Each works once.
type LinkKind struct {
	purpose, path string
	lifetime      time.Duration
}

// The kinds of link.
var (
	SignInLink   = LinkKind{"sign-in", SignInPath, LinkLifetime}
	PasswordLink = LinkKind{"password", InvitationPath, InvitationLifetime}
)

// CreateLink returns a URL that signs the user in once.
func (s *Service) CreateLink(ctx context.Context, user User) (link string, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		link, err = createLink(ctx, tx, user.ID, SignInLink)
		return err
	})
	return link, err
}

// CreatePasswordLink returns a URL at which the user chooses a new password. It replaces any earlier one.
func (s *Service) CreatePasswordLink(ctx context.Context, id int64) (link string, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		link, err = createLink(ctx, tx, id, PasswordLink)
		return err
	})
	return link, err
}

func createLink(ctx context.Context, tx pgx.Tx, id int64, kind LinkKind) (string, error) {
	secret := newSecret()
	var url string
	err := tx.QueryRow(ctx, `
		WITH swept AS (DELETE FROM sign_in_links WHERE expires_at < now() OR user_id = $2::bigint AND purpose = $3 AND purpose = 'password')
		INSERT INTO sign_in_links (hash, user_id, purpose, expires_at)
		SELECT $1, id, $3, now() + $4 FROM users WHERE id = $2::bigint AND NOT service AND disabled_at IS NULL
		RETURNING (SELECT url FROM team)`, hash(secret), id, kind.purpose, kind.lifetime).Scan(&url)
	if err = lookupError("create a link", err); err != nil {
		return "", refuseUnknown(err, "a service or a disabled person cannot sign in")
	}
	return url + kind.path + "?link=" + secret, Record(ctx, tx, Entry{"link.create", id, kind.purpose})
}

// PeekLink returns the user whom a link is for, and leaves it usable.
func (s *Service) PeekLink(ctx context.Context, kind LinkKind, secret string) (user User, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT `+userColumns+` FROM sign_in_links l JOIN users u ON u.id = l.user_id
		WHERE l.hash = $1 AND l.purpose = $2 AND l.expires_at > now()`, hash(secret), kind.purpose).Scan(user.fields()...)
	return user, lookupError("look up a link", err)
}

// UseLink uses a sign-in link up and returns its user. Of concurrent calls, one succeeds.
func (s *Service) UseLink(ctx context.Context, secret string) (User, error) {
	return useLink(ctx, s.DB, SignInLink, secret)
}

// UsePasswordLink sets the password of the link's user. A password that is refused leaves the link usable.
func (s *Service) UsePasswordLink(ctx context.Context, secret, password string) (User, error) {
	user, err := s.PeekLink(ctx, PasswordLink, secret)
	if err != nil {
		return User{}, err
	}
	hashed, err := newPassword(ctx, user, password)
	if err != nil {
		return User{}, err
	}
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if _, err := useLink(ctx, tx, PasswordLink, secret); err != nil {
			return err
		}
		return setPassword(ctx, tx, user, hashed, nil)
	})
	if err != nil {
		return User{}, fmt.Errorf("use a password link: %w", err)
	}
	return user, nil
}

// querier is a pool or a transaction.
type querier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

func useLink(ctx context.Context, db querier, kind LinkKind, secret string) (user User, err error) {
	err = db.QueryRow(ctx, `
		DELETE FROM sign_in_links l USING users u WHERE u.id = l.user_id AND l.hash = $1 AND l.purpose = $2 AND l.expires_at > now()
		RETURNING `+userColumns, hash(secret), kind.purpose).Scan(user.fields()...)
	return user, lookupError("use a link", err)
}
