package shipper

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"stopgate/agent/event"
)

const (
	// The back-off doubles from firstRetry to lastRetry, which is how late a recovery can be noticed.
	firstRetry = 2 * time.Second
	lastRetry  = 2 * time.Minute
	// slowRetry is for failures that usually wait for a person.
	slowRetry = 10 * time.Minute
	// maxRetry bounds Retry-After, so that one wrong header cannot silence a machine for days.
	maxRetry = time.Hour
	// maxMessageBytes bounds text from a server that is kept and shown.
	maxMessageBytes = 400
)

// Cause is the kind of a [Failure].
type Cause string

// The causes. The data is kept after every one of them.
const (
	CauseNetwork     Cause = "network"
	CauseCertificate Cause = "certificate"
	CauseForeign     Cause = "foreign" // something other than a stopgate server answered
	CauseToken       Cause = "token"
	CauseNotFound    Cause = "not_found"
	CauseTooLarge    Cause = "too_large"
	CauseBusy        Cause = "busy"
	CauseServer      Cause = "server"
)

// Failure is a call that the server did not answer as asked.
type Failure struct {
	Cause Cause `json:"cause"`
	// Message may hold any text that the other end chose.
	Message string `json:"message"`

	status int
	// ours says that the reply was in the error format of a stopgate server.
	ours       bool
	retryAfter time.Duration
}

func (f *Failure) Error() string { return f.Message }

// Remedy says what a person can do about the failure.
func (f *Failure) Remedy() string {
	switch f.Cause {
	case CauseNetwork:
		return "Check the address, the network or VPN, and that the server is running. If the proxy has changed, run stopgate join again."
	case CauseCertificate:
		return "Check the server's certificate. For a private certificate authority, run stopgate join with --ca-file."
	case CauseForeign:
		return "Check the address. A proxy or sign-in page in front of the server must let /api/v1/ through."
	case CauseToken:
		return "Run stopgate join again, through the browser or with a new ship token."
	case CauseNotFound:
		return "Check the address, and that a proxy in front of the server passes /api/v1/ on."
	case CauseTooLarge:
		return "Raise the limit on request size in the proxy in front of the server."
	case CauseBusy:
		return "Wait: the server asked for fewer requests."
	default:
		return "If this lasts, ask the server's operator to look at its log."
	}
}

func unreachable(err error) *Failure {
	if call, ok := errors.AsType[*url.Error](err); ok {
		err = call.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Failure{Cause: CauseCertificate, Message: "the server is not trusted: " + err.Error()}
	}
	return &Failure{Cause: CauseNetwork, Message: "the server cannot be reached: " + err.Error()}
}

func foreign(status int) *Failure {
	return &Failure{Cause: CauseForeign, Message: fmt.Sprintf("the answer (HTTP %d) is not from a stopgate server", status), status: status}
}

// refused classifies a reply other than 200.
func refused(reply *http.Response, body []byte) *Failure {
	f := foreign(reply.StatusCode)
	f.retryAfter = retryAfter(reply.Header.Get("Retry-After"), time.Now())
	var problem event.Problem
	f.ours = f.status >= http.StatusBadRequest && json.Unmarshal(body, &problem) == nil && problem.Service == event.Service
	if f.ours {
		f.Cause = CauseServer
	}
	switch status := f.status; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		if f.ours {
			f.Cause = CauseToken
		}
	case status == http.StatusNotFound:
		f.Cause = CauseNotFound
	case status == http.StatusRequestEntityTooLarge:
		f.Cause = CauseTooLarge
	case status == http.StatusTooManyRequests:
		f.Cause = CauseBusy
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		f.Cause = CauseServer
	}
	if f.Cause != CauseForeign {
		f.Message = fmt.Sprintf("the server answered %d %s", f.status, http.StatusText(f.status))
	}
	if f.ours && problem.Message != "" {
		f.Message += ": " + problem.Message
	}
	return f
}

// without makes the message fit to keep: short, and with no token in it even if the other end echoed it.
func (f *Failure) without(token string) *Failure {
	if token != "" {
		f.Message = strings.ReplaceAll(f.Message, token, "[token]")
	}
	f.Message = shorten(f.Message)
	return f
}

func shorten(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxMessageBytes)], "")
}

func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 63); err == nil {
		return time.Duration(min(seconds, uint64(maxRetry/time.Second))) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), maxRetry)
	}
	return 0
}

// final reports whether our own server will never take a batch of this many events.
func (f *Failure) final(events int) bool {
	return f.ours && (f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity ||
		f.Cause == CauseTooLarge && events <= 1)
}

// backOff returns the wait after this many failures in a row. The jitter keeps
// a team's machines from all coming back in the same second.
func (f *Failure) backOff(failures int) time.Duration {
	wait := min(firstRetry<<min(max(failures-1, 0), 16), lastRetry)
	if f.status == http.StatusUnauthorized || f.status == http.StatusForbidden || f.status == http.StatusNotFound {
		wait = slowRetry
	}
	return max(wait/2+rand.N(wait/2), f.retryAfter) //nolint:gosec // Jitter is no secret.
}
