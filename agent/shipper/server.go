package shipper

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"stopgate/agent/home"
)

// The variables by which Go, like OpenSSL, finds other certificate authorities.
const (
	certFileVariable = "SSL_CERT_FILE"
	certDirVariable  = "SSL_CERT_DIR"
)

// Server says how to reach a team's server. Nothing else does: a repository
// can set a hook's environment, so the shipper takes no proxy or CA from there.
type Server struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	Proxy string `json:"proxy,omitempty"`
	// CA holds PEM certificates that are trusted beside the system's.
	CA string `json:"ca,omitempty"`
}

// NewServer checks an address as a person typed it, and takes the proxy and the
// certificate authorities from caFile, which may be empty, and this process's environment.
func NewServer(address, caFile string, insecureHTTP bool) (Server, error) {
	u, err := parseAddress(address, insecureHTTP)
	if err != nil {
		return Server{}, err
	}
	server := Server{URL: u.String()}
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: u})
	if err != nil {
		return Server{}, errors.New("the proxy in the environment is not a valid URL")
	} else if proxy != nil {
		server.Proxy = proxy.String()
	}
	if caFile != "" {
		server.CA, err = readCertificates(caFile)
	} else if u.Scheme == "https" {
		server.CA = environmentCertificates()
	}
	return server, err
}

// parseAddress never repeats the address in an error, since it may hold a secret.
func parseAddress(address string, insecureHTTP bool) (*url.URL, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("the server's address must look like https://stopgate.example.com")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("the server's address must have no user name, query or fragment")
	case u.Scheme == "http" && !insecureHTTP && !loopback(u.Hostname()):
		return nil, fmt.Errorf("plain HTTP would show your token to the network on the way to %s: use https, or pass --insecure-http", u.Hostname())
	}
	return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: strings.TrimRight(u.Path, "/")}, nil
}

func loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func readCertificates(path string) (string, error) {
	pem, err := home.ReadText(path)
	if err != nil {
		return "", fmt.Errorf("read the certificate authority: %w", err)
	}
	if !x509.NewCertPool().AppendCertsFromPEM(pem) {
		return "", fmt.Errorf("%s holds no PEM certificate", path)
	}
	return string(pem) + "\n", nil
}

// environmentCertificates passes over what is not a certificate, as crypto/x509 does.
func environmentCertificates() string {
	paths := []string{os.Getenv(certFileVariable)}
	for _, dir := range filepath.SplitList(os.Getenv(certDirVariable)) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	var all strings.Builder
	for _, path := range paths {
		pem, _ := readCertificates(path)
		all.WriteString(pem)
	}
	return all.String()
}

// roots returns the system's certificate authorities and the saved ones.
func (s Server) roots() *x509.CertPool {
	// crypto/x509 has no other way to be told to ignore them.
	_, _ = os.Unsetenv(certFileVariable), os.Unsetenv(certDirVariable)
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM([]byte(s.CA))
	return pool
}
