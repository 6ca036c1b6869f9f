// Package apptest runs the whole server on loopback, on a database of its own.
// A package that uses it calls storetest.Main from its TestMain.
package apptest

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/app"
	"stopgate/server/auth"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

// Now is what the server's clock always shows.
var Now = time.Date(2026, 6, 10, 12, 0, 0, 0, time.UTC)

// App is a running server.
type App struct {
	URL    string
	DB     *store.Store
	Auth   *auth.Service
	Routes chi.Routes
	t      testing.TB
}

// Start runs a server on a new database until the test ends.
func Start(t testing.TB, change ...func(*app.Config)) *App {
	return StartOn(t, storetest.URL(t), change...)
}

// StartOn runs a server on a given database, which others may share.
func StartOn(t testing.TB, databaseURL string, change ...func(*app.Config)) *App {
	t.Helper()
	db, log := storetest.Open(t, databaseURL), slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	config := app.Config{DB: db, Log: log, Now: func() time.Time { return Now }}
	for _, apply := range change {
		apply(&config)
	}
	router := app.New(config)
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	must(t, db.SetURL(t.Context(), server.URL))
	return &App{server.URL, db, &auth.Service{DB: db, Log: log}, router, t}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// User returns a user with a role, made if need be.
func (a *App) User(email string, role auth.Role) auth.User {
	user, err := a.Auth.EnsureUser(a.t.Context(), email)
	must(a.t, err)
	storetest.Exec(a.t, a.DB, `UPDATE users SET role = $2 WHERE id = $1`, user.ID, role)
	user.Role = role
	return user
}

// Client makes requests as one caller. It keeps cookies and follows no redirect.
type Client struct {
	// Header goes with every request.
	Header http.Header
	// Machine heads every batch.
	Machine event.Machine
	app     *App
	http    http.Client
}

// Anonymous returns a client with no credentials.
func (a *App) Anonymous() *Client {
	jar, err := cookiejar.New(nil)
	must(a.t, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{http.Header{}, event.Machine{ID: event.NewID(Now)}, a, http.Client{Jar: jar, CheckRedirect: stay}}
}

// Token returns a client with a new token of a user, who is a member if new.
func (a *App) Token(email string, scope auth.Scope) *Client {
	user, err := a.Auth.EnsureUser(a.t.Context(), email)
	must(a.t, err)
	token, err := a.Auth.CreateToken(a.t.Context(), user, scope)
	must(a.t, err)
	c := a.Anonymous()
	c.Header.Set("Authorization", "Bearer "+token)
	return c
}

// Link returns the secret of a new sign-in link.
func (a *App) Link(user auth.User) string {
	link, err := a.Auth.CreateLink(a.t.Context(), user)
	must(a.t, err)
	return strings.TrimPrefix(link, a.URL+auth.SignInPath+"?link=")
}

// Browser returns a client that has signed in.
func (a *App) Browser(email string, role auth.Role) *Client {
	c := a.Anonymous()
	c.PostForm(auth.SignInPath, url.Values{"link": {a.Link(a.User(email, role))}}).Want(http.StatusSeeOther)
	return c
}

// Answer is a response, read whole.
type Answer struct {
	Status int
	Header http.Header
	Body   string
	t      testing.TB
	asked  string
}

// Do sends a request with a JSON body, if any.
func (c *Client) Do(method, path, body string) Answer {
	return c.send(method, path, "application/json", body)
}

// Get fetches a path.
func (c *Client) Get(path string) Answer { return c.Do(http.MethodGet, path, "") }

// PostForm submits a form.
func (c *Client) PostForm(path string, form url.Values) Answer {
	return c.send(http.MethodPost, path, "application/x-www-form-urlencoded", form.Encode())
}

func (c *Client) send(method, path, contentType, body string) Answer {
	t := c.app.t
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.app.URL+path, strings.NewReader(body))
	must(t, err)
	request.Header = c.Header.Clone()
	request.Header.Set("Content-Type", contentType)
	response, err := c.http.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return Answer{response.StatusCode, response.Header, string(text), t, method + " " + path}
}

// Want ends the test unless the status is the given one.
func (a Answer) Want(status int) Answer {
	a.t.Helper()
	if a.Status != status {
		a.t.Fatalf("%s: status %d, want %d\n%s", a.asked, a.Status, status, a.Body)
	}
	return a
}

// Has checks that the body holds each text.
func (a Answer) Has(texts ...string) Answer {
	a.t.Helper()
	for _, text := range texts {
		if !strings.Contains(a.Body, text) {
			a.t.Errorf("%s: no %q in\n%s", a.asked, text, a.Body)
		}
	}
	return a
}

// Lacks checks that the body does not hold a text.
func (a Answer) Lacks(text string) Answer {
	a.t.Helper()
	if strings.Contains(a.Body, text) {
		a.t.Errorf("%s: unwanted %q in\n%s", a.asked, text, a.Body)
	}
	return a
}

// Into decodes a JSON body.
func (a Answer) Into(value any) {
	a.t.Helper()
	must(a.t, json.Unmarshal([]byte(a.Body), value))
}
