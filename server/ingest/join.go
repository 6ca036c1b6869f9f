package ingest

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/auth"
	"stopgate/server/reply"
)

// maxJoinBytes is far above a name or a secret.
const maxJoinBytes = 4 << 10

// mountJoin adds the routes by which a machine gets its token, and which therefore take none.
func (h *Handler) mountJoin(r chi.Router) {
	r.Post(event.JoinPath, joinStep(h, func(r *http.Request, ask event.JoinRequest) (any, error) {
		return h.Auth.StartJoin(r, ask.Name)
	}))
	r.Post(event.JoinTokenPath, joinStep(h, func(r *http.Request, ask event.JoinClaim) (any, error) {
		return h.Auth.ClaimJoin(r.Context(), ask.Secret)
	}))
}

func joinStep[Ask any](h *Handler, step func(*http.Request, Ask) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var ask Ask
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxJoinBytes)).Decode(&ask); err != nil {
			reply.Problem(w, http.StatusBadRequest, "bad_join", "the body is not a small JSON object: "+err.Error())
			return
		}
		answer, err := step(r, ask)
		if refusal, ok := errors.AsType[auth.Refusal](err); ok {
			reply.Problem(w, http.StatusBadRequest, "bad_join", refusal.Error())
		} else if limited, ok := errors.AsType[*auth.TooManyAttempts](err); ok {
			w.Header().Set("Retry-After", limited.RetryAfter())
			reply.Problem(w, http.StatusTooManyRequests, "too_many_attempts", limited.Error())
		} else if err != nil {
			reply.Unavailable(w, r, h.Log, err)
		} else {
			reply.JSON(w, http.StatusOK, answer)
		}
	}
}
