package web

import "github.com/go-chi/chi/v5"

// mountTeam adds the pages about people and policy.
func (h *Handler) mountTeam(chi.Router) {}
