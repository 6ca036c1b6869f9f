package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"stopgate/server/app"
)

const defaultListen = "127.0.0.1:8420"

// networkOptions are serve's flags about how it is reached.
type networkOptions struct {
	listen, publicURL          string
	tlsListen, tlsCert, tlsKey string
}

func (o *networkOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.listen, "listen", defaultListen, "the address for plain HTTP")
	flags.StringVar(&o.publicURL, "public-url", "", "where people reach the server (default: the --listen address)")
	flags.StringVar(&o.tlsCert, "tls-cert", "", "also serve HTTPS, with the certificate chain in this PEM `file`")
	flags.StringVar(&o.tlsKey, "tls-key", "", "the PEM `file` of the certificate's key")
	flags.StringVar(&o.tlsListen, "tls-listen", ":8443", "the address for HTTPS")
}

// open returns the listeners, plain HTTP first, and the public URL.
func (o *networkOptions) open(ctx context.Context, log *slog.Logger) (listeners []net.Listener, public string, err error) {
	if o.publicURL != "" {
		if public, err = origin(o.publicURL); err != nil {
			return nil, "", err
		}
	}
	config, err := o.tlsConfig(public, log)
	if err != nil {
		return nil, "", err
	}
	plain, err := listen(ctx, "--listen", o.listen)
	if err != nil {
		return nil, "", err
	}
	if public == "" {
		public = localURL(plain)
	}
	if config == nil {
		return []net.Listener{plain}, public, nil
	}
	secure, err := listen(ctx, "--tls-listen", o.tlsListen)
	if err != nil {
		return nil, "", errors.Join(err, plain.Close())
	}
	return []net.Listener{plain, tls.NewListener(secure, config)}, public, nil
}

// tlsConfig returns nil if HTTPS was not asked for.
func (o *networkOptions) tlsConfig(public string, log *slog.Logger) (*tls.Config, error) {
	switch {
	case o.tlsCert == "" && o.tlsKey == "":
		return nil, nil
	case o.tlsCert == "" || o.tlsKey == "":
		return nil, errors.New("--tls-cert and --tls-key go together")
	case !strings.HasPrefix(public, "https:"):
		return nil, errors.New("--tls-cert needs a --public-url with the certificate's name, such as https://stopgate.example.com:8443")
	}
	return (&app.Certificate{CertFile: o.tlsCert, KeyFile: o.tlsKey, Log: log, Now: time.Now}).TLSConfig()
}

func listen(ctx context.Context, flag, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with %s)", err, flag)
	}
	return listener, nil
}

// localURL returns where this machine reaches a listener.
func localURL(listener net.Listener) string {
	if address, ok := listener.Addr().(*net.TCPAddr); ok && address.IP.IsUnspecified() {
		return "http://127.0.0.1:" + strconv.Itoa(address.Port)
	}
	return "http://" + listener.Addr().String()
}

// origin checks that a URL has a scheme and a host and nothing else, and drops its last slash.
func origin(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" ||
		u.Path != "" && u.Path != "/" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", fmt.Errorf("--public-url is %q, and must be like https://stopgate.example.com, with no path", text)
	}
	return u.Scheme + "://" + u.Host, nil
}
