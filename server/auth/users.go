package auth

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Role is what a user may do.
type Role string

// The roles.
const (
	Admin  Role = "admin"
	Member Role = "member"
)

const (
	// DefaultAdmin names the first admin when nobody has been named.
	DefaultAdmin = "admin@localhost"
	// maxEmailBytes is the longest address that mail can reach.
	maxEmailBytes = 254
)

// serviceName has no "@", so a service can never take a person's place.
var serviceName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)

// User is a person or a service.
type User struct {
	ID int64 `json:"id"`
	// Email is in lower case. For a service it is a plain name.
	Email string `json:"email"`
	Role  Role   `json:"role"`
	// Service marks a CI system or the like, which holds tokens and never signs in. Its machines are ephemeral.
	Service bool `json:"service"`
}

// userColumns selects, from users called u, what [User.fields] scans.
const userColumns = "u.id, u.email, u.role, u.service"

func (u *User) fields(more ...any) []any {
	return append([]any{&u.ID, &u.Email, &u.Role, &u.Service}, more...)
}

// Method is how a person signs in.
type Method string

// The methods.
const (
	ByPassword Method = "password"
	ByProvider Method = "provider"
	ByInvite   Method = "invited" // has a link at which to choose a password
	ByNothing  Method = "none"
)

// Person is a user as an admin sees them.
type Person struct {
	User
	SignIn     Method     `json:"sign_in"`
	Disabled   bool       `json:"disabled"`
	Tokens     int64      `json:"tokens"` // not revoked
	CreatedAt  time.Time  `json:"created_at"`
	SignedInAt *time.Time `json:"signed_in_at"`
}

const selectPeople = `SELECT ` + userColumns + `,
	CASE WHEN identity IS NOT NULL THEN 'provider' WHEN password IS NOT NULL THEN 'password'
		WHEN u.id IN (SELECT user_id FROM sign_in_links WHERE purpose = 'password' AND expires_at > now()) THEN 'invited' ELSE 'none' END,
	disabled_at IS NOT NULL, coalesce(t.live, 0), u.created_at, signed_in_at
	FROM users u LEFT JOIN (SELECT user_id, count(*) AS live FROM tokens WHERE revoked_at IS NULL GROUP BY 1) t ON t.user_id = u.id `

// People lists every user by address.
func (s *Service) People(ctx context.Context) ([]Person, error) {
	rows, _ := s.DB.Query(ctx, selectPeople+`ORDER BY email`)
	people, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Person])
	return people, lookupError("list people", err)
}

// Person returns the user with an id, or [ErrUnknown].
func (s *Service) Person(ctx context.Context, id int64) (Person, error) {
	rows, _ := s.DB.Query(ctx, selectPeople+`WHERE u.id = $1::bigint`, id)
	person, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Person])
	return person, lookupError("look up a user", err)
}

// FindUser returns the user with an address or a service's name.
func (s *Service) FindUser(ctx context.Context, name string) (user User, err error) {
	err = s.DB.QueryRow(ctx, `SELECT `+userColumns+` FROM users u WHERE email = $1`, strings.ToLower(strings.TrimSpace(name))).Scan(user.fields()...)
	return user, refuseUnknown(lookupError("look up a user", err), "there is no user %q", name)
}

func parseEmail(text string) (string, error) {
	email := strings.TrimSpace(text)
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || len(email) > maxEmailBytes || !plain(email) {
		return "", Refuse("%q is not an e-mail address such as dev@example.com", text)
	}
	// strings.ToLower alone would turn the Kelvin sign into a "k", and so one person's address into another's.
	if lower := strings.ToLower(email); len(lower) == len(email) {
		return lower, nil
	}
	return email, nil
}

// EnsureUser returns the user with an address, in any letter case. A new one is a member.
func (s *Service) EnsureUser(ctx context.Context, email string) (User, error) {
	email, err := parseEmail(email)
	if err != nil {
		return User{}, err
	}
	return ensure(ctx, s.DB, email, false)
}

// EnsureService returns the service with a name, in any letter case, and makes it if need be.
func (s *Service) EnsureService(ctx context.Context, name string) (User, error) {
	lower := strings.ToLower(strings.TrimSpace(name))
	if !serviceName.MatchString(lower) {
		return User{}, Refuse("%q is not a name such as github-actions: up to 64 letters, digits, dots, dashes and underscores", name)
	}
	return ensure(ctx, s.DB, lower, true)
}

func ensure(ctx context.Context, db querier, name string, service bool) (user User, err error) {
	err = db.QueryRow(ctx, `
		INSERT INTO users AS u (email, service) VALUES ($1, $2) ON CONFLICT (email) DO UPDATE SET email = $1
		RETURNING `+userColumns, name, service).Scan(user.fields()...)
	return user, lookupError("add a user", err)
}

// EnsureAdmin makes the user an admin if the team has none.
func (s *Service) EnsureAdmin(ctx context.Context, user *User) error {
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			UPDATE users SET role = 'admin' WHERE id = $1 AND NOT EXISTS (SELECT FROM users WHERE role = 'admin')
			RETURNING role`, user.ID).Scan(&user.Role)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("appoint the first admin: %w", err)
		}
		return Record(ctx, tx, Entry{"person.role", user.ID, "to admin, as the first"})
	})
}

// FirstAdmin returns the earliest admin, and makes one if there is none.
func (s *Service) FirstAdmin(ctx context.Context) (user User, err error) {
	err = s.DB.QueryRow(ctx, `SELECT `+userColumns+` FROM users u WHERE role = 'admin' AND disabled_at IS NULL ORDER BY id LIMIT 1`).Scan(user.fields()...)
	if errors.Is(err, pgx.ErrNoRows) {
		if user, err = s.EnsureUser(ctx, DefaultAdmin); err == nil {
			err = s.EnsureAdmin(ctx, &user)
		}
	}
	if err != nil {
		return User{}, fmt.Errorf("find the first admin: %w", err)
	}
	return user, nil
}
