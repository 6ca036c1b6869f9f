package web

import "net/http"

func showCodeForm(w http.ResponseWriter, r *http.Request, f feedback) error {
	render(w, r, f.status, joinCodePage(f, r.FormValue("code")))
	return nil
}

// offerJoin changes nothing, so a link alone never connects a machine.
func (h *Handler) offerJoin(w http.ResponseWriter, r *http.Request) error {
	code := r.URL.Query().Get("code")
	if code == "" {
		return showCodeForm(w, r, feedback{status: http.StatusOK})
	}
	join, err := h.Auth.FindJoin(r.Context(), code)
	if err != nil {
		return showRefusal(w, r, err, showCodeForm)
	}
	render(w, r, http.StatusOK, joinQuestionPage(join, h.Auth.ClientAddress(r).String() == join.Address))
	return nil
}

func (h *Handler) answerJoin(w http.ResponseWriter, r *http.Request) error {
	approved := r.PostFormValue("answer") == "approve"
	if err := h.Auth.AnswerJoin(r.Context(), r.PostFormValue("code"), approved); err != nil {
		return showRefusal(w, r, err, showCodeForm)
	}
	render(w, r, http.StatusOK, joinAnsweredPage(approved))
	return nil
}
