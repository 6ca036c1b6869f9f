package auth

import "net/netip"

// Options are an operator's choices about signing in. The zero value is the default.
type Options struct {
	// TrustedProxies are the reverse proxies whose X-Forwarded-For is believed. See [Options.ClientAddress].
	TrustedProxies []netip.Prefix
	// OIDC is the identity provider, if there is one.
	OIDC *OIDC
}
