package auth

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// ClientAddress returns where a request came from.
//
// X-Forwarded-For is read from its end, where proxies write, and only for as
// long as the sender is a trusted proxy. With none named, a peer on loopback
// or a private network is taken for a proxy, and believed for one hop.
func (o Options) ClientAddress(r *http.Request) netip.Addr {
	client := parseAddress(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for believed := 0; believed < len(hops) && o.trusts(client, believed); believed++ {
		next := parseAddress(hops[len(hops)-1-believed])
		if !next.IsValid() {
			break
		}
		client = next
	}
	return client
}

func (o Options) trusts(sender netip.Addr, believed int) bool {
	if len(o.TrustedProxies) == 0 {
		return believed == 0 && (sender.IsLoopback() || sender.IsPrivate())
	}
	return slices.ContainsFunc(o.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(sender) })
}

// parseAddress takes an address with or without a port, and returns the zero value for anything else.
func parseAddress(text string) netip.Addr {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// network names the client for a limit. One IPv6 subscriber has a whole /64.
func (o Options) network(r *http.Request) string {
	address := o.ClientAddress(r)
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
