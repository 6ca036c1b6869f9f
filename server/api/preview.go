package api

import (
	"context"
	"errors"
	"net/url"
	"strconv"

	"stopgate/agent/policy"
	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/rollout"
)

func previewParameters() []report.Parameter {
	all := []report.Parameter{
		{Name: "version", Description: "A saved version to start from, in place of the one in force"},
		{Name: "project", Description: "The project whose modes change; by default the whole team's do"},
		{Name: "remotes", Description: "The team's remotes, between commas"},
		{Name: "audit", Description: "Starts or ends a week in audit", Values: []string{"on", "off"}},
	}
	for _, rule := range policy.Rules {
		all = append(all, report.Parameter{Name: rule.Name, Description: "Its mode, or nothing to unset it", Values: []string{"", "off", "audit", "warn", "block"}})
	}
	return all
}

func (h *Handler) preview(ctx context.Context, query url.Values) ([]rollout.RulePreview, error) {
	current, err := rollout.Current(ctx, h.DB)
	start := current
	if text := query.Get("version"); text != "" && err == nil {
		version, _ := strconv.ParseInt(text, 10, 32) // No version has the number 0, or one out of range.
		start, err = rollout.Find(ctx, h.DB, version)
	}
	if errors.Is(err, auth.ErrUnknown) {
		return nil, &report.FilterError{Parameter: "version", Err: errors.New("is not the number of a saved version")}
	} else if err != nil {
		return nil, err
	}
	draft, err := rollout.Edit(start.Policy, query, h.Now())
	if err != nil {
		return nil, err
	}
	preview, err := rollout.Try(ctx, h.DB, current.Policy, draft, h.Now())
	return preview.Rules, err
}
