package dist

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
)

// newer stands in for another release. It gives the version that the test's server does.
func newer() string { return "#!/bin/sh\necho stopgate version " + event.Version + "\n" }

func TestUpgradeReplacesTheProgramOnlyWhenAsked(t *testing.T) {
	a, m := serve(t, release(newer())), newMachine(t)
	old := builtAgent(t)
	program, link := m.put("stopgate-1", old), filepath.Join(m.bin, "stopgate")
	must(t, os.Symlink(program, link))
	if out, err := m.exec("", link, "upgrade"); err == nil || !strings.Contains(out, "has not joined") {
		t.Errorf("before joining, got %v:\n%s", err, out)
	}
	m.do("", link, "join", a.URL, "--token", shipToken(t, a))
	m.do(m.falseClaim().StopPayload(), link, "hook")
	m.do("", link, "flush")
	if holds(t, m.do("", link, "upgrade", "--dry-run"), "Would replace "+program); read(t, program) != old {
		t.Fatal("the program changed unasked")
	}
	holds(t, m.do("", link, "upgrade"), "Replaced "+program)
	info, err := os.Stat(program)
	must(t, err)
	if target, _ := os.Readlink(link); read(t, program) != newer() || info.Mode().Perm() != 0o750 || target != program {
		t.Errorf("got mode %v and a link to %q, want the new program with the old mode behind the same link", info.Mode(), target)
	}
}

func TestUpgradeKeepsTheProgramUnlessTheNewOneIsSound(t *testing.T) {
	old := builtAgent(t)
	for _, c := range []struct {
		offered string
		sent    []byte
		want    string
	}{
		{old, nil, "already the server's version"},
		{newer(), pack(newer() + "#"), "does not match its checksum (nothing was changed)"},
		{newer(), pack(newer())[:30], "unexpected EOF"},
		{newer(), []byte("<html>Sign in</html>"), "unpack the download"},
		{"not a program", pack("not a program"), "does not start here"},
		{"#!/bin/sh\necho stopgate version 0\n", pack("#!/bin/sh\necho stopgate version 0\n"), "is not version"},
	} {
		a, m := serve(t, spoil(c.offered, c.sent)), newMachine(t)
		program := m.put("stopgate", old)
		m.Run("join", a.URL, "--token", shipToken(t, a))
		out, err := m.exec("", program, "upgrade")
		left, _ := filepath.Glob(filepath.Join(m.bin, ".stopgate*"))
		if holds(t, out, c.want); (err == nil) != (c.offered == old) || read(t, program) != old || len(left) > 0 {
			t.Errorf("%s: got the error %v and the files %v, want the old program alone", c.want, err, left)
		}
	}
}

func TestUpgradeUsesTheProxyAndAuthoritySavedAtJoin(t *testing.T) {
	a, m := serve(t, release(newer())), newMachine(t)
	authority := apptest.WriteCertificate(t, m.Home)
	pair, err := tls.LoadX509KeyPair(filepath.Join(m.Home, "cert.pem"), filepath.Join(m.Home, "key.pem"))
	must(t, err)
	secure := httptest.NewUnstartedServer(a.Routes.(http.Handler))
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	secure.StartTLS()
	t.Cleanup(secure.Close)
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tunnels.Add(1)
		server, err := new(net.Dialer).DialContext(r.Context(), "tcp", secure.Listener.Addr().String())
		if err != nil {
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, server) }()
		_, _ = io.Copy(server, client)
	}))
	t.Cleanup(proxy.Close)

	program := m.put("stopgate", builtAgent(t))
	m.Run("join", secure.URL, "--token", shipToken(t, a), "--ca-file", authority)
	m.KillShipper()
	// Go takes no proxy from the environment for a loopback address, so this is saved as join would.
	link := filepath.Join(m.State, "team", "link.json")
	m.Write(link, strings.Replace(read(t, link), `"url":`, `"proxy": "`+proxy.URL+`", "url":`, 1))
	if m.do("", program, "upgrade"); read(t, program) != newer() || tunnels.Load() == 0 {
		t.Errorf("got %d calls of the proxy, want the new program to come through it", tunnels.Load())
	}

	m.Write(link, strings.Replace(read(t, link), secure.URL, "http://stopgate.example.com", 1))
	holds(t, m.Try("", "upgrade").Stderr, "over plain HTTP")
}
