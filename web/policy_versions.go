package web

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/policy"
	"stopgate/server/rollout"
)

func versionPath(version int) string { return fmt.Sprint("/policy/versions/", version) }

func (h *Handler) listVersions(w http.ResponseWriter, r *http.Request) error {
	team, err := h.DB.Team(r.Context())
	if err != nil {
		return err
	}
	versions, err := rollout.History(r.Context(), h.DB, idOf(r.URL.Query().Get("before")), teamPageSize)
	if err == nil {
		render(w, r, http.StatusOK, versionsPage(versions, team))
	}
	return err
}

// withVersion calls use with the policy in force, the version that the path names, and the draft that would restore it.
func (h *Handler) withVersion(w http.ResponseWriter, r *http.Request, use func(policyState, rollout.Version, policy.Team) error) error {
	old, err := rollout.Find(r.Context(), h.DB, idOf(chi.URLParam(r, "version")))
	if err != nil {
		return showMissing(w, r, err, "There is no such version")
	}
	s, err := h.policyState(r.Context())
	if err != nil {
		return err
	}
	return use(s, old, rollout.AsOf(old.Policy, h.Now()))
}

func (h *Handler) showVersion(w http.ResponseWriter, r *http.Request, f feedback) error {
	return h.withVersion(w, r, func(s policyState, old rollout.Version, draft policy.Team) error {
		effect, err := h.policyEffect(r.Context(), s, draft, url.Values{"version": {fmt.Sprint(old.Policy.Version)}})
		if err == nil {
			render(w, r, f.status, versionPage(f, old, effect, s.zone))
		}
		return err
	})
}

// restoreVersion saves an old policy as a new version, so that the history stays whole and agents notice.
func (h *Handler) restoreVersion(w http.ResponseWriter, r *http.Request) error {
	return h.withVersion(w, r, func(s policyState, old rollout.Version, draft policy.Team) error {
		err := h.savePolicy(r, s.Policy, draft, fmt.Sprint("Rolled back to version ", old.Policy.Version))
		return conclude(w, r, err, h.showVersion, policyPath("", "done", "policy"))
	})
}
