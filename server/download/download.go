// Package download hands out the agent and the scripts that install it.
//
// The scripts and the programs are open, like the dashboard's assets, since a
// new machine has no token yet. The programs are the same for every team, and
// a script adds only the server's public address and their checksums.
package download

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"sync"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/auth"
	"stopgate/server/reply"
	"stopgate/server/store"
)

// Handler serves one release of the agent.
type Handler struct {
	DB   *store.Store
	Auth *auth.Service
	Log  *slog.Logger
	// Agents holds a gzipped program under each [event.AgentFile]. It is nil in a server that was built without them.
	Agents fs.FS

	checksums func() (map[string]string, error)
}

// Mount adds the routes.
func (h *Handler) Mount(r chi.Router) {
	h.checksums = sync.OnceValues(func() (map[string]string, error) { return checksums(h.Agents) })
	r.Get(shellPath, h.script(shellScript, quoteShell))
	r.Get(powerShellPath, h.script(powerShellScript, quotePowerShell))
	r.Get(event.AgentPath+"{file}", h.agent)
	r.With(h.Auth.RequireToken(auth.Ship)).Get(event.ReleasePath, h.release)
}

func (h *Handler) release(w http.ResponseWriter, r *http.Request) {
	sums, err := h.checksums()
	if err != nil {
		reply.Unavailable(w, r, h.Log, err)
		return
	}
	reply.JSON(w, http.StatusOK, event.Release{Service: event.Service, Version: event.Version, Checksums: sums})
}

func (h *Handler) agent(w http.ResponseWriter, r *http.Request) {
	name := chi.URLParam(r, "file")
	switch sums, err := h.checksums(); {
	case err != nil:
		reply.Unavailable(w, r, h.Log, err)
	case sums[name] == "":
		reply.Problem(w, http.StatusNotFound, "not_found", "this server has no such agent")
	default:
		w.Header().Set("Content-Type", "application/gzip")
		http.ServeFileFS(w, r, h.Agents, name)
	}
}

// checksums are of the unpacked programs, so that a machine can compare one with the file that it runs.
func checksums(agents fs.FS) (map[string]string, error) {
	sums := map[string]string{}
	if agents == nil {
		return sums, nil
	}
	names, err := fs.Glob(agents, event.AgentFile("*", "*"))
	if err != nil {
		return nil, fmt.Errorf("list the agents: %w", err)
	}
	for _, name := range names {
		if sums[name], err = checksum(agents, name); err != nil {
			return nil, fmt.Errorf("read the agent %s: %w", name, err)
		}
	}
	return sums, nil
}

func checksum(agents fs.FS, name string) (string, error) {
	file, err := agents.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	program, err := gzip.NewReader(file)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, program) //nolint:gosec // The file is part of this program.
	return hex.EncodeToString(sum.Sum(nil)), err
}
