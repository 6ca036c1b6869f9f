package cli

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
	"stopgate/agent/shipper"
)

// escapes clears the screen, sets the title, and does both again in their one-character forms.
const escapes = "\x1b[2J\x1b]0;title\a\u009b2J\u202e\r"

// laptop runs commands in an empty home and an empty folder named app.
type laptop struct {
	t   *testing.T
	dir home.Dir
}

func newLaptop(t *testing.T) laptop {
	root := t.TempDir()
	l := laptop{t, home.Dir(filepath.Join(root, "state"))}
	t.Setenv("HOME", root)
	t.Setenv(claude.ConfigVariable, filepath.Join(root, "claude"))
	t.Setenv(home.Variable, string(l.dir))
	l.must(os.Mkdir(filepath.Join(root, "app"), 0o700))
	t.Chdir(filepath.Join(root, "app"))
	// With its lock held, join starts no shipper, which here would be the test binary.
	unlock, err := home.Lock(l.dir.Path("shipper.lock"), 0)
	l.must(err)
	t.Cleanup(unlock)
	return l
}

func (l laptop) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

// run checks the exit status, and that the output has each wanted text, no token and no escape. It returns standard output.
func (l laptop) run(line, stdin string, status int, want ...string) string {
	l.t.Helper()
	var stdout, stderr bytes.Buffer
	got := Main(strings.Fields(line), strings.NewReader(stdin), &stdout, &stderr)
	all := stdout.String() + stderr.String()
	missing := slices.DeleteFunc(want, func(text string) bool { return strings.Contains(all, text) })
	if got != status || len(missing) > 0 || strings.Contains(all, "s3cret") || strings.ContainsAny(all, "\x1b\a\u009b\u202e\r") {
		l.t.Fatalf("stopgate %s: exit %d, want %d; missing %q in:\n%q", line, got, status, missing, all)
	}
	return stdout.String()
}

func (l laptop) record(e event.Event, detail journal.Detail) {
	l.t.Helper()
	enrolment, err := shipper.Current(l.dir)
	l.must(err)
	l.must(journal.Append(l.dir, journal.Record{Event: e, Enrolment: enrolment.ID, Detail: detail}))
}

func blockedStop(session, project string) event.Event {
	return event.Event{Type: event.TypeStop, Session: session, Project: project, Judgement: event.Judgement{
		Verdict: event.Unproven, Action: event.Blocked, Findings: []event.Finding{{Rule: "unproven-claim", Mode: event.Block}},
	}}
}

// revokingServer lets a machine join with the token s3cret, and then refuses its batches.
func revokingServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var answer any = event.Hello{Service: event.Service, User: "dev@example.com" + escapes}
		if r.Method == http.MethodPost || r.Header.Get("Authorization") != "Bearer s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
			answer = event.Problem{Service: event.Service, Message: "revoked " + r.Header.Get("Authorization") + escapes}
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestJoinRefusesBadInputAndStaysOut(t *testing.T) {
	l, url := newLaptop(t), revokingServer(t)
	for args, want := range map[string]string{
		url + " --token=":                         "no token was given",
		url + " --token -":                        "no token was given",
		url + " --token s3cret-old":               "with a new ship token",
		url + " --token s3cret\u00e9":             "no token has",
		url + " --token s3cret --only=":           "--only is empty",
		url + " --token s3cret --exclude ~/diary": "not by path",
		url + " --token s3cret --exclude [":       "syntax error",
		url + " --token s3cret --ca-file none":    "read the certificate authority",
		url + " --token s3cret --name \x1b":       "--name",
		"http://gate.invalid":                     "--insecure-http",
	} {
		l.run("join "+args, "", 1, want)
	}
	l.run("status", "", 0, "nothing leaves this machine")
}

func TestJoinTakesTheTokenAsPeopleSaveIt(t *testing.T) {
	l, url := newLaptop(t), revokingServer(t)
	for _, stdin := range []string{"s3cret", "\ufeffs3cret\r\n", "\r\n  s3cret \n\n"} {
		l.run("join "+url+" --token -", stdin, 0, "Joined "+url, "never sends a prompt", "this one, app, is reported")
		l.run("join "+url, stdin, 0, "again as dev@example.com")
	}
}

