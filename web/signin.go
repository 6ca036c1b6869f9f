package web

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/server/auth"
)

// localAddress matches a path on this server. A browser reads "//host", "/\host" and "/<tab>/host" as another
// site. It leaves room for the provider's cookie, which holds the path.
var localAddress = regexp.MustCompile(`^/[a-z?][!-\[\]-~]{0,999}$`)

func (h *Handler) mountSignIn(r chi.Router) {
	r.Get(auth.SignInPath, h.handle(h.offerSignIn))
	r.Post(auth.SignInPath, h.handle(h.signIn))
	r.Get(auth.ProviderPath, h.handle(h.startProviderSignIn))
	r.Get(auth.CallbackPath, h.handle(h.finishProviderSignIn))
	r.Get(auth.InvitationPath, h.handle(reading(h.showInvitation)))
	r.Post(auth.InvitationPath, h.handle(h.acceptInvitation))
	r.With(h.Auth.RequireSession(h.fail)).Post("/sign-out", h.handle(h.signOut))
}

// localPath returns the address if it is one of ours, and else "".
func localPath(address string) string {
	// http.Redirect resolves "..", which could bring a later part to the front.
	if path, _, _ := strings.Cut(address, "?"); strings.Contains(path, "..") {
		return ""
	}
	return localAddress.FindString(address)
}

func (h *Handler) showSignIn(w http.ResponseWriter, r *http.Request, f feedback) error {
	render(w, r, f.status, signInPage(f, r.PostFormValue("email"), localPath(r.FormValue("next")), h.Auth.OIDC != nil))
	return nil
}

// offerSignIn only shows a button for a link, because chat programs and mail scanners open links before people do.
func (h *Handler) offerSignIn(w http.ResponseWriter, r *http.Request) error {
	secret := r.URL.Query().Get("link")
	if secret == "" {
		return h.showSignIn(w, r, feedback{status: http.StatusOK})
	}
	user, err := h.Auth.PeekLink(r.Context(), auth.SignInLink, secret)
	if err != nil {
		return h.refuseSignIn(w, r, err)
	}
	render(w, r, http.StatusOK, signInButton(user.Email, secret))
	return nil
}

func (h *Handler) signIn(w http.ResponseWriter, r *http.Request) (err error) {
	var user auth.User
	if secret := r.PostFormValue("link"); secret != "" {
		user, err = h.Auth.UseLink(r.Context(), secret)
	} else {
		user, err = h.Auth.CheckPassword(r, r.PostFormValue("email"), r.PostFormValue("password"))
	}
	if err != nil {
		return h.refuseSignIn(w, r, err)
	}
	return h.admit(w, r, user, auth.SessionLifetime, r.PostFormValue("next"))
}

func (h *Handler) refuseSignIn(w http.ResponseWriter, r *http.Request, err error) error {
	if errors.Is(err, auth.ErrUnknown) {
		return h.showSignIn(w, r, feedback{status: http.StatusGone, tone: danger, text: "That link has been used, or has expired. Ask an admin for a new one."})
	}
	return showRefusal(w, r, err, h.showSignIn)
}

// admit signs a user in, and sends them where they were going. A new team's admin goes to the first-run page.
func (h *Handler) admit(w http.ResponseWriter, r *http.Request, user auth.User, lifetime time.Duration, next string) error {
	team, err := h.DB.Team(r.Context())
	if err != nil {
		return err
	}
	switch next = localPath(next); {
	case next != "":
	case user.Role == auth.Admin && !team.SetUp:
		next = setupPath
	default:
		next = "/"
	}
	return conclude(w, r, h.Auth.SignIn(w, r, user, lifetime), h.showSignIn, next)
}

// startProviderSignIn is a link and no form, since the content security policy keeps a form from leading to another site.
func (h *Handler) startProviderSignIn(w http.ResponseWriter, r *http.Request) error {
	to, err := h.Auth.StartProviderSignIn(w, r, localPath(r.FormValue("next")))
	return conclude(w, r, err, h.showSignIn, to)
}

func (h *Handler) finishProviderSignIn(w http.ResponseWriter, r *http.Request) error {
	user, next, err := h.Auth.FinishProviderSignIn(w, r)
	if err != nil {
		return h.refuseSignIn(w, r, err)
	}
	return h.admit(w, r, user, auth.ProviderSessionLifetime, next)
}

func (h *Handler) showInvitation(w http.ResponseWriter, r *http.Request, f feedback) error {
	user, err := h.Auth.PeekLink(r.Context(), auth.PasswordLink, r.FormValue("link"))
	if err != nil {
		return h.refuseSignIn(w, r, err)
	}
	render(w, r, f.status, invitationPage(f, user.Email, r.FormValue("link")))
	return nil
}

func (h *Handler) acceptInvitation(w http.ResponseWriter, r *http.Request) error {
	user, err := h.Auth.UsePasswordLink(r.Context(), r.PostFormValue("link"), r.PostFormValue("password"))
	if errors.Is(err, auth.ErrUnknown) {
		return h.refuseSignIn(w, r, err)
	}
	if err != nil {
		return showRefusal(w, r, err, h.showInvitation)
	}
	return h.admit(w, r, user, auth.SessionLifetime, "")
}

func (h *Handler) signOut(w http.ResponseWriter, r *http.Request) error {
	return conclude(w, r, h.Auth.SignOut(w, r), h.showSignIn, auth.SignInPath)
}
