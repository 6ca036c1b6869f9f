package metrics

import (
	"net/http"
	"testing"
)

func TestABusyServerIsThrottlingAndNotFailing(t *testing.T) {
	for _, c := range []struct {
		status           int
		retryAfter, want string
	}{{503, "1", "throttled"}, {429, "5", "throttled"}, {503, "", "failed"}, {500, "", "failed"}, {415, "", "invalid"}} {
		if got := batchOutcome(c.status, http.Header{"Retry-After": {c.retryAfter}}); got != c.want {
			t.Errorf("status %d with Retry-After %q is %s, want %s", c.status, c.retryAfter, got, c.want)
		}
	}
}
