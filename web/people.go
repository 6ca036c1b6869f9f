package web

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"stopgate/server/auth"
)

func (h *Handler) showPeople(w http.ResponseWriter, r *http.Request, f feedback) error {
	team, err := h.DB.Team(r.Context())
	if err != nil {
		return err
	}
	users, err := h.Auth.People(r.Context())
	if err != nil {
		return err
	}
	list := peopleList{team: team}
	if f.tone == danger {
		list.typed = r.PostForm
	}
	for _, user := range users {
		if user.Service {
			list.services = append(list.services, user)
		} else {
			list.people = append(list.people, user)
		}
	}
	render(w, r, f.status, peoplePage(f, list))
	return nil
}

func passwordLinkText(user auth.User) string {
	return fmt.Sprintf("Send this link to %s yourself. It sets their password, works once, and lasts %.0f days.", user.Email, auth.InvitationLifetime.Hours()/24)
}

func (h *Handler) invite(w http.ResponseWriter, r *http.Request) error {
	user, address, err := h.Auth.Invite(r.Context(), r.PostFormValue("email"), auth.Role(r.PostFormValue("role")))
	return reveal(w, r, err, h.showPeople, passwordLinkText(user), address)
}

func (h *Handler) addService(w http.ResponseWriter, r *http.Request) error {
	service, err := h.Auth.EnsureService(r.Context(), r.PostFormValue("service"))
	if err != nil {
		return showRefusal(w, r, err, h.showPeople)
	}
	return h.createToken(w, r, service.ID, h.showPeople)
}

func (h *Handler) setOpenFigures(w http.ResponseWriter, r *http.Request) error {
	return conclude(w, r, h.Auth.SetOpenFigures(r.Context(), r.PostFormValue("open") != ""), h.showPeople, "/people?done=saved")
}

// withPerson calls use with the user whom the path names.
func (h *Handler) withPerson(w http.ResponseWriter, r *http.Request, use func(profile) error) error {
	p, err := h.profile(r.Context(), idOf(chi.URLParam(r, "id")))
	if err != nil {
		return showMissing(w, r, err, "There is no such person")
	}
	return use(p)
}

func personPath(id int64) string { return fmt.Sprint("/people/", id) }

func (h *Handler) showPerson(w http.ResponseWriter, r *http.Request, f feedback) error {
	return h.withPerson(w, r, func(p profile) error {
		render(w, r, f.status, personPage(f, p))
		return nil
	})
}

func (h *Handler) changePerson(w http.ResponseWriter, r *http.Request) error {
	return h.withPerson(w, r, func(p profile) (err error) {
		ctx, next := r.Context(), personPath(p.ID)+"?done=saved"
		switch action := r.PostFormValue("action"); {
		case action == "link":
			address, err := h.Auth.CreatePasswordLink(ctx, p.ID)
			return reveal(w, r, err, h.showPerson, passwordLinkText(p.User), address)
		case action == "token" && p.Service:
			return h.createToken(w, r, p.ID, h.showPerson)
		case action == "revoke":
			err, next = h.Auth.RevokeToken(ctx, p.ID, idOf(r.PostFormValue("token"))), personPath(p.ID)+"?done=revoked"
		case action == "rename":
			err = h.Auth.Rename(ctx, p.User, r.PostFormValue("email"))
		case action == "role":
			role := auth.Role(r.PostFormValue("role"))
			if err = h.Auth.SetRole(ctx, p.User, role); p.ID == auth.From(ctx).ID && role != auth.Admin {
				next = "/account?done=saved"
			}
		case action == "disable":
			err = h.Auth.Disable(ctx, p.User)
		case action == "enable":
			err = h.Auth.Enable(ctx, p.User)
		default:
			err = auth.Refusal("that cannot be done to this user")
		}
		return conclude(w, r, err, h.showPerson, next)
	})
}

func (h *Handler) exportPerson(w http.ResponseWriter, r *http.Request) error {
	return h.withPerson(w, r, func(p profile) error { return h.sendExport(w, r, p.User) })
}

func (h *Handler) erasePerson(w http.ResponseWriter, r *http.Request) error {
	return h.withPerson(w, r, func(p profile) error {
		if !strings.EqualFold(strings.TrimSpace(r.PostFormValue("confirm")), p.Email) {
			return showRefusal(w, r, auth.Refuse("nothing was erased: type %s to confirm", p.Email), h.showPerson)
		}
		return conclude(w, r, h.Auth.Erase(r.Context(), p.User), h.showPerson, "/people?done=erased")
	})
}

func (h *Handler) showAdminLog(w http.ResponseWriter, r *http.Request) error {
	team, err := h.DB.Team(r.Context())
	if err != nil {
		return err
	}
	entries, err := h.Auth.AdminLog(r.Context(), idOf(r.URL.Query().Get("before")), teamPageSize)
	if err == nil {
		render(w, r, http.StatusOK, adminLogPage(entries, team.Zone))
	}
	return err
}
