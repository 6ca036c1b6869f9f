// Package providertest runs an OpenID Connect provider on loopback. It signs in whoever the test says, at once,
// and holds its client to the code flow: the secret, the redirect address, PKCE and codes that work once.
package providertest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"stopgate/server/auth"
	"stopgate/server/reply"
)

// The one client that the provider knows.
const (
	ClientID     = "stopgate"
	ClientSecret = "the client's secret"
)

// Claims are what the provider says of a person.
type Claims map[string]any

// Person returns the claims of someone with a verified address, changed by pairs of a name and a value. Nil removes a name.
func Person(email string, changes ...any) Claims {
	claims := Claims{"sub": "id of " + email, "email": email, "email_verified": true}
	for i := 0; i < len(changes); i += 2 {
		name, _ := changes[i].(string)
		if claims[name] = changes[i+1]; claims[name] == nil {
			delete(claims, name)
		}
	}
	return claims
}

// Provider is a running provider.
type Provider struct {
	*httptest.Server
	mu          sync.Mutex
	key         *ecdsa.PrivateKey
	token, info Claims
	// asked holds the query that each unused code was issued for.
	asked map[string]url.Values
}

// Start runs a provider until the test ends.
func Start(t testing.TB) *Provider {
	t.Helper()
	p := &Provider{asked: map[string]url.Values{}}
	p.ChangeKey(t)
	mux := http.NewServeMux()
	mux.Handle("/keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "key", Algorithm: oidc.ES256}}})
	mux.HandleFunc("/.well-known/openid-configuration", p.describe)
	mux.HandleFunc("/authorize", p.authorize)
	mux.HandleFunc("/token", p.exchange)
	mux.HandleFunc("/userinfo", func(w http.ResponseWriter, _ *http.Request) { reply.JSON(w, http.StatusOK, p.info) })
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

// Client returns a server's settings for this provider, with no limit yet on who may sign in.
func (p *Provider) Client() *auth.OIDC {
	return &auth.OIDC{Issuer: p.URL, ClientID: ClientID, ClientSecret: ClientSecret, GroupsClaim: "groups"}
}

// Says sets the claims of the next ID tokens, which can replace the standard ones, and those of the userinfo endpoint.
func (p *Provider) Says(token, info Claims) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.token, p.info = token, info
}

// ChangeKey makes the provider sign with a new key. Only the first is published.
func (p *Provider) ChangeKey(t testing.TB) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.key = key
}

func (p *Provider) describe(w http.ResponseWriter, _ *http.Request) {
	reply.JSON(w, http.StatusOK, map[string]any{
		"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
		"jwks_uri": p.URL + "/keys", "userinfo_endpoint": p.URL + "/userinfo", "id_token_signing_alg_values_supported": []string{oidc.ES256},
	})
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	code, asked := rand.Text(), r.URL.Query()
	p.asked[code] = asked
	back := asked.Get("redirect_uri") + "?" + url.Values{"code": {code}, "state": {asked.Get("state")}}.Encode()
	http.Redirect(w, r, back, http.StatusFound) //nolint:gosec // Only tests on loopback reach it.
}

func (p *Provider) exchange(w http.ResponseWriter, r *http.Request) {
	code := r.PostFormValue("code")
	asked := p.asked[code]
	delete(p.asked, code)
	id, secret, _ := r.BasicAuth()
	if id != ClientID || secret != url.QueryEscape(ClientSecret) || asked.Get("redirect_uri") != r.PostFormValue("redirect_uri") ||
		asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) {
		reply.JSON(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	claims := Claims{"iss": p.URL, "aud": ClientID, "exp": time.Now().Add(time.Hour).Unix(), "nonce": asked.Get("nonce")}
	maps.Copy(claims, p.token)
	text, _ := json.Marshal(claims) // Tests give plain values.
	reply.JSON(w, http.StatusOK, map[string]string{
		"access_token": rand.Text(), "token_type": "Bearer", "id_token": oidctest.SignIDToken(p.key, "key", oidc.ES256, string(text)),
	})
}
