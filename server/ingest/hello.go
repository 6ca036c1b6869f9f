package ingest

import (
	"net/http"

	"stopgate/agent/event"
	"stopgate/server/auth"
	"stopgate/server/reply"
)

func (h *Handler) hello(w http.ResponseWriter, r *http.Request) {
	reply.JSON(w, http.StatusOK, event.Hello{Service: event.Service, Version: event.Version, User: auth.From(r.Context()).Email})
}
