package shipper

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
)

const (
	// requestTimeout lets a full batch, about 150 KB compressed, cross a slow line.
	requestTimeout = 30 * time.Second
	// maxReplyBytes is above an acknowledgement that refuses every event of a full batch.
	maxReplyBytes = 4 << 20
)

// client calls one server. Every error from its calls is a [*Failure], unless it is our own fault.
type client struct {
	server Server
	http   *http.Client
	// answered is the date on the last reply, or zero.
	answered time.Time
}

func newClient(server Server) (*client, error) {
	transport := &http.Transport{}
	if server.Proxy != "" {
		proxy, err := url.Parse(server.Proxy)
		if err != nil {
			return nil, errors.New("the saved proxy is not a valid URL: run stopgate join again")
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	if strings.HasPrefix(server.URL, "https:") || strings.HasPrefix(server.Proxy, "https:") {
		transport.TLSClientConfig = &tls.Config{RootCAs: server.roots(), MinVersion: tls.VersionTLS12}
	}
	return &client{server: server, http: &http.Client{
		Transport:     transport,
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func (c *client) close() { c.http.CloseIdleConnections() }

// hello returns the token's owner and the team's policy.
func (c *client) hello(ctx context.Context) (hello event.Hello, team policy.Team, err error) {
	if err := c.call(ctx, http.MethodGet, event.HelloPath, nil, &hello); err != nil {
		return hello, team, err
	}
	if hello.Service != event.Service {
		return hello, team, foreign(http.StatusOK)
	}
	if len(hello.Policy) > 0 && json.Unmarshal(hello.Policy, &team) != nil {
		// Without the list of remotes there is no knowing what may be sent.
		return hello, team, &Failure{Cause: CauseServer, Message: "the team's policy is in a form that this version cannot read"}
	}
	return hello, team, nil
}

// send returns once the server has acknowledged this very batch.
func (c *client) send(ctx context.Context, batch event.Batch) (event.Ack, error) {
	var body bytes.Buffer
	zip := gzip.NewWriter(&body)
	encoder := json.NewEncoder(zip)
	encoder.SetEscapeHTML(false)
	if err := errors.Join(encoder.Encode(batch), zip.Close()); err != nil {
		return event.Ack{}, fmt.Errorf("encode a batch: %w", err)
	}
	var ack event.Ack
	if err := c.call(ctx, http.MethodPost, event.EventsPath, body.Bytes(), &ack); err != nil {
		return ack, err
	}
	if ack.Service != event.Service || ack.Batch != batch.ID || ack.Accepted+len(ack.Refused) != len(batch.Events) {
		return ack, foreign(http.StatusOK)
	}
	for _, refusal := range ack.Refused {
		if refusal.Index < 0 || refusal.Index >= len(batch.Events) {
			return ack, foreign(http.StatusOK)
		}
	}
	return ack, nil
}

func (c *client) call(ctx context.Context, method, path string, sent []byte, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.server.URL+path, bytes.NewReader(sent))
	if err != nil {
		return fmt.Errorf("call the server: %w", err)
	}
	if c.server.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.server.Token)
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "stopgate/"+event.Version)
	if sent != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if path == event.EventsPath {
		request.Header.Set("Content-Encoding", "gzip")
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return unreachable(err).without(c.server.Token)
	}
	defer reply.Body.Close()
	c.answered, _ = http.ParseTime(reply.Header.Get("Date"))
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	switch {
	case reply.StatusCode != http.StatusOK:
		return refused(reply, body).without(c.server.Token)
	case err != nil:
		return unreachable(err).without(c.server.Token)
	case json.Unmarshal(body, answer) != nil:
		return foreign(http.StatusOK)
	}
	return nil
}
