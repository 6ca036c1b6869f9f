package shipper

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

const (
	// joinPoll is how soon the terminal follows a click in the browser.
	joinPoll = time.Second
	// maxJoinWait ends the wait whatever the server says.
	maxJoinWait = time.Hour
)

// AwaitToken gets a ship token by way of a browser. It calls show with a short
// code and the page that confirms it, and waits until a person has answered there.
func AwaitToken(ctx context.Context, dir home.Dir, options Options, show func(page, code string)) (string, error) {
	l := options.over(earlierLink(dir, options.Server.URL))
	c, err := newClient(l.Server)
	if err != nil {
		return "", err
	}
	defer c.close()
	var offer event.JoinOffer
	if err := c.ask(ctx, event.JoinPath, event.JoinRequest{Name: cmp.Or(l.Name, runtime.GOOS+"/"+runtime.GOARCH)}, &offer); err != nil {
		return "", err
	}
	if offer.Service != event.Service {
		return "", foreign(http.StatusOK)
	}
	show(l.Server.URL+event.JoinPage+"?code="+url.QueryEscape(offer.Code), offer.Code)

	expired := time.After(min(time.Duration(offer.Seconds)*time.Second, maxJoinWait))
	for answer := (event.JoinAnswer{}); answer.State != event.JoinExpired; {
		err := c.ask(ctx, event.JoinTokenPath, event.JoinClaim{Secret: offer.Secret}, &answer)
		switch {
		case err != nil && !passing(err):
			return "", err
		case answer.State == event.JoinApproved:
			return answer.Token, nil
		case answer.State == event.JoinDenied:
			return "", errors.New("the code was turned down in the browser")
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-expired:
			if err != nil {
				return "", err
			}
			answer.State = event.JoinExpired
		case <-time.After(joinPoll):
		}
	}
	return "", errors.New("the code expired before anyone confirmed it: run stopgate join again")
}

// passing reports whether a failure may be over by the next try, as when the server restarts.
func passing(err error) bool {
	f, ok := errors.AsType[*Failure](err)
	return ok && (f.Cause == CauseNetwork || f.Cause == CauseBusy || f.status >= http.StatusInternalServerError)
}

func (c *client) ask(ctx context.Context, path string, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return fmt.Errorf("encode a request: %w", err)
	}
	return c.call(ctx, http.MethodPost, path, body, answer)
}
