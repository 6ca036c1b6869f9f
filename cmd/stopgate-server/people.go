package main

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stopgate/server/app"
	"stopgate/server/auth"
)

func peopleCommands(shared *settings) []*cobra.Command {
	return []*cobra.Command{tokenCommand(shared), loginLinkCommand(shared), recoverCommand(shared), personCommand(shared)}
}

func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() } // Without it, cobra takes a mistyped subcommand for success.
	cmd.AddCommand(commands...)
	return cmd
}

// peopleOptions are serve's flags about who may sign in.
type peopleOptions struct {
	oidc       auth.OIDC
	secretFile string
	proxies    []string
}

func (o *peopleOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.oidc.Issuer, "oidc-issuer", "", "the `URL` of an OpenID Connect provider to sign in through")
	flags.StringVar(&o.oidc.ClientID, "oidc-client-id", "", "this server's client id at the provider")
	flags.StringVar(&o.oidc.ClientSecret, "oidc-client-secret", "", "its secret; prefer the variable or the file, which ps does not show")
	flags.StringVar(&o.secretFile, "oidc-client-secret-file", "", "a `file` that holds the secret")
	flags.StringSliceVar(&o.oidc.Domains, "oidc-domains", nil, "let in only verified addresses in these `domains`")
	flags.StringSliceVar(&o.oidc.Groups, "oidc-groups", nil, "let in only members of these `groups`")
	flags.StringVar(&o.oidc.GroupsClaim, "oidc-groups-claim", "groups", "the claim that lists a person's groups")
	flags.StringSliceVar(&o.oidc.Scopes, "oidc-scopes", nil, "`scopes` to ask for beside openid and email, such as groups")
	flags.StringSliceVar(&o.proxies, "trusted-proxies", nil,
		"the reverse proxies' addresses or `ranges` (default: one hop, from loopback or a private network)")
}

func (o *peopleOptions) apply(config *app.Config) (err error) {
	for _, text := range trimmed(o.proxies) {
		prefix, err := netip.ParsePrefix(text)
		if address, notOne := netip.ParseAddr(text); notOne == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return fmt.Errorf("--trusted-proxies: %q is not an address or a range such as 10.0.0.0/8", text)
		}
		config.Auth.TrustedProxies = append(config.Auth.TrustedProxies, prefix)
	}
	config.Auth.OIDC, err = o.provider()
	return err
}

// provider returns nil if no flag asks for one.
func (o *peopleOptions) provider() (*auth.OIDC, error) {
	p := o.oidc
	p.Domains, p.Groups, p.Scopes = trimmed(p.Domains), trimmed(p.Groups), trimmed(p.Scopes)
	if p.Issuer == "" && p.ClientID == "" && len(p.Domains)+len(p.Groups) == 0 {
		return nil, nil
	}
	switch {
	case !secureURL(p.Issuer):
		return nil, fmt.Errorf("--oidc-issuer is %q, and must be the provider's https:// address", p.Issuer)
	case p.ClientID == "":
		return nil, errors.New("--oidc-issuer needs --oidc-client-id")
	case len(p.Domains)+len(p.Groups) == 0:
		return nil, errors.New("--oidc-issuer needs --oidc-domains or --oidc-groups, or anyone with an account there could sign in")
	}
	for i, domain := range p.Domains {
		if p.Domains[i] = strings.ToLower(strings.TrimPrefix(domain, "@")); strings.ContainsAny(p.Domains[i], "@*/: ") {
			return nil, fmt.Errorf("--oidc-domains: %q is not one domain, such as example.com", domain)
		}
	}
	var err error
	if o.secretFile != "" {
		p.ClientSecret, err = readSecret("--oidc-client-secret-file", o.secretFile)
	}
	return &p, err
}

// secureURL allows plain HTTP only where it crosses no network.
func secureURL(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (address.IsLoopback() || u.Hostname() == "localhost")
}

// trimmed reads a list that was typed with spaces, or with a comma at its end.
func trimmed(items []string) []string {
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}
