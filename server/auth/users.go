package auth

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"strings"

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
	// defaultAdmin names the first admin when nobody has been named.
	defaultAdmin = "admin@localhost"
	// maxEmailBytes is the longest address that mail can reach.
	maxEmailBytes = 254
)

// User is a person, or a service with an address of its own.
type User struct {
	ID    int64
	Email string
	Role  Role
}

// EnsureUser returns the user with an address, in any letter case. A new one is a member.
func (s *Service) EnsureUser(ctx context.Context, email string) (User, error) {
	user := User{Email: strings.ToLower(strings.TrimSpace(email))}
	if parsed, err := mail.ParseAddress(user.Email); err != nil || parsed.Address != user.Email || len(user.Email) > maxEmailBytes {
		return User{}, fmt.Errorf("%q is not an e-mail address such as dev@example.com", email)
	}
	err := s.DB.QueryRow(ctx, `
		INSERT INTO users (email) VALUES ($1) ON CONFLICT (email) DO UPDATE SET email = $1
		RETURNING id, role`, user.Email).Scan(&user.ID, &user.Role)
	if err != nil {
		return User{}, fmt.Errorf("add a user: %w", err)
	}
	return user, nil
}

// EnsureAdmin makes the user an admin if the team has none.
func (s *Service) EnsureAdmin(ctx context.Context, user *User) error {
	err := s.DB.QueryRow(ctx, `
		UPDATE users SET role = 'admin' WHERE id = $1 AND NOT EXISTS (SELECT FROM users WHERE role = 'admin')
		RETURNING role`, user.ID).Scan(&user.Role)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("appoint the first admin: %w", err)
	}
	return nil
}

// FirstAdmin returns the earliest admin, and makes one if there is none.
func (s *Service) FirstAdmin(ctx context.Context) (User, error) {
	user := User{Role: Admin}
	err := s.DB.QueryRow(ctx, `SELECT id, email FROM users WHERE role = 'admin' ORDER BY id LIMIT 1`).Scan(&user.ID, &user.Email)
	if errors.Is(err, pgx.ErrNoRows) {
		if user, err = s.EnsureUser(ctx, defaultAdmin); err == nil {
			err = s.EnsureAdmin(ctx, &user)
		}
	}
	if err != nil {
		return User{}, fmt.Errorf("find the first admin: %w", err)
	}
	return user, nil
}
