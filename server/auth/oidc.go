package auth

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	// ProviderPath starts a sign-in at the identity provider.
	ProviderPath = "/sign-in/oidc"
	// CallbackPath is where the provider sends the browser back to.
	CallbackPath = "/sign-in/oidc/callback"

	flowCookie = "stopgate_oidc"
	// flowLifetime is time for a password and a second factor.
	flowLifetime = 15 * time.Minute
	// providerTimeout bounds all the calls to the provider that one page makes.
	providerTimeout = 20 * time.Second
)

// OIDC is an OpenID Connect provider, and whom to accept from it.
type OIDC struct {
	Issuer, ClientID, ClientSecret string
	// Scopes are asked for beside openid and email.
	Scopes []string
	// A person must be in one of Domains if there are any, and in one of Groups if there are any.
	Domains, Groups []string
	// GroupsClaim names the claim that lists a person's groups.
	GroupsClaim string
}

// StartProviderSignIn returns where to send the browser. The flow's secrets, and
// next, wait in a cookie, so that any replica can finish it.
func (s *Service) StartProviderSignIn(w http.ResponseWriter, r *http.Request, next string) (string, error) {
	ctx, cancel := context.WithTimeout(r.Context(), providerTimeout)
	defer cancel()
	_, config, err := s.discover(ctx, r)
	if err != nil {
		return "", err
	}
	state, nonce, verifier := newSecret(), newSecret(), oauth2.GenerateVerifier()
	flow := url.Values{"state": {state}, "nonce": {nonce}, "verifier": {verifier}, "next": {next}}
	cookie, err := s.newCookie(r, flowCookie, flow.Encode(), flowLifetime)
	if err != nil {
		return "", err
	}
	http.SetCookie(w, cookie)
	return config.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), nil
}

// FinishProviderSignIn checks what the provider sent the browser back with. It
// returns the user, made if need be, and the next that the flow started with.
func (s *Service) FinishProviderSignIn(w http.ResponseWriter, r *http.Request) (user User, next string, err error) {
	flow, err := s.takeFlow(w, r)
	if err != nil {
		return User{}, "", err
	}
	if r.URL.Query().Has("error") {
		s.Log.Info("the identity provider refused a sign-in", "error", r.URL.Query().Get("error"), "description", r.URL.Query().Get("error_description"))
		return User{}, "", Refusal("the identity provider did not sign you in")
	}
	ctx, cancel := context.WithTimeout(r.Context(), providerTimeout)
	defer cancel()
	provider, config, err := s.discover(ctx, r)
	if err != nil {
		return User{}, "", err
	}
	subject, said, err := s.OIDC.exchange(ctx, provider, config, r.URL.Query().Get("code"), flow)
	if err != nil {
		return User{}, "", s.providerFault(err)
	}
	email, err := s.OIDC.admit(said)
	if err != nil {
		return User{}, "", err
	}
	if user, err = s.linkIdentity(r.Context(), subject, email); err != nil {
		return User{}, "", err
	}
	// One attempt to start, and one to finish.
	return user, flow.Get("next"), s.refund(r.Context(), s.providerLimit(r), s.providerLimit(r))
}

// takeFlow returns what the browser's cookie holds, if the browser started this very flow.
func (s *Service) takeFlow(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	spent, err := s.newCookie(r, flowCookie, "", -time.Second)
	if err != nil {
		return nil, err
	}
	var flow url.Values
	if cookie, err := r.Cookie(spent.Name); err == nil {
		flow, _ = url.ParseQuery(cookie.Value) // A damaged cookie fails the comparison.
	}
	if state := flow.Get("state"); state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(r.URL.Query().Get("state"))) != 1 {
		return nil, Refusal("that sign-in took too long, or began in another browser or at another address; try again")
	}
	http.SetCookie(w, spent)
	return flow, nil
}

func (s *Service) providerLimit(r *http.Request) limit {
	return limit{"provider", s.network(r), "", maxPerNetwork}
}

// discover asks the provider anew each time, so that its outage never keeps the server from starting.
func (s *Service) discover(ctx context.Context, r *http.Request) (*oidc.Provider, *oauth2.Config, error) {
	if s.OIDC == nil {
		return nil, nil, Refusal("this server has no identity provider")
	}
	if err := s.attempt(ctx, s.providerLimit(r)); err != nil {
		return nil, nil, err
	}
	team, err := s.DB.Team(ctx)
	if err != nil {
		return nil, nil, err
	}
	provider, err := oidc.NewProvider(ctx, s.OIDC.Issuer)
	if err != nil {
		return nil, nil, s.providerFault(err)
	}
	return provider, &oauth2.Config{
		ClientID: s.OIDC.ClientID, ClientSecret: s.OIDC.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: team.URL + CallbackPath, Scopes: append([]string{oidc.ScopeOpenID, "email"}, s.OIDC.Scopes...),
	}, nil
}

func (s *Service) providerFault(err error) error {
	s.Log.Warn("a sign-in through the identity provider failed", "error", err)
	return Refusal("the identity provider's answer was missing or not valid; the server's log has the cause")
}

// exchange trades a code for the person's subject and claims.
func (o *OIDC) exchange(ctx context.Context, provider *oidc.Provider, config *oauth2.Config, code string, flow url.Values) (string, claims, error) {
	token, err := config.Exchange(ctx, code, oauth2.VerifierOption(flow.Get("verifier")))
	if err != nil {
		return "", nil, fmt.Errorf("exchange the code: %w", err)
	}
	signed, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: o.ClientID}).Verify(ctx, signed)
	if err != nil {
		return "", nil, fmt.Errorf("verify the ID token: %w", err)
	}
	if id.Subject == "" || id.Nonce != flow.Get("nonce") {
		return "", nil, errors.New("the ID token has no subject, or another sign-in's nonce")
	}
	var said claims
	if err := id.Claims(&said); err != nil {
		return "", nil, fmt.Errorf("read the ID token: %w", err)
	}
	if o.hasAll(said) || provider.UserInfoEndpoint() == "" {
		return id.Subject, said, nil
	}
	// The standard lets a provider keep the claims out of the ID token.
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return "", nil, fmt.Errorf("fetch the user's claims: %w", err)
	}
	if info.Subject != id.Subject {
		return "", nil, errors.New("the claims are about another subject than the ID token")
	}
	if info.Email != "" && info.Email != said["email"] {
		said = claims{} // Nothing that vouched for the one address may vouch for the other.
	}
	return id.Subject, said, info.Claims(&said)
}
