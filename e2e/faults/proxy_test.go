package faults

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"stopgate/agent/event"
)

// canary is in every record's local detail.
const canary = "this text must stay on the machine"

// proxy stands between the machine and the server.
type proxy struct {
	URL string
	// batch gets a value when a batch has been read and is about to be passed on.
	batch chan struct{}
	// toLose is how many more acknowledgements to drop, and lost is how many were.
	toLose, lost atomic.Int64
}

func newProxy(t *testing.T, server string) *proxy {
	target, err := url.Parse(server)
	must(t, err)
	p, onward := &proxy{batch: make(chan struct{})}, httputil.NewSingleHostReverseProxy(target)
	onward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	onward.ModifyResponse = func(reply *http.Response) error {
		if reply.Request.URL.Path != event.EventsPath || reply.StatusCode != http.StatusOK || p.toLose.Load() <= 0 {
			return nil
		}
		p.toLose.Add(-1)
		p.lost.Add(1)
		return errors.New("lost after the commit")
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		if zip, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			if text, _ := io.ReadAll(zip); bytes.Contains(text, []byte(canary)) {
				t.Error("local detail left the machine")
			}
			select {
			case p.batch <- struct{}{}:
			default:
			}
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		onward.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	p.URL = front.URL
	return p
}
