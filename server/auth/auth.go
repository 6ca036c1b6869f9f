// Package auth knows who is asking: users and their roles, passwords, identity
// providers, API tokens, browser sessions and links. Only hashes of secrets are
// stored, and nothing is kept in the process.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"stopgate/server/store"
)

// ErrUnknown says that a secret was never issued, has expired, or was used up or revoked.
var ErrUnknown = errors.New("unknown, expired or revoked")

// ErrForbidden says that only an admin may do what the caller asked.
var ErrForbidden = errors.New("only an admin can do this")

// Refusal is an error that the asker can put right. Its text is fit to show them.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refuse formats a [Refusal].
func Refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Service issues and checks credentials.
type Service struct {
	Options
	DB  *store.Store
	Log *slog.Logger
}

// Caller is the user behind a request. The zero value is the command line, or a browser that has not signed in.
type Caller struct {
	User
	// Token is the id of the API token, or 0 in a browser.
	Token int64
	// OpenFigures says that the team lets members see each other's figures.
	OpenFigures bool
	// Policy is the version of the team's policy, which comes with a token so that a batch needs no other query.
	Policy int
}

// SeesEveryone reports whether the caller may see other people's figures.
func (c Caller) SeesEveryone() bool { return c.Role == Admin || c.OpenFigures }

type callerKey struct{}

// From returns the caller that a guard let in.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

func with(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// newSecret returns at least 128 random bits, which is why a fast hash is enough.
func newSecret() string { return rand.Text() }

func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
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

// Line returns text without the space around it, if it is one line of at most limit characters.
func Line(what, text string, limit int) (string, error) {
	text = strings.TrimSpace(text)
	if !plain(text) || utf8.RuneCountInString(text) > limit {
		return "", Refuse("%s must be one line of at most %d characters", what, limit)
	}
	return text, nil
}

// plain reports whether Postgres can store the text, and a page or a terminal shows it as it is.
func plain(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
}

// refuseUnknown words [ErrUnknown] for a person, and passes any other error on.
func refuseUnknown(err error, format string, args ...any) error {
	if errors.Is(err, ErrUnknown) {
		return Refuse(format, args...)
	}
	return err
}
