// Package reply writes the answers of the JSON API.
package reply

import (
	"encoding/json"
	"log/slog"
	"net/http"

	"stopgate/agent/event"
)

// JSON answers with a value.
func JSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // The client has gone, and there is nobody to tell.
}

// Problem answers with an [event.Problem].
func Problem(w http.ResponseWriter, status int, code, message string) {
	JSON(w, status, event.Problem{Service: event.Service, Code: code, Message: message})
}

// Unavailable logs a fault of the server or its database, and asks the client to try again. The cause stays in the log.
func Unavailable(w http.ResponseWriter, r *http.Request, log *slog.Logger, err error) {
	if r.Context().Err() == nil {
		log.Error("request failed", "method", r.Method, "path", r.URL.Path, "error", err)
	}
	Problem(w, http.StatusServiceUnavailable, "unavailable", "the server could not use its database; try again shortly")
}
