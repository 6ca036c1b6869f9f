package auth

import (
	"net/http"
	"strings"
	"time"
)

// hostPrefix makes a browser refuse the cookie from any other host, and over plain HTTP.
const hostPrefix = "__Host-"

// newCookie returns a cookie for every page, which is secure wherever there is HTTPS. A lifetime below zero deletes it.
func (s *Service) newCookie(r *http.Request, name, value string, lifetime time.Duration) (*http.Cookie, error) {
	team, err := s.DB.Team(r.Context())
	if err != nil {
		return nil, err
	}
	secure := r.TLS != nil || strings.HasPrefix(team.URL, "https:") || strings.HasPrefix(r.Header.Get("Origin"), "https:")
	if secure {
		name = hostPrefix + name
	}
	return &http.Cookie{ //nolint:gosec // Secure is set wherever there is HTTPS.
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: secure,
	}, nil
}
