// Package app puts the server's routes together and serves them.
package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/server/api"
	"stopgate/server/auth"
	"stopgate/server/download"
	"stopgate/server/ingest"
	"stopgate/server/metrics"
	"stopgate/server/reply"
	"stopgate/server/store"
	"stopgate/web"
)

const (
	// headerTimeout and bodyTimeout free the connection of a client that has stalled.
	headerTimeout = 10 * time.Second
	bodyTimeout   = 2 * time.Minute
	// answerTimeout covers reading the body, waiting to write, and sending the answer.
	answerTimeout = 5 * time.Minute
	// drainTimeout fits within the 30 seconds that Kubernetes allows, with time left to stop Postgres.
	drainTimeout = 20 * time.Second
	// maxHeaderBytes leaves room for the cookies of other programs on the same host.
	maxHeaderBytes = 64 << 10
)

// Config is what the routes depend on.
type Config struct {
	DB  *store.Store
	Log *slog.Logger
	Now func() time.Time

	// MetricsToken, if set, opens /metrics as a read token does.
	MetricsToken string

	// Agents are the programs that the server hands out, or nil.
	Agents fs.FS

	Auth   auth.Options
	Ingest ingest.Options
}

// New returns the router. Each package guards the routes that it mounts.
func New(c Config) chi.Router {
	people := &auth.Service{DB: c.DB, Log: c.Log, Options: c.Auth}
	r := chi.NewRouter()
	process := metrics.NewProcess(c.DB.Pool)
	r.Use(observe(c.Log, process), secureHeaders, people.SameOrigin)
	r.NotFound(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, api.Prefix) {
			web.NotFound(w, r)
			return
		}
		reply.Problem(w, http.StatusNotFound, "not_found", "there is nothing at this address")
	})
	r.MethodNotAllowed(func(w http.ResponseWriter, _ *http.Request) {
		reply.Problem(w, http.StatusMethodNotAllowed, "bad_method", "this address does not take this method")
	})
	mountHealth(r, c)
	(&ingest.Handler{DB: c.DB, Auth: people, Log: c.Log, Now: c.Now, Options: c.Ingest}).Mount(r)
	(&api.Handler{DB: c.DB, Auth: people, Log: c.Log, Now: c.Now}).Mount(r)
	(&metrics.Handler{DB: c.DB, Auth: people, Log: c.Log, Now: c.Now, Process: process, Token: c.MetricsToken, Refusals: ingest.Reasons()}).Mount(r)
	(&download.Handler{DB: c.DB, Auth: people, Log: c.Log, Agents: c.Agents}).Mount(r)
	(&web.Handler{DB: c.DB, Auth: people, Log: c.Log, Now: c.Now, Agents: c.Agents != nil}).Mount(r)
	process.Expect(r)
	return r
}

// Serve answers requests until ctx ends, and then lets those under way finish.
func Serve(ctx context.Context, c Config, listeners ...net.Listener) error {
	server := &http.Server{
		Handler: New(c), ErrorLog: slog.NewLogLogger(c.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, WriteTimeout: answerTimeout,
	}
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- server.Serve(listener) }()
	}
	select {
	case err := <-failed:
		return errors.Join(fmt.Errorf("serve: %w", err), server.Close())
	case <-ctx.Done():
	}
	c.Log.Info("shutting down")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		return errors.Join(fmt.Errorf("wait for requests to finish: %w", err), server.Close())
	}
	return nil
}
