package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"stopgate/agent/claude/claudetest"
)

// Server is stopgate-server on loopback, with a private Postgres.
type Server struct {
	URL, DataDir string

	t         testing.TB
	flags     []string
	client    *http.Client
	readToken string
	output    syncBuffer
	process   *os.Process
	exited    chan struct{}
}

// NewServer starts a server with any further flags for serve, and waits until it is ready.
func NewServer(t testing.TB, flags ...string) *Server {
	t.Helper()
	return NewServerIn(t, filepath.Join(scratch(t), "data"), flags...)
}

// NewServerIn is [NewServer] on a data directory that outlives the test.
func NewServerIn(t testing.TB, dataDir string, flags ...string) *Server {
	t.Helper()
	Program(t, "stopgate-server") // before the port is chosen, which another process could take meanwhile
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().String()
	must(t, listener.Close())
	jar, err := cookiejar.New(nil)
	must(t, err)
	s := &Server{
		URL: "http://" + address, DataDir: dataDir,
		t: t, flags: append([]string{"--listen", address}, flags...),
		client: &http.Client{Jar: jar, Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}},
	}
	t.Cleanup(func() {
		s.Stop()
		s.stopPostgres()
		if t.Failed() {
			t.Logf("the server's output:\n%s", s.Output())
		}
	})
	s.Start()
	return s
}

// command prepares a subcommand on the server's data directory.
func (s *Server) command(args ...string) *exec.Cmd {
	s.t.Helper()
	command := exec.Command(Program(s.t, "stopgate-server"), slices.Concat(args, []string{"--data-dir", s.DataDir})...) //nolint:noctx // Stop ends it gracefully.
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(s.DataDir), "STOPGATE_POSTGRES_BIN=" + os.Getenv("STOPGATE_POSTGRES_BIN"),
	}
	return command
}

// Start starts a stopped server again, with the same address and data.
func (s *Server) Start() {
	s.t.Helper()
	command := s.command(append([]string{"serve"}, s.flags...)...)
	command.Stdout, command.Stderr, command.WaitDelay = &s.output, &s.output, patience
	must(s.t, command.Start())
	exited := make(chan struct{})
	s.process, s.exited = command.Process, exited
	go func() {
		defer close(exited)
		_ = command.Wait() // A failure shows in the output.
	}()
	Eventually(s.t, func() error {
		select {
		case <-exited:
			s.t.Fatalf("the server ended with %v", command.ProcessState)
		default:
		}
		_, err := s.fetch("/readyz", "", "")
		return err
	})
}

// Stop shuts the server down and waits for it.
func (s *Server) Stop() { s.end(syscall.SIGTERM) }

// Kill ends the server as a crash would.
func (s *Server) Kill() { s.end(syscall.SIGKILL) }

func (s *Server) end(signal os.Signal) {
	if s.process != nil {
		_ = s.process.Signal(signal) // It may have ended already.
		<-s.exited
	}
}

// stopPostgres ends a Postgres that a killed server left behind.
func (s *Server) stopPostgres() {
	s.t.Helper()
	Eventually(s.t, func() error {
		files, _ := filepath.Glob(filepath.Join(s.DataDir, "*", "postmaster.pid"))
		for _, file := range files {
			text, _ := os.ReadFile(file)
			first, _, _ := strings.Cut(string(text), "\n")
			if pid, err := strconv.Atoi(first); err == nil && pid > 0 && syscall.Kill(pid, syscall.SIGQUIT) == nil {
				return fmt.Errorf("process %d of Postgres is running", pid)
			}
		}
		return nil
	})
}

// Output returns all that the server has printed.
func (s *Server) Output() string { return s.output.String() }

// Run runs a subcommand, which must succeed, on the server's database and returns its output.
func (s *Server) Run(args ...string) string {
	s.t.Helper()
	return succeed(s.t, s.command(args...))
}

// Token creates a token, and its user if need be.
func (s *Server) Token(user, scope string) string {
	s.t.Helper()
	return strings.TrimSpace(s.Run("token", "create", "--user", user, "--scope", scope))
}

// Get returns the body at a path of the API, read with a token.
func (s *Server) Get(path string) string {
	s.t.Helper()
	if s.readToken == "" {
		s.readToken = s.Token("dev@example.com", "read")
	}
	body, err := s.fetch(path, s.readToken, "")
	must(s.t, err)
	return body
}

// Summary is the totals of all time.
type Summary struct {
	Stops, Blocks int
	Tokens        claudetest.Total
}

// Summary returns the server's totals.
func (s *Server) Summary() Summary {
	s.t.Helper()
	var summary Summary
	must(s.t, json.Unmarshal([]byte(s.Get("/api/v1/summary")), &summary))
	return summary
}

// AwaitSummary waits until the server's totals are those given.
func (s *Server) AwaitSummary(want Summary) {
	s.t.Helper()
	Eventually(s.t, func() error {
		if got := s.Summary(); got != want {
			return fmt.Errorf("the summary is %+v, want %+v", got, want)
		}
		return nil
	})
}

// SignIn follows the link that a server started with --welcome prints.
func (s *Server) SignIn() {
	s.t.Helper()
	link := regexp.MustCompile(regexp.QuoteMeta(s.URL) + `(/sign-in)\?(\S+)\s`)
	Eventually(s.t, func() error {
		match := link.FindStringSubmatch(s.Output())
		if match == nil {
			return fmt.Errorf("no sign-in link in %q", s.Output())
		}
		_, err := s.fetch(match[1], "", match[2])
		must(s.t, err)
		return nil
	})
}

// Page returns a page as it is served to the one who used [Server.SignIn].
func (s *Server) Page(path string) string {
	s.t.Helper()
	body, err := s.fetch(path, "", "")
	must(s.t, err)
	return body
}

// Try returns the body at a path, read with a token or else as [Server.Page] does. Any status but 200 is an error.
func (s *Server) Try(path, token string) (string, error) { return s.fetch(path, token, "") }

// Submit sends a form as the one who used [Server.SignIn], and returns the page to which it leads.
func (s *Server) Submit(path string, form url.Values) (string, error) {
	return s.fetch(path, "", form.Encode())
}

// fetch gets a path, or posts an encoded form to it. It takes any status but 200 for an error.
func (s *Server) fetch(path, token, form string) (string, error) {
	method := http.MethodGet
	if form != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(form))
	if err != nil {
		return "", err
	}
	if form != "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, body)
	}
	return string(body), err
}
