package api

import (
	"context"
	"fmt"
	"time"

	"stopgate/agent/policy"
	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/rollout"
)

// Setting is one thing that the policy sets.
type Setting struct {
	Version int    `json:"version"`
	Setting string `json:"setting" doc:"A rule's name, remotes, or audit period"`
	Project string `json:"project" doc:"Empty for the whole team"`
	Value   string `json:"value"`
}

// PolicyVersion is one line of the policy's history.
type PolicyVersion struct {
	Version   int64     `json:"version"`
	CreatedAt time.Time `json:"created_at"`
	Author    string    `json:"author" doc:"Empty once that person is erased"`
	Note      string    `json:"note"`
	Change    string    `json:"change" doc:"What differs from the version before, in short"`
}

// TeamTables returns the tables about people and policy that any reader may ask for.
func (h *Handler) TeamTables() []report.Table {
	return []report.Table{
		report.Whole("policy", "What the policy in force sets", h.settings, func(s Setting) string { return s.Setting + " " + s.Project }),
		report.Numbered("policy-versions", "The policy's versions, newest first", h.versions, func(v PolicyVersion) int64 { return v.Version }),
		report.Whole("tokens", "The caller's tokens, or for an admin everyone's, oldest first", h.tokens, func(t auth.Token) string { return fmt.Sprint(t.ID) }),
	}
}

// AdminTables returns the tables that only admins read.
func (h *Handler) AdminTables() []report.Table {
	return []report.Table{
		report.Whole("people", "People and services, by address; for admins", h.Auth.People, func(p auth.Person) string { return p.Email }),
		report.Asked("policy-preview", "What a change to the policy would have done in the last 30 days, by rule; for admins. It saves nothing",
			h.preview, func(r rollout.RulePreview) string { return r.Rule }, previewParameters()...),
		report.Numbered("admin-log", "The admin log, newest first; for admins", h.Auth.AdminLog, func(e auth.Logged) int64 { return e.ID }),
	}
}

func (h *Handler) settings(ctx context.Context) (settings []Setting, err error) {
	current, err := rollout.Current(ctx, h.DB)
	for _, c := range rollout.Changes(policy.Team{}, rollout.AsOf(current.Policy, h.Now())) {
		settings = append(settings, Setting{current.Policy.Version, c.Setting, c.Project, c.To})
	}
	return settings, err
}

func (h *Handler) versions(ctx context.Context, before int64, limit int) (rows []PolicyVersion, err error) {
	versions, err := rollout.History(ctx, h.DB, before, limit)
	for _, v := range versions {
		rows = append(rows, PolicyVersion{int64(v.Policy.Version), v.CreatedAt, v.Author, v.Note, v.Summary()})
	}
	return rows, err
}

func (h *Handler) tokens(ctx context.Context) ([]auth.Token, error) {
	if caller := auth.From(ctx); caller.Role != auth.Admin {
		return h.Auth.Tokens(ctx, caller.ID)
	}
	return h.Auth.Tokens(ctx, 0)
}
