package shipper

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

func TestAwaitToken(t *testing.T) {
	offer := event.JoinOffer{Service: event.Service, Code: "BCDF-GHJK", Secret: "secret", Seconds: 600}
	lapsed := offer
	lapsed.Seconds = 0
	// A script holds the server's answers in turn. A number is a bare status, and the last answer repeats.
	for name, c := range map[string]struct {
		script []any
		want   string
	}{
		"through a restart":  {[]any{offer, 502, event.JoinAnswer{State: event.JoinApproved, Token: "sg_ship_x"}}, "sg_ship_x <nil>"},
		"expired there":      {[]any{offer, event.JoinAnswer{State: event.JoinExpired}}, "the code expired"},
		"expired here":       {[]any{lapsed, event.JoinAnswer{State: event.JoinWaiting}}, "the code expired"},
		"never back":         {[]any{lapsed, 502}, "the server answered 502"},
		"a proxy's sign-in":  {[]any{offer, 302}, "not from a stopgate server"},
		"some other service": {[]any{struct{}{}}, "not from a stopgate server"},
	} {
		var calls atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			answer := c.script[min(int(calls.Add(1)), len(c.script))-1]
			if status, bare := answer.(int); bare {
				w.WriteHeader(status)
				return
			}
			_ = json.NewEncoder(w).Encode(answer)
		}))
		token, err := AwaitToken(t.Context(), home.Dir(t.TempDir()), Options{Server: Server{URL: server.URL}}, func(page, _ string) {
			if want := server.URL + "/join?code=BCDF-GHJK"; page != want {
				t.Errorf("%s: the page is %s, want %s", name, page, want)
			}
		})
		if got := fmt.Sprint(token+" ", err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		server.Close()
	}
}
