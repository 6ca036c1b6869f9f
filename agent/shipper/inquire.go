package shipper

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

// Inquiry asks the team's server things for a person's command, through the proxy and with the CA saved at join.
type Inquiry struct{ client *client }

// Inquire fails with [ErrNotJoined] on a machine that has no server. The caller closes the inquiry.
func Inquire(dir home.Dir) (*Inquiry, error) {
	m, err := loadMembership(dir)
	if err != nil {
		return nil, err
	} else if !m.joined() {
		return nil, ErrNotJoined
	}
	c, err := newClient(m.Server)
	return &Inquiry{c}, err
}

// Close frees the connection.
func (i *Inquiry) Close() { i.client.close() }

// Exposed reports whether answers cross a network that could change them.
func (i *Inquiry) Exposed() bool {
	_, err := parseAddress(i.client.server.URL, false)
	return err != nil
}

// Hello checks the token. It returns the server's clock to the second, or the zero time if the answer had no date.
func (i *Inquiry) Hello(ctx context.Context) (clock time.Time, err error) {
	_, _, err = i.client.hello(ctx)
	return i.client.answered, err
}

// Release describes the agents that the server hands out.
func (i *Inquiry) Release(ctx context.Context) (release event.Release, err error) {
	if err = i.client.call(ctx, http.MethodGet, event.ReleasePath, nil, &release); err == nil && release.Service != event.Service {
		err = foreign(http.StatusOK)
	}
	return release, err
}

// Agent starts the download of an [event.AgentFile]. Only the context limits how long it may take.
func (i *Inquiry) Agent(ctx context.Context, file string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, i.client.server.URL+event.AgentPath+file, nil)
	if err != nil {
		return nil, fmt.Errorf("call the server: %w", err)
	}
	patient := *i.client.http
	patient.Timeout = 0
	reply, err := patient.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	if reply.StatusCode != http.StatusOK {
		defer reply.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes)) // The status says enough.
		return nil, refused(reply, body).without("")
	}
	return reply.Body, nil
}
