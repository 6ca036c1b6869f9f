package web

import (
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"

	"stopgate/server/auth"
)

func (h *Handler) mountSignIn(r chi.Router) {
	r.Get(auth.SignInPath, h.handle(h.offerSignIn))
	r.Post(auth.SignInPath, h.handle(h.signIn))
	r.With(h.Auth.RequireSession).Post("/sign-out", h.handle(h.signOut))
}

// offerSignIn only shows a button, because chat programs and mail scanners open links before people do.
func (h *Handler) offerSignIn(w http.ResponseWriter, r *http.Request) error {
	link := r.URL.Query().Get("link")
	if link == "" {
		render(w, r, http.StatusOK, signInHelp(false))
		return nil
	}
	user, err := h.Auth.PeekLink(r.Context(), link)
	if err != nil {
		return explainSpentLink(w, r, err)
	}
	render(w, r, http.StatusOK, signInButton(user.Email, link))
	return nil
}

func (h *Handler) signIn(w http.ResponseWriter, r *http.Request) error {
	user, err := h.Auth.UseLink(r.Context(), r.PostFormValue("link"))
	if err != nil {
		return explainSpentLink(w, r, err)
	}
	if err := h.Auth.SignIn(w, r, user); err != nil {
		return err
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

// explainSpentLink answers for a link that no longer works, and returns any other error.
func explainSpentLink(w http.ResponseWriter, r *http.Request, err error) error {
	if !errors.Is(err, auth.ErrUnknown) {
		return err
	}
	render(w, r, http.StatusForbidden, signInHelp(true))
	return nil
}

func (h *Handler) signOut(w http.ResponseWriter, r *http.Request) error {
	if err := h.Auth.SignOut(w, r); err != nil {
		return err
	}
	http.Redirect(w, r, auth.SignInPath, http.StatusSeeOther)
	return nil
}
