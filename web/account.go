package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"stopgate/server/auth"
	"stopgate/server/store"
)

const shownOnce = "Copy the token now. It cannot be shown again."

// profile is one user, as their own page and an admin's show them.
type profile struct {
	auth.Person
	tokens []auth.Token
	team   store.Team
}

func (h *Handler) profile(ctx context.Context, id int64) (p profile, err error) {
	if p.Person, err = h.Auth.Person(ctx, id); err != nil {
		return p, err
	}
	if p.tokens, err = h.Auth.Tokens(ctx, id); err != nil {
		return p, err
	}
	p.team, err = h.DB.Team(ctx)
	return p, err
}

func liveTokens(tokens []auth.Token) []auth.Token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t auth.Token) bool { return t.RevokedAt != nil })
}

func (h *Handler) showAccount(w http.ResponseWriter, r *http.Request, f feedback) error {
	p, err := h.profile(r.Context(), auth.From(r.Context()).ID)
	if err == nil {
		render(w, r, f.status, accountPage(f, p))
	}
	return err
}

func (h *Handler) changePassword(w http.ResponseWriter, r *http.Request) error {
	err := h.Auth.ChangePassword(r, r.PostFormValue("current"), r.PostFormValue("password"))
	return conclude(w, r, err, h.showAccount, "/account?done=password")
}

func (h *Handler) createOwnToken(w http.ResponseWriter, r *http.Request) error {
	return h.createToken(w, r, auth.From(r.Context()).ID, h.showAccount)
}

func (h *Handler) createToken(w http.ResponseWriter, r *http.Request, owner int64, show showing) error {
	token, err := h.Auth.CreateNamedToken(r.Context(), owner, auth.Scope(r.PostFormValue("scope")), r.PostFormValue("name"))
	return reveal(w, r, err, show, shownOnce, token)
}

func (h *Handler) revokeOwnToken(w http.ResponseWriter, r *http.Request) error {
	err := h.Auth.RevokeToken(r.Context(), auth.From(r.Context()).ID, idOf(r.PostFormValue("token")))
	return conclude(w, r, err, h.showAccount, "/account?done=revoked")
}

func (h *Handler) exportOwnData(w http.ResponseWriter, r *http.Request) error {
	return h.sendExport(w, r, auth.From(r.Context()).User)
}

func (h *Handler) sendExport(w http.ResponseWriter, r *http.Request, user auth.User) error {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="stopgate-person-%d.json"`, user.ID))
	if err := h.Auth.Export(r.Context(), user, w); err != nil {
		h.Log.Error("export failed", "error", err)
		panic(http.ErrAbortHandler) // Part of the file may have gone, and only a broken connection tells the browser so.
	}
	return nil
}
