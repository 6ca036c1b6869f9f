package auth

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// googleIssuer lets anyone open a personal account under a company's address. Only the claim "hd" tells the two apart.
const googleIssuer = "https://accounts.google.com"

// claims are what a provider says of a person.
type claims map[string]any

// verified takes the standard claim, which some providers send as text, or Microsoft Entra's own.
func (c claims) verified() bool {
	return slices.ContainsFunc([]any{c["email_verified"], c["xms_edov"]}, func(v any) bool { return v == true || v == "true" })
}

// hasAll reports whether the claims are enough to decide on.
func (o *OIDC) hasAll(c claims) bool {
	return c["email"] != nil && c.verified() && (len(o.Groups) == 0 || c[o.GroupsClaim] != nil)
}

// admit returns the person's address, if the limits let them in.
func (o *OIDC) admit(c claims) (string, error) {
	text, _ := c["email"].(string)
	email, err := parseEmail(text)
	if err != nil || !c.verified() {
		return "", Refusal("the identity provider gave no verified e-mail address")
	}
	domain := email[strings.LastIndexByte(email, '@')+1:]
	if len(o.Domains) > 0 && (!slices.Contains(o.Domains, domain) || o.Issuer == googleIssuer && c["hd"] == nil) {
		return "", Refuse("%s is not an account in a domain that may sign in here", email)
	}
	groups, isList := c[o.GroupsClaim].([]any)
	if !isList {
		groups = []any{c[o.GroupsClaim]}
	}
	if len(o.Groups) > 0 && !slices.ContainsFunc(o.Groups, func(group string) bool { return slices.Contains(groups, any(group)) }) {
		return "", Refuse("%s is not in a group that may sign in here", email)
	}
	return email, nil
}

// linkIdentity finds a person by the provider's subject, which outlasts a change of address, or at first by address.
// From then on the provider is their only way in, so that leaving the company closes it.
func (s *Service) linkIdentity(ctx context.Context, subject, email string) (user User, err error) {
	issuer := s.OIDC.Issuer + " "
	var disabled bool
	err = s.DB.QueryRow(ctx, `SELECT `+userColumns+`, disabled_at IS NOT NULL FROM users u WHERE identity = $1`, issuer+subject).
		Scan(user.fields(&disabled)...)
	if errors.Is(err, pgx.ErrNoRows) {
		err = s.DB.QueryRow(ctx, `
			WITH linked AS (
				INSERT INTO users AS u (email, identity) VALUES ($1, $2) ON CONFLICT (email) DO UPDATE SET identity = $2, password = NULL
				WHERE u.identity IS NULL OR u.identity = $2 OR NOT starts_with(u.identity, $3) RETURNING u.*),
			links AS (DELETE FROM sign_in_links WHERE user_id IN (SELECT id FROM linked)),
			sessions AS (DELETE FROM browser_sessions WHERE user_id IN (SELECT id FROM linked))
			SELECT `+userColumns+`, disabled_at IS NOT NULL FROM linked u`, email, issuer+subject, issuer).Scan(user.fields(&disabled)...)
	}
	if err = lookupError("find the provider's user", err); err != nil {
		return User{}, refuseUnknown(err, "%s belongs to another of the provider's accounts; ask an admin to rename or erase the old one", email)
	}
	if disabled {
		return User{}, Refuse("%s has been disabled; ask an admin", user.Email)
	}
	return user, nil
}
