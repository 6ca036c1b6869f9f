package web

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/auth"
)

// teamPageSize is the length of a page of the admin log, or of the policy's history.
const teamPageSize = 50

// mountTeam adds the pages about people and policy, for browsers that have signed in.
func (h *Handler) mountTeam(r chi.Router) {
	r.Get(event.JoinPage, h.handle(h.offerJoin))
	r.Post(event.JoinPage, h.handle(h.answerJoin))
	r.Get("/account", h.handle(reading(h.showAccount)))
	r.Post("/account/password", h.handle(h.changePassword))
	r.Post("/account/tokens", h.handle(h.createOwnToken))
	r.Post("/account/tokens/revoke", h.handle(h.revokeOwnToken))
	r.Post("/account/export", h.handle(h.exportOwnData))
	r.Get("/policy", h.handle(h.openPolicy))
	r.Get("/policy/versions", h.handle(h.listVersions))
	r.Get("/policy/versions/{version}", h.handle(reading(h.showVersion)))

	r = r.With(adminsOnly)
	r.Post("/policy", h.handle(h.changePolicy))
	r.Post("/policy/versions/{version}", h.handle(h.restoreVersion))
	r.Get(setupPath, h.handle(reading(h.showSetup)))
	r.Post(setupPath, h.handle(h.finishSetup))
	r.Get("/admin-log", h.handle(h.showAdminLog))
	r.Get("/people", h.handle(reading(h.showPeople)))
	r.Post("/people", h.handle(h.invite))
	r.Post("/people/services", h.handle(h.addService))
	r.Post("/people/figures", h.handle(h.setOpenFigures))
	r.Get("/people/{id}", h.handle(reading(h.showPerson)))
	r.Post("/people/{id}", h.handle(h.changePerson))
	r.Post("/people/{id}/export", h.handle(h.exportPerson))
	r.Post("/people/{id}/erase", h.handle(h.erasePerson))
}

func adminsOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if auth.From(r.Context()).Role != auth.Admin {
			render(w, r, http.StatusForbidden, errorPage("For admins only", "Ask one of your team's admins to do this, or to make you one."))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// feedback is what a page says about the form that was just sent.
type feedback struct {
	status int
	tone   tone
	text   string
	// secret is a link or a token, shown this once.
	secret string
}

// showing renders a page with some feedback.
type showing func(http.ResponseWriter, *http.Request, feedback) error

// doneTexts are what a redirect after a form can have a page say. They are fixed, so that a link cannot put words in its mouth.
var doneTexts = map[string]string{
	"saved":    "Saved.",
	"password": "Your password is set, and your other browsers are signed out.",
	"revoked":  "The token is revoked.",
	"erased":   "The person is erased. Their figures remain in the totals, under no name.",
	"policy":   "Saved. Each machine takes the new policy the next time it ships.",
	"set-up":   "The team is set up. Next, invite people: the Machines page shows each of them how to connect.",
}

func doneFeedback(r *http.Request) feedback {
	return feedback{status: http.StatusOK, tone: good, text: doneTexts[r.URL.Query().Get("done")]}
}

// reading serves a page that no form was sent to.
func reading(show showing) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error { return show(w, r, doneFeedback(r)) }
}

// showRefusal shows a page with an error that the reader can put right, and returns any other.
func showRefusal(w http.ResponseWriter, r *http.Request, err error, show showing) error {
	if limited, ok := errors.AsType[*auth.TooManyAttempts](err); ok {
		w.Header().Set("Retry-After", limited.RetryAfter())
		return show(w, r, feedback{status: http.StatusTooManyRequests, tone: danger, text: asSentence(limited.Error())})
	}
	if refusal, ok := errors.AsType[auth.Refusal](err); ok {
		return show(w, r, feedback{status: http.StatusUnprocessableEntity, tone: danger, text: asSentence(refusal.Error())})
	}
	return err
}

// conclude ends a form: at another address if it worked, and else as [showRefusal] does.
func conclude(w http.ResponseWriter, r *http.Request, err error, show showing, to string) error {
	if err != nil {
		return showRefusal(w, r, err, show)
	}
	http.Redirect(w, r, to, http.StatusSeeOther) //nolint:gosec // Callers pass a path of ours, or one that localPath has checked.
	return nil
}

// reveal ends a form that made a secret. A redirect would have to store it.
func reveal(w http.ResponseWriter, r *http.Request, err error, show showing, text, secret string) error {
	if err != nil {
		return showRefusal(w, r, err, show)
	}
	return show(w, r, feedback{http.StatusOK, good, text, secret})
}

// asSentence leaves the case of a name that opens the text.
func asSentence(text string) string {
	if word, _, _ := strings.Cut(text, " "); strings.ContainsAny(word, "@-") {
		return text + "."
	}
	return asLabel(text) + "."
}

func asLabel(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// showMissing answers for something that does not exist, and returns any other error.
func showMissing(w http.ResponseWriter, r *http.Request, err error, title string) error {
	if !errors.Is(err, auth.ErrUnknown) {
		return err
	}
	render(w, r, http.StatusNotFound, errorPage(title, "Check the address."))
	return nil
}

// idOf reads a positive number, and returns 0, which nothing has, for anything else.
func idOf(text string) int64 {
	id, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		return 0
	}
	return int64(id)
}

// stamp writes a moment in the team's zone.
func stamp(t *time.Time, zone *time.Location) string {
	if t == nil {
		return "Never"
	}
	name, _ := t.In(zone).Zone()
	if strings.ContainsAny(name, "+-") { // A zone with no abbreviation has a bare offset, which would read as a range.
		name = "UTC" + name
	}
	return t.In(zone).Format("Jan 2, 2006, 15:04 ") + name
}
