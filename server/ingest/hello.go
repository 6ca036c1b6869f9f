package ingest

import (
	"encoding/json"
	"net/http"

	"stopgate/agent/event"
	"stopgate/server/auth"
	"stopgate/server/reply"
	"stopgate/server/rollout"
)

func (h *Handler) hello(w http.ResponseWriter, r *http.Request) {
	caller := auth.From(r.Context())
	hello := event.Hello{Service: event.Service, Version: event.Version, User: caller.Email, UserID: caller.ID}
	current, err := rollout.Current(r.Context(), h.DB)
	if current.Policy.Version > 0 {
		hello.Policy, err = json.Marshal(current.Policy)
	}
	if err != nil {
		// An answer with no policy would lift the team's list of remotes.
		reply.Unavailable(w, r, h.Log, err)
		return
	}
	reply.JSON(w, http.StatusOK, hello)
}