func TestARevokedTokenShowsInFlushAndStatusUntilLeave(t *testing.T) {
	l, url := newLaptop(t), revokingServer(t)
	l.run("flush", "", 0, "has not joined")
	l.run("join "+url+" --token s3cret --only git@GitHub.com:acme/*.git --exclude .dotfiles", "", 0,
		"only github.com/acme/*; except .dotfiles", "this one, app, stays on this machine", "Nothing from before joining")
	l.run("flush", "", 0, "Warning", "Nothing is waiting")
	l.record(blockedStop("s1", "github.com/acme/app"), journal.Detail{Claim: "private claim"})
	l.record(blockedStop("s2", "private"), journal.Detail{})
	if out := l.run("flush --dry-run", "", 0, `"session":"s1"`, "Would send 1 event."); strings.Contains(out, "private") {
		t.Errorf("the preview holds what is not sent: %s", out)
	}
	l.run("flush", "", 1, "1 event still waiting", "revoked", "with a new ship token")
	l.run("status", "", 0, url, "1 event waiting", "revoked", "with a new ship token")
	l.run("status --json", "", 0, `"backlog": 1`, `"cause": "token"`)
	l.run("leave", "", 0, "Left "+url, "1 event")
	l.run("leave", "", 0, "in no team")
	l.run("status --json", "", 0, `"team": null`)
}

func TestStatusShowsWhatIsBroken(t *testing.T) {
	l := newLaptop(t)
	l.run("status", "", 0, "not installed", "none in 7 days")
	old := blockedStop("s", "app")
	old.Time = time.Now().AddDate(0, 0, -statusDays-1)
	l.record(old, journal.Detail{})
	l.record(blockedStop("s", "app"), journal.Detail{})
	for _, message := range []string{"earlier", "no such transcript" + escapes} {
		l.record(event.Event{Type: event.TypeStop, Code: event.FaultTranscript, Judgement: event.Judgement{Verdict: event.Unchecked}}, journal.Detail{Message: message})
	}
	l.record(event.Event{Type: event.TypePause, Until: time.Now().Add(time.Hour)}, journal.Detail{})
	l.must(os.WriteFile(l.dir.Path("config.toml"), []byte("\nprofile = strict\n"), 0o600))
	l.must(os.WriteFile(l.dir.Path("enrolment.json"), []byte("{"), 0o600))
	l.run("status", "", 0, "3 in 7 days: 1 blocked, 0 released, 2 unchecked", "transcript (2)", "no such transcript",
		"Paused", "config.toml:2", "run stopgate join again")
	l.run("leave", "", 0, "in no team")
}

func TestLogSelectsRecordsOldestFirst(t *testing.T) {
	l := newLaptop(t)
	l.run("log", "", 0, "No records")
	claim := "It works." + escapes
	l.record(blockedStop("first", "github.com/acme/app"), journal.Detail{Claim: claim})
	l.record(event.Event{Type: event.TypeRequest, Session: "tokens", Request: &event.Request{Tokens: event.Tokens{Input: 3, Output: 5}}}, journal.Detail{})
	l.record(event.Event{Type: event.TypeSession, Session: "last", Phase: "end"}, journal.Detail{})
	for flags, want := range map[string][]string{
		"":                          {"first", "last"},
		"--all":                     {"first", "tokens", "last"},
		"--all -n 2":                {"tokens", "last"},
		"--type request,stop":       {"first", "tokens"},
		"--session la":              {"last"},
		"--project github.com/acme": {"first"},
	} {
		var got []string
		for line := range strings.Lines(l.run("log --json "+flags, "", 0)) {
			var record journal.Record
			l.must(json.Unmarshal([]byte(line), &record))
			if got = append(got, record.Session); record.Session == "first" && record.Detail.Claim != claim {
				t.Errorf("the claim is %q, want %q", record.Detail.Claim, claim)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("log %s: got %q, want %q", flags, got, want)
		}
	}
	l.run("log --json", "", 0, `"type":"stop"`, `"verdict":"unproven","action":"blocked","findings":[{"rule":"unproven-claim"`)
	l.run("log --all", "", 0, "unproven, blocked, unproven-claim (block)", "claim: It works.", "3 tokens in, 5 out")
	l.run("log --type stops", "", 1, `unknown type "stops"`)
}

func TestOnlyTheReadableLogIsCutShort(t *testing.T) {
	l := newLaptop(t)
	for range logScreenful + 1 {
		l.record(blockedStop("s", "app"), journal.Detail{})
	}
	for command, want := range map[string]int{"log": logScreenful, "log -n 0": logScreenful + 1, "log --json": logScreenful + 1} {
		if got := strings.Count(l.run(command, "", 0), "\n"); got != want {
			t.Errorf("%s: %d lines, want %d", command, got, want)
		}
	}
}

func TestAJoinFromCIMarksTheMachineEphemeral(t *testing.T) {
	for value, want := range map[string]bool{"": false, "False": false, "true": true, "1": true} {
		t.Setenv("CI", value)
		if options, err := (joinFlags{}).options(&cobra.Command{}, "http://localhost"); err != nil || options.Ephemeral != want {
			t.Errorf("CI=%q: got %v, %v, want %v", value, options.Ephemeral, err, want)
		}
	}
}
