package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
)

// A password's length in characters. Length is the only rule that helps, and the most leaves room for any passphrase.
const (
	MinPassword = 12
	maxPassword = 256
	// minDistinct keeps out a key held down.
	minDistinct = 5
)

// ErrWrongPassword does not say whether the account exists.
const ErrWrongPassword = Refusal("that e-mail address and password do not match")

// CheckPassword returns the user with an address and a password.
// It fails with [ErrWrongPassword] or [*TooManyAttempts] if that is the asker's fault.
func (s *Service) CheckPassword(r *http.Request, email, password string) (User, error) {
	ctx, network := r.Context(), s.network(r)
	email, _ = parseEmail(email) // What is no address is nobody's.
	limits := []limit{{"password", network, "", maxPerNetwork}, {"pair", network, email, maxPerPair}, {"account", "", email, maxPerAccount}}
	if err := s.attempt(ctx, limits...); err != nil {
		return User{}, err
	}
	var user User
	var stored string
	err := s.DB.QueryRow(ctx, `SELECT `+userColumns+`, coalesce(u.password, '') FROM users u WHERE email = $1 AND disabled_at IS NULL`, email).
		Scan(user.fields(&stored)...)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return User{}, fmt.Errorf("look up a user: %w", err)
	}
	right, err := passwordMatches(ctx, password, stored)
	if err != nil {
		return User{}, err
	}
	if !right {
		return User{}, ErrWrongPassword
	}
	return user, s.refund(ctx, limits...)
}

// ChangePassword sets the caller's password and ends their other sessions. It asks for the current one, if there is one.
func (s *Service) ChangePassword(r *http.Request, current, password string) error {
	ctx, caller := r.Context(), From(r.Context())
	person, err := s.Person(ctx, caller.ID)
	if err != nil {
		return err
	}
	switch person.SignIn {
	case ByProvider:
		return Refusal("you sign in through the identity provider, so your password is kept there")
	case ByPassword:
		if _, err := s.CheckPassword(r, caller.Email, current); errors.Is(err, ErrWrongPassword) {
			return Refusal("the current password is wrong")
		} else if err != nil {
			return err
		}
	default:
	}
	hashed, err := newPassword(ctx, caller.User, password)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error { return setPassword(ctx, tx, caller.User, hashed, sessionHash(r)) })
}

// newPassword checks a password that a user has chosen, and returns its hash.
func newPassword(ctx context.Context, user User, password string) (string, error) {
	distinct := map[rune]bool{}
	for _, r := range password {
		distinct[r] = true
	}
	switch length := utf8.RuneCountInString(password); {
	case length < MinPassword || length > maxPassword:
		return "", Refuse("a password has %d to %d characters", MinPassword, maxPassword)
	case len(distinct) < minDistinct || strings.EqualFold(strings.TrimSpace(password), user.Email):
		return "", Refusal("that password is too easy to guess")
	}
	return hashPassword(ctx, password, []byte(newSecret()))
}

// setPassword makes a password the user's only way in, apart from the session with the hash keep.
func setPassword(ctx context.Context, tx pgx.Tx, user User, hashed string, keep []byte) error {
	_, err := tx.Exec(ctx, `
		WITH sessions AS (DELETE FROM browser_sessions WHERE user_id = $1 AND hash IS DISTINCT FROM $3),
			links AS (DELETE FROM sign_in_links WHERE user_id = $1),
			attempts AS (DELETE FROM attempts WHERE account = $4)
		UPDATE users SET password = $2, identity = NULL WHERE id = $1`, user.ID, hashed, keep, hash(user.Email))
	if err != nil {
		return fmt.Errorf("set a password: %w", err)
	}
	return Record(with(ctx, Caller{User: user}), tx, Entry{"password.set", user.ID, ""})
}
