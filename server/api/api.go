// Package api serves every table of package report as JSON and CSV.
package api

import (
	_ "embed"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/server/auth"
	"stopgate/server/reply"
	"stopgate/server/report"
	"stopgate/server/store"
)

// Prefix is the start of every route.
const Prefix = "/api/v1/"

//go:embed openapi.json
var description []byte

// Handler answers programs that hold a read token, and browsers that are signed in.
type Handler struct {
	DB   *store.Store
	Auth *auth.Service
	Log  *slog.Logger
	Now  func() time.Time
}

// Mount adds the routes.
func (h *Handler) Mount(r chi.Router) {
	r = r.With(h.Auth.RequireReader)
	r.Get(Prefix+"openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(description) // The client has gone, and there is nobody to tell.
	})
	h.mountTables(r, slices.Concat(report.Tables, h.TeamTables()))
	h.mountTables(r.With(auth.RequireAdmin), h.AdminTables())
}

func (h *Handler) mountTables(r chi.Router, tables []report.Table) {
	for _, table := range tables {
		r.Get(Prefix+table.Name, h.serve(table, writeJSON))
		r.Get(Prefix+table.Name+".csv", h.serve(table, writeCSV))
	}
}

func (h *Handler) serve(table report.Table, write func(http.ResponseWriter, report.Table, report.Page[any])) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller := auth.From(r.Context())
		viewer := report.Viewer{ID: caller.ID, Email: caller.Email, SeesEveryone: caller.SeesEveryone()}
		var page report.Page[any]
		view, err := report.Open(r.Context(), h.DB, viewer, r.URL.RawQuery, h.Now())
		if err == nil {
			page, err = table.Read(view, r.Context())
		}
		_, badFilter := errors.AsType[*report.FilterError](err)
		_, refused := errors.AsType[auth.Refusal](err)
		switch {
		case badFilter, refused:
			reply.Problem(w, http.StatusBadRequest, "bad_filter", err.Error())
		case errors.Is(err, report.ErrForbidden):
			reply.Problem(w, http.StatusForbidden, "forbidden", err.Error())
		case errors.Is(err, report.ErrNotFound):
			reply.Problem(w, http.StatusNotFound, "not_found", err.Error())
		case err != nil:
			reply.Unavailable(w, r, h.Log, err)
		default:
			if page.Next != "" {
				next := r.URL.Query()
				next.Set("after", page.Next)
				w.Header().Set("Link", "<"+r.URL.Path+"?"+next.Encode()+`>; rel="next"`)
			}
			write(w, table, page)
		}
	}
}

func writeJSON(w http.ResponseWriter, table report.Table, page report.Page[any]) {
	if table.Single {
		reply.JSON(w, http.StatusOK, page.Rows[0])
	} else {
		reply.JSON(w, http.StatusOK, page)
	}
}
