package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"stopgate/server/reply"
)

const (
	cookieName = "stopgate_session"
	// SessionLifetime is how long a browser stays signed in.
	SessionLifetime = 30 * 24 * time.Hour
)

// SignIn starts a browser session for the user.
func (s *Service) SignIn(w http.ResponseWriter, r *http.Request, user User) error {
	secret := newSecret()
	_, err := s.DB.Exec(r.Context(), `
		WITH swept AS (DELETE FROM browser_sessions WHERE expires_at < now())
		INSERT INTO browser_sessions (hash, user_id, expires_at) VALUES ($1, $2, now() + $3)`, hash(secret), user.ID, SessionLifetime)
	if err != nil {
		return fmt.Errorf("start a session: %w", err)
	}
	return s.setCookie(w, r, secret, int(SessionLifetime.Seconds()))
}

// SignOut ends the request's browser session.
func (s *Service) SignOut(w http.ResponseWriter, r *http.Request) error {
	if _, err := s.DB.Exec(r.Context(), `DELETE FROM browser_sessions WHERE hash = $1`, sessionHash(r)); err != nil {
		return fmt.Errorf("end a session: %w", err)
	}
	return s.setCookie(w, r, "", -1)
}

// RequireSession sends browsers that are not signed in to the sign-in page.
func (s *Service) RequireSession(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.session(r)
		switch {
		case errors.Is(err, ErrUnknown):
			http.Redirect(w, r, SignInPath, http.StatusSeeOther)
		case err != nil:
			reply.Unavailable(w, r, s.Log, err)
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
		}
	})
}

func (s *Service) session(r *http.Request) (caller Caller, err error) {
	err = s.DB.QueryRow(r.Context(), `
		SELECT u.id, u.email, u.role, team.open_figures FROM team, browser_sessions b JOIN users u ON u.id = b.user_id
		WHERE b.hash = $1 AND b.expires_at > now()`, sessionHash(r)).Scan(&caller.ID, &caller.Email, &caller.Role, &caller.OpenFigures)
	return caller, lookupError("look up a session", err)
}

func sessionHash(r *http.Request) []byte {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return nil
	}
	return hash(cookie.Value)
}

func (s *Service) setCookie(w http.ResponseWriter, r *http.Request, value string, seconds int) error {
	team, err := s.DB.Team(r.Context())
	if err != nil {
		return err
	}
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure is set wherever there is HTTPS.
		Name: cookieName, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || strings.HasPrefix(team.URL, "https:") || strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
	return nil
}
