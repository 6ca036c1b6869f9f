package shipper

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"flag"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/policy"
)

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"https://Gate.example.com/":       "https://gate.example.com",
		"gate.example.com:8443/stopgate/": "https://gate.example.com:8443/stopgate",
		"http://127.0.0.1:8420":           "http://127.0.0.1:8420",
		"HTTP://localhost:8420":           "http://localhost:8420",
		"http://[::1]:8420":               "http://[::1]:8420",
		"http://gate.example.com":         "",
		"http://127.0.0.1.example.com":    "",
		"https://me:canary@example.com":   "",
		"https://example.com/?t=canary":   "",
		"ftp://example.com":               "",
		"":                                "",
	} {
		u, err := parseAddress(address, false)
		if (err != nil) != (want == "") || err == nil && u.String() != want || err != nil && strings.Contains(err.Error(), "canary") {
			t.Errorf("%q: got %v, %v, want %q", address, u, err, want)
		}
	}
	if _, err := parseAddress("http://gate.example.com", true); err != nil {
		t.Errorf("plain HTTP was asked for: %v", err)
	}
}

func TestAFailedJoinChangesNothingAndHidesTheToken(t *testing.T) {
	r := joinedRig(t)
	before := r.status()
	_, err := Join(t.Context(), r.dir, Options{Server: Server{URL: r.URL, Token: "canary"}})
	if failure, ok := errors.AsType[*Failure](err); !ok || failure.Cause != CauseToken || strings.Contains(err.Error(), "canary") {
		t.Errorf("got %v, want a refused token that is not repeated", err)
	}
	if got := r.status(); !reflect.DeepEqual(got, before) || r.flush().Failure != nil {
		t.Errorf("got %+v, want %+v", got, before)
	}
}

func TestOnlyTheEnrolmentsOwnEventsAreSent(t *testing.T) {
	r := newRig(t)
	r.stops(teamProject, "before")
	r.join(Options{})
	r.stops(teamProject, "first team")
	r.with(func() { r.user = "other@example.com" })
	if joined := r.join(Options{}); joined.Renewed || joined.Left.Backlog != 1 {
		t.Errorf("got %+v, want the first enrolment ended with its backlog", joined)
	}
	r.stops(teamProject, "second team")
	r.flush()
	r.expect("second team")
	r.join(Options{History: t.TempDir()})
	r.flush()
	r.expect("second team", "before", "second team")
}

func TestANewTokenKeepsTheBacklogAndTheLimits(t *testing.T) {
	r := newRig(t)
	r.join(Options{Name: "laptop", Limits: Limits{Exclude: []string{"diary"}}})
	r.stops(teamProject, "a")
	r.answerWith(func(w http.ResponseWriter, _ event.Batch) bool { problem(w, 401, "revoked"); return true })
	r.flush()
	r.answerWith(nil)
	if !r.join(Options{Limits: Limits{Exclude: []string{"notes"}}}).Renewed || r.status().Outage != nil {
		t.Errorf("want the enrolment renewed and its back-off over: %+v", r.status())
	}
	r.stops("diary", "personal")
	r.stops("notes", "personal too")
	r.flush()
	r.expect("a")
	if r.last.Name != "laptop" {
		t.Errorf("the machine is %+v, want its name kept", r.last)
	}
}

func TestLeavingEndsADeliveryUnderWayAndForgetsTheToken(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, numbered(event.MaxBatchEvents+1)...)
	r.answerWith(func(http.ResponseWriter, event.Batch) bool {
		r.policy.Version++ // It arrives after the leave, and must not undo it.
		_, err := Leave(r.dir)
		return err != nil
	})
	if _, err := Flush(t.Context(), r.dir); !errors.Is(err, errRejoined) || len(r.bodies) != 1 {
		t.Errorf("got %v after %d batches, want an end after one", err, len(r.bodies))
	}
	if _, err := Flush(t.Context(), r.dir); !errors.Is(err, ErrNotJoined) {
		t.Errorf("got %v, want %v", err, ErrNotJoined)
	}
	must(t, filepath.WalkDir(string(r.dir), func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), testToken) {
			t.Errorf("%s still holds the token", path)
		}
		return err
	}))
}

