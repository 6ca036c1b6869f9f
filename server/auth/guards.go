package auth

import (
	"context"
	"errors"
	"net/http"

	"stopgate/server/reply"
)

// RequireReader lets in a read token or, if the request bears no token, a signed-in browser.
func (s *Service) RequireReader(next http.Handler) http.Handler {
	byToken := s.RequireToken(Read)(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			byToken.ServeHTTP(w, r)
			return
		}
		caller, err := s.session(r)
		switch {
		case errors.Is(err, ErrUnknown):
			byToken.ServeHTTP(w, r)
		case err != nil:
			reply.Unavailable(w, r, s.Log, err)
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
		}
	})
}

// RequireAdmin turns away, in JSON, a caller whom an earlier guard let in and who is no admin.
func RequireAdmin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if From(r.Context()).Role != Admin {
			reply.Problem(w, http.StatusForbidden, "forbidden", ErrForbidden.Error())
			return
		}
		next.ServeHTTP(w, r)
	})
}
