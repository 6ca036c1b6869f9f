package app

import (
	"context"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/reply"
)

// readyTimeout answers a probe before it gives up.
const readyTimeout = 2 * time.Second

// mountHealth adds /healthz, which says that the process runs, and /readyz, which says that its database answers too.
func mountHealth(r chi.Router, c Config) {
	ok := func(w http.ResponseWriter, _ *http.Request) {
		reply.JSON(w, http.StatusOK, map[string]string{"service": event.Service, "status": "ok"})
	}
	r.Get("/healthz", ok)
	r.Get("/readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		if err := c.DB.Ping(ctx); err != nil {
			reply.Unavailable(w, r, c.Log, err)
			return
		}
		ok(w, r)
	})
}