func TestLimitsOnProjects(t *testing.T) {
	projects := []string{teamProject, "github.com/acme/lab", "github.com/me/diary", "notes", ""}
	for name, c := range map[string]struct {
		limits  Limits
		remotes []string
		want    []string
	}{
		"none":                   {Limits{}, nil, projects},
		"only":                   {Limits{Only: []string{"github.com/acme/*", "notes"}}, nil, []string{teamProject, projects[1], "notes"}},
		"exclude":                {Limits{Exclude: []string{"github.com/me", "Notes"}}, nil, projects[:2]},
		"exclude without a host": {Limits{Exclude: []string{"diary", "acme/l*"}}, nil, []string{teamProject, "notes"}},
		"the team's list":        {Limits{}, []string{"github.com/acme/*"}, projects[:2]},
		"all three":              {Limits{Only: []string{"github.com"}, Exclude: []string{"lab"}}, []string{"github.com/acme"}, projects[:1]},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.join(Options{Limits: c.limits})
			r.stops("", "") // about the machine
			want := []string{""}
			for _, project := range projects {
				r.stops(project, "in "+project)
			}
			for _, project := range c.want {
				want = append(want, "in "+project)
			}
			// The list comes after the events that it holds back.
			r.with(func() { r.policy = policy.Team{Version: 1, Remotes: c.remotes} })
			r.flush()
			r.expect(want...)
		})
	}
}

func TestAnAcknowledgementBringsANewPolicy(t *testing.T) {
	r := joinedRig(t)
	r.stops(teamProject, numbered(event.MaxBatchEvents)...)
	r.stops("github.com/me/diary", "personal")
	want := policy.Team{Version: 7, Remotes: []string{teamProject}, Rules: map[string]event.Mode{policy.UnprovenClaim: event.Audit}}
	r.answerWith(func(http.ResponseWriter, event.Batch) bool { r.policy = want; return false })
	r.flush()
	r.expect(numbered(event.MaxBatchEvents)...)
	if got, err := Current(r.dir); err != nil || !reflect.DeepEqual(got.Team, want) {
		t.Errorf("cached %+v, %v, want %+v", got.Team, err, want)
	}
}

// The policies are made by reflection, so a new field fails this until Current reads it.
func TestCurrentAgreesWithEncodingJSON(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	dir := home.Dir(t.TempDir())
	times := rapid.Map(rapid.Int64(), func(n int64) time.Time { return time.Unix(0, n).UTC() })
	enrolments := rapid.MakeCustom[Enrolment](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{reflect.TypeFor[time.Time](): times.AsAny()}})
	rapid.Check(t, func(rt *rapid.T) {
		saved, _ := json.MarshalIndent(enrolments.Draw(rt, "enrolment"), "", " ")
		var want Enrolment
		must(t, errors.Join(json.Unmarshal(saved, &want), os.WriteFile(dir.Path(enrolmentFile), saved, home.FileMode)))
		if got, err := Current(dir); err != nil || !reflect.DeepEqual(got, want) {
			rt.Fatalf("got %+v, %v from %s", got, err, saved)
		}
	})
}

func TestAPrivateCAIsSavedAtJoinAndNeverTakenFromALaterEnvironment(t *testing.T) {
	r := newRig(t)
	secure := httptest.NewTLSServer(r.team)
	defer secure.Close()
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	appendFile(t, caFile, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))

	t.Setenv(certFileVariable, caFile)
	_, err := Join(t.Context(), r.dir, Options{Server: Server{URL: secure.URL, Token: testToken}})
	if failure, ok := errors.AsType[*Failure](err); !ok || failure.Cause != CauseCertificate {
		t.Fatalf("got %v, want an untrusted certificate", err)
	}
	for flagValue, variable := range map[string]string{caFile: "", "": caFile} {
		t.Setenv(certFileVariable, variable)
		server, err := NewServer(secure.URL, flagValue, false)
		must(t, err)
		server.Token = testToken
		r.dir = home.Dir(t.TempDir())
		_, err = Join(t.Context(), r.dir, Options{Server: server})
		must(t, err)
		r.stops(teamProject, "a")
		r.flush()
	}
	r.expect("a", "a")
}

func TestTheSavedProxyIsUsedAndItsPasswordIsNotShown(t *testing.T) {
	r := newRig(t)
	gone := httptest.NewServer(nil)
	gone.Close()
	proxy := strings.Replace(r.URL, "://", "://me:canary@", 1)
	_, err := Join(t.Context(), r.dir, Options{Server: Server{URL: gone.URL, Token: testToken, Proxy: proxy}})
	must(t, err)
	r.stops(teamProject, "a")
	r.flush()
	r.expect("a")
	if shown, _ := json.Marshal(r.status()); strings.Contains(string(shown), "canary") || strings.Contains(string(shown), testToken) {
		t.Errorf("the status holds a secret: %s", shown)
	}
}
