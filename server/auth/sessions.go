package auth

import (
	"fmt"
	"net/http"
	"time"
)

const (
	sessionCookie = "stopgate_session"
	// SessionLifetime is how long a browser stays signed in.
	SessionLifetime = 30 * 24 * time.Hour
	// ProviderSessionLifetime is how long someone whom the identity provider has dropped can still read the pages.
	ProviderSessionLifetime = 24 * time.Hour
)

// SignIn starts a browser session for the user, in place of any that the browser had.
func (s *Service) SignIn(w http.ResponseWriter, r *http.Request, user User, lifetime time.Duration) error {
	cookie, err := s.newCookie(r, sessionCookie, newSecret(), lifetime)
	if err != nil {
		return err
	}
	_, err = s.DB.Exec(r.Context(), `
		WITH swept AS (DELETE FROM browser_sessions WHERE expires_at < now() OR hash = $4),
			seen AS (UPDATE users SET signed_in_at = now() WHERE id = $2)
		INSERT INTO browser_sessions (hash, user_id, expires_at) VALUES ($1, $2, now() + $3)`, cookieHash(cookie), user.ID, lifetime, sessionHash(r))
	if err != nil {
		return fmt.Errorf("start a session: %w", err)
	}
	http.SetCookie(w, cookie)
	return nil
}

// SignOut ends the request's browser session.
func (s *Service) SignOut(w http.ResponseWriter, r *http.Request) error {
	if _, err := s.DB.Exec(r.Context(), `DELETE FROM browser_sessions WHERE hash = $1`, sessionHash(r)); err != nil {
		return fmt.Errorf("end a session: %w", err)
	}
	cookie, err := s.newCookie(r, sessionCookie, "", -time.Second)
	if err == nil {
		http.SetCookie(w, cookie)
	}
	return err
}

func (s *Service) session(r *http.Request) (caller Caller, err error) {
	err = s.DB.QueryRow(r.Context(), `
		SELECT `+userColumns+`, team.open_figures FROM team, browser_sessions b JOIN users u ON u.id = b.user_id
		WHERE b.hash = $1 AND b.expires_at > now() AND u.disabled_at IS NULL`, sessionHash(r)).Scan(caller.fields(&caller.OpenFigures)...)
	return caller, lookupError("look up a session", err)
}

func sessionHash(r *http.Request) []byte {
	for _, name := range []string{hostPrefix + sessionCookie, sessionCookie} {
		if cookie, err := r.Cookie(name); err == nil {
			return cookieHash(cookie)
		}
	}
	return nil
}

// cookieHash covers the name, so that a secure session is worthless in a cookie that another host could plant.
func cookieHash(cookie *http.Cookie) []byte { return hash(cookie.Name + "=" + cookie.Value) }
