//go:build unix

package main

import (
	"bufio"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// TestMain lets the test binary stand in for the program, so that it can be killed.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_SERVER") != "" {
		os.Exit(run())
	}
	os.Exit(m.Run())
}

func command(t *testing.T, dataDir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = []string{
		"BE_THE_SERVER=1", "STOPGATE_DATA_DIR=" + dataDir, "STOPGATE_LISTEN=127.0.0.1:0",
		"PATH=" + os.Getenv("PATH"), "STOPGATE_POSTGRES_BIN=" + os.Getenv("STOPGATE_POSTGRES_BIN"),
	}
	return cmd
}

func output(t *testing.T, dataDir string, args ...string) string {
	t.Helper()
	out, err := command(t, dataDir, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// serve starts a server, and returns the URL and token in its welcome.
func serve(t *testing.T, dataDir string) (server *exec.Cmd, url, token string) {
	t.Helper()
	server = command(t, dataDir, "serve", "--welcome")
	server.Stderr = t.Output()
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	join := regexp.MustCompile(`stopgate join (\S+) --token (\S+)`)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if match := join.FindStringSubmatch(lines.Text()); match != nil {
			return server, match[1], match[2]
		}
	}
	t.Fatal("the server printed no join line:", server.Wait())
	return nil, "", ""
}

func wantStatus(t *testing.T, url, token string, want int) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if err := response.Body.Close(); err != nil || response.StatusCode != want {
		t.Errorf("GET %s: status %d (%v), want %d", url, response.StatusCode, err, want)
	}
}

func TestCredentialsSurviveAKilledServer(t *testing.T) {
	dir := t.TempDir()
	read := output(t, dir, "token", "create", "--user", "dev@example.com", "--scope", "read")
	killed, _, ship := serve(t, dir)
	if err := killed.Process.Kill(); err != nil || killed.Wait() == nil {
		t.Fatal("the server was not killed:", err)
	}

	server, url, _ := serve(t, dir)
	wantStatus(t, url+"/api/v1/hello", ship, 200)
	wantStatus(t, url+"/metrics", read, 200)
	wantStatus(t, output(t, dir, "login-link", "--user", "dev@example.com"), "", 200)
	if list := output(t, dir, "token", "list"); !regexp.MustCompile(`\n1 +dev@example.com +read`).MatchString(list) || strings.Contains(list, read) {
		t.Errorf("token list printed\n%s\nwant token 1 without its secret", list)
	}
	output(t, dir, "token", "revoke", "1")
	wantStatus(t, url+"/metrics", read, 401)

	if err := errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil {
		t.Errorf("shutting down: %v", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "postgres", "postmaster.pid")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("Postgres was not stopped with the server: %v", err)
	}
}

func TestMistakesNameTheirCauseAndTouchNoDatabase(t *testing.T) {
	for args, want := range map[string]string{
		"token create --user dev@example.com --scope all": "ship or read",
		"token create --scope ship":                       `"user"`,
		"token crate":                                     "unknown command",
		"serve --public-url stopgate.example.com":         "--public-url",
		"serve --time-zone Mars":                          "--time-zone",
		"serve --retention 6m":                            "number of days",
		"serve --token-rate 0":                            "--token-rate",
		"serve --oidc-domains example.com":                "--oidc-issuer",
		"token list":                                      "check --data-dir",
		"token revoke 1":                                  "check --data-dir",
		"person export --user dev@example.com":            "check --data-dir",
		"backup -":                                        "check --data-dir",
		"restore missing.gz":                              "missing.gz",
		"backup .":                                        "not a regular file",
		"serve --log-format xml":                          "text or json",
	} {
		dir := t.TempDir()
		if out, err := command(t, dir, strings.Fields(args)...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: got %q (%v), want a failure that says %q", args, out, err, want)
		}
		if made, _ := os.ReadDir(dir); len(made) > 0 {
			t.Errorf("%s made %v in the data directory, want nothing", args, made)
		}
	}
}
