package web

import (
	"net/http"

	"stopgate/agent/policy"
	"stopgate/server/auth"
	"stopgate/server/rollout"
)

// setupPath is the first-run page.
const setupPath = "/setup"

func (h *Handler) showSetup(w http.ResponseWriter, r *http.Request, f feedback) error {
	p, err := h.profile(r.Context(), auth.From(r.Context()).ID)
	if err != nil {
		return err
	}
	if p.team.SetUp {
		http.Redirect(w, r, "/policy", http.StatusSeeOther)
		return nil
	}
	render(w, r, f.status, setupPage(f, p.Person, p.team.URL, r.PostForm))
	return nil
}

func (h *Handler) finishSetup(w http.ResponseWriter, r *http.Request) error {
	return conclude(w, r, h.saveSetup(r), h.showSetup, "/people?done=set-up")
}

// saveSetup saves the policy last, because that closes the page. It can only be the first version.
func (h *Handler) saveSetup(r *http.Request) error {
	first, err := rollout.Edit(policy.Team{}, r.PostForm, h.Now())
	if err != nil {
		return err
	}
	if password := r.PostFormValue("password"); password != "" {
		if err := h.Auth.ChangePassword(r, "", password); err != nil {
			return err
		}
	}
	if email := r.PostFormValue("email"); email != "" {
		if err := h.Auth.Rename(r.Context(), auth.From(r.Context()).User, email); err != nil {
			return err
		}
	}
	return rollout.Save(r.Context(), h.DB, policy.Team{}, first, "First run")
}
