package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/shipper"
	"stopgate/e2e/harness"
)

// teamCommands times the commands that call the team's server, on a machine with a history.
func (b *bench) teamCommands(m *harness.Machine, server *harness.Server, detail string) {
	const rounds, batch = quickRounds / 10, 1000
	program, err := os.ReadFile(harness.Program(b, "stopgate"))
	b.must(err)
	packed := filepath.Join(m.Home, "agent.gz")
	join := b.stopgate("join", b.withAgent(server, program, packed), "--token", server.Token("dev@example.com", "ship"))
	b.compare(m, "`join`"+detail, rounds, b.emptyProgram(m), func(int) job {
		m.Try("", "leave")
		return join
	}).print()

	flush := b.stopgate("flush")
	flush.want = "Nothing is waiting."
	b.compare(m, "`flush` of nothing"+detail, rounds, b.emptyProgram(m), func(int) job { return flush }).print()
	enrolment, err := shipper.Current(home.Dir(m.State))
	b.must(err)
	flush.want = "Sent "
	b.compare(m, fmt.Sprintf("`flush` of %d events%s", batch, detail), rounds, b.emptyProgram(m), func(int) job {
		m.KillShipper()
		b.record(m, batch, enrolment.ID)
		return flush
	}).print()

	older := filepath.Join(m.Home, "bin", "stopgate")
	unpack := yardstick{"`gunzip`", job{argv: []string{"sh", "-c", `gunzip < "$0" > "$0.out"`, packed}}}
	b.compare(m, "`upgrade`"+detail, slowRounds, unpack, func(int) job {
		m.Write(older, string(program)+"another build")
		b.must(os.Chmod(older, 0o700)) //nolint:gosec // It is a program.
		return job{argv: []string{older, "upgrade"}, want: "Replaced"}
	}).print()
}

// withAgent returns the address of a front for the server that hands out a program, as only a server built by make dist does. It also saves what it hands out.
func (b *bench) withAgent(server *harness.Server, program []byte, packed string) string {
	var archive bytes.Buffer
	zip := gzip.NewWriter(&archive)
	_, err := zip.Write(program)
	b.must(err)
	b.must(zip.Close())
	b.must(os.WriteFile(packed, archive.Bytes(), 0o600))
	file, sum := event.AgentFile(runtime.GOOS, runtime.GOARCH), sha256.Sum256(program)
	release, err := json.Marshal(event.Release{Service: event.Service, Version: event.Version, Checksums: map[string]string{file: hex.EncodeToString(sum[:])}})
	b.must(err)
	behind, err := url.Parse(server.URL)
	b.must(err)

	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(behind))
	for path, body := range map[string][]byte{event.ReleasePath: release, event.AgentPath + file: archive.Bytes()} {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }) // The command reports a short reply.
	}
	front := httptest.NewServer(routes)
	b.Cleanup(front.Close)
	return front.URL
}
