package auth

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"stopgate/server/reply"
)

// Failure answers a request that the database could not serve.
type Failure func(http.ResponseWriter, *http.Request, error)

// RequireSession sends browsers that are not signed in to the sign-in page, which brings them back afterwards.
func (s *Service) RequireSession(fail Failure) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler { return s.withSession(next, http.HandlerFunc(toSignIn), fail) }
}

func toSignIn(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("HX-Request") != "" {
		// htmx would follow a redirect, and put the sign-in page inside the old one.
		w.Header().Set("HX-Refresh", "true")
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	to := SignInPath
	if back := r.URL.RequestURI(); r.Method == http.MethodGet && back != "/" {
		to += "?next=" + url.QueryEscape(back)
	}
	http.Redirect(w, r, to, http.StatusSeeOther)
}

// RequireReader lets in a read token or, if the request bears no token, a signed-in browser.
func (s *Service) RequireReader(next http.Handler) http.Handler {
	byToken := s.RequireToken(Read)(next)
	bySession := s.withSession(next, byToken, func(w http.ResponseWriter, r *http.Request, err error) { reply.Unavailable(w, r, s.Log, err) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, bears := bearerToken(r); bears {
			byToken.ServeHTTP(w, r)
		} else {
			bySession.ServeHTTP(w, r)
		}
	})
}

func (s *Service) withSession(next, otherwise http.Handler, fail Failure) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.session(r)
		switch {
		case errors.Is(err, ErrUnknown):
			otherwise.ServeHTTP(w, r)
		case err != nil:
			fail(w, r, err)
		default:
			next.ServeHTTP(w, r.WithContext(with(r.Context(), caller)))
		}
	})
}

// RequireToken lets in only requests that bear a token of the given scope.
func (s *Service) RequireToken(want Scope) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			caller, scope, err := s.bearer(r)
			switch {
			case errors.Is(err, ErrUnknown):
				w.Header().Set("WWW-Authenticate", `Bearer realm="stopgate"`)
				reply.Problem(w, http.StatusUnauthorized, "unauthorized", "the bearer token is missing, unknown or revoked")
			case err != nil:
				reply.Unavailable(w, r, s.Log, err)
			case scope != want:
				reply.Problem(w, http.StatusForbidden, "wrong_scope", fmt.Sprintf("this needs a %s token, not a %s token", want, scope))
			default:
				next.ServeHTTP(w, r.WithContext(with(r.Context(), caller)))
			}
		})
	}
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

// SameOrigin refuses a change that another site's page asks a browser to make.
func (s *Service) SameOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Over plain HTTP a browser sends only Origin, which is compared with a Host that a proxy may have rewritten.
		if team, err := s.DB.Team(r.Context()); err == nil && r.Header.Get("Origin") == team.URL {
			next.ServeHTTP(w, r)
			return
		}
		reply.Problem(w, http.StatusForbidden, "cross_origin", "the request came from another site")
	}))
	return protection.Handler(next)
}
