// Package auth knows who is asking: users, their API tokens, their browser
// sessions and their sign-in links. Only hashes of secrets are stored.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"log/slog"

	"stopgate/server/store"
)

// ErrUnknown says that a secret was never issued, has expired, or was used up or revoked.
var ErrUnknown = errors.New("unknown, expired or revoked")

// ErrForbidden says that only an admin may do what the caller asked.
var ErrForbidden = errors.New("only an admin can do this")

// Service issues and checks credentials.
type Service struct {
	Options
	DB  *store.Store
	Log *slog.Logger
}

// Caller is the user behind a request.
type Caller struct {
	User
	// Token is the id of the API token, or 0 in a browser.
	Token int64
	// OpenFigures says that the team lets members see each other's figures.
	OpenFigures bool
}

// SeesEveryone reports whether the caller may see other people's figures.
func (c Caller) SeesEveryone() bool { return c.Role == Admin || c.OpenFigures }

type callerKey struct{}

// From returns the caller that [Service.RequireToken] or [Service.RequireSession] let in.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// newSecret returns at least 128 random bits, which is why a fast hash is enough.
func newSecret() string { return rand.Text() }

func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
