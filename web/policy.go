package web

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"stopgate/agent/policy"
	"stopgate/server/auth"
	"stopgate/server/rollout"
)

// policyState is the policy in force, as every policy page starts from it.
type policyState struct {
	rollout.Version
	zone *time.Location
}

func (h *Handler) policyState(ctx context.Context) (s policyState, err error) {
	team, err := h.DB.Team(ctx)
	if err != nil {
		return s, err
	}
	s.Version, err = rollout.Current(ctx, h.DB)
	s.Policy, s.zone = rollout.AsOf(s.Policy, h.Now()), team.Zone
	return s, err
}

// policyEditor is the form for the whole team, or for one project.
type policyEditor struct {
	policyState
	project string
	// fields hold the project, a mode under each rule's name, and for the team "remotes" and "audit".
	fields url.Values
	// fired counts each rule's recent findings, and reported names the projects that have sent any event.
	fired    map[string]int64
	reported []string
	since    time.Time
}

func policyPath(project string, more ...string) string {
	return withQuery("/policy", url.Values{"project": {project}}, more)
}

// policyFields returns a policy as the editor's form has it.
func policyFields(team policy.Team, project string) url.Values {
	fields := url.Values{"remotes": {strings.Join(team.Remotes, "\n")}}
	for rule, mode := range rollout.Modes(team, project) {
		fields.Set(rule, string(mode))
	}
	return fields
}

func (h *Handler) openPolicy(w http.ResponseWriter, r *http.Request) error {
	return h.withPolicy(w, r, func(s policyState, project string) error {
		return h.policyForm(s, project, policyFields(s.Policy, project))(w, r, doneFeedback(r))
	})
}

// withPolicy calls use with the policy in force and the project that the request names, if it names one.
func (h *Handler) withPolicy(w http.ResponseWriter, r *http.Request, use func(policyState, string) error) error {
	s, err := h.policyState(r.Context())
	if err != nil {
		return err
	}
	project := r.FormValue("project")
	if project != "" {
		if project, err = rollout.ParseProject(project); err != nil {
			return showRefusal(w, r, err, h.policyForm(s, "", policyFields(s.Policy, "")))
		}
	}
	return use(s, project)
}

func (h *Handler) policyForm(s policyState, project string, fields url.Values) showing {
	return func(w http.ResponseWriter, r *http.Request, f feedback) (err error) {
		e := policyEditor{policyState: s, project: project, fields: fields, since: rollout.Since(h.Now())}
		if e.fired, err = rollout.Activity(r.Context(), h.DB, project, h.Now()); err != nil {
			return err
		}
		if e.reported, err = rollout.Projects(r.Context(), h.DB); err != nil {
			return err
		}
		render(w, r, f.status, policyPage(f, e))
		return nil
	}
}

// changePolicy takes the editor's form. Its "step" is empty for a preview, "edit" for the way back, or "save".
func (h *Handler) changePolicy(w http.ResponseWriter, r *http.Request) error {
	return h.withPolicy(w, r, func(s policyState, project string) error {
		editor, step := h.policyForm(s, project, r.PostForm), r.PostFormValue("step")
		draft, err := rollout.Edit(s.Policy, r.PostForm, h.Now())
		switch {
		case step == "edit":
			return editor(w, r, feedback{status: http.StatusOK})
		case err != nil:
			return showRefusal(w, r, err, editor)
		case len(rollout.Changes(s.Policy, draft)) == 0:
			return editor(w, r, feedback{status: http.StatusOK, text: "Nothing differs from the policy in force."})
		}
		review := func(w http.ResponseWriter, r *http.Request, f feedback) error {
			effect, err := h.policyEffect(r.Context(), s, draft, carriedFields(r.PostForm))
			if err != nil {
				return showRefusal(w, r, err, editor)
			}
			render(w, r, f.status, policyReviewPage(f, effect, r.PostForm))
			return nil
		}
		if step != "save" {
			return review(w, r, feedback{status: http.StatusOK})
		}
		return conclude(w, r, h.savePolicy(r, s.Policy, draft, r.PostFormValue("note")), review, policyPath(project, "done", "policy"))
	})
}

// savePolicy saves a draft only if the form's "base", which was previewed against, is still in force.
func (h *Handler) savePolicy(r *http.Request, current, draft policy.Team, note string) error {
	if r.PostFormValue("base") != fmt.Sprint(current.Version) {
		return rollout.ErrStale
	}
	return rollout.Save(r.Context(), h.DB, current, draft, note)
}

// policyEffect is a draft's differences from the policy in force, and what they would have done.
type policyEffect struct {
	rollout.Preview
	base    int
	changes []rollout.Change
	// inAudit says that an audit period holds the draft back for now.
	inAudit bool
	// unlimited says that the draft drops the list of remotes.
	unlimited bool
	// query asks the API for the same preview.
	query url.Values
}

func (h *Handler) policyEffect(ctx context.Context, s policyState, draft policy.Team, query url.Values) (policyEffect, error) {
	preview, err := rollout.Try(ctx, h.DB, s.Policy, draft, h.Now())
	return policyEffect{
		Preview: preview, base: s.Policy.Version, changes: rollout.Changes(s.Policy, draft), query: query,
		inAudit: !draft.AuditUntil.IsZero() && !s.Policy.AuditUntil.IsZero(), unlimited: len(draft.Remotes) == 0 && len(s.Policy.Remotes) > 0,
	}, err
}

// carriedFields returns the editor's fields that the review passes on.
func carriedFields(fields url.Values) url.Values {
	carried := maps.Clone(fields)
	maps.DeleteFunc(carried, func(name string, _ []string) bool {
		return policy.Index(name) < 0 && !slices.Contains([]string{"project", "remotes", "audit"}, name)
	})
	return carried
}

// findings leads to the stops and tool calls that fired counts.
func (e policyEditor) findings(rule policy.Rule) string {
	return withQuery("/stops", url.Values{"show": {"judged"}, "rule": {rule.Name}, "project": {e.project}, "from": {e.since.Format(time.RFC3339)}}, nil)
}

// inherited says what applies where the editor sets nothing.
func (e policyEditor) inherited(rule policy.Rule) string {
	if mode := e.Policy.Rules[rule.Name]; e.project != "" && mode != "" {
		return "Team: " + string(mode)
	}
	return "Default: " + string(rule.Default)
}

func isAdmin(ctx context.Context) bool { return auth.From(ctx).Role == auth.Admin }
