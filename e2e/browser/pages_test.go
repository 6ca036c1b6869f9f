package browser_test

import (
	"strings"
	"testing"

	"stopgate/demo"
	"stopgate/e2e/browser"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
)

var reportPaths = strings.Fields("/ /projects /models /blocks /stops /sessions /plans /rules /usage /machines")

func nameOf(path string) string {
	if path == "/" {
		return "overview"
	}
	return strings.NewReplacer("/", "-", "?", "-", "=", "-").Replace(path[1:])
}

// filled returns a server with a synthetic history, and its admin's browser.
func filled(t *testing.T, events int) (*apptest.App, *browser.Browser) {
	t.Helper()
	a := apptest.Start(t)
	if _, err := (demo.Scale{People: 12, Projects: 8, Days: 60, Events: events}).Fill(t.Context(), a.Auth, a.URL, apptest.Now); err != nil {
		t.Fatal(err)
	}
	return a, signedIn(t, a, demo.Lead, auth.Admin)
}

func TestEveryFullPageIsAccessible(t *testing.T) {
	_, b := filled(t, 25_000)
	for _, path := range append([]string{"/plans?show=handoffs", "/usage?by=day", "/usage/prices", "/machines/events"}, reportPaths...) {
		// Fewer rows have the same markup, and axe takes its time over each.
		b.Open(path + map[bool]string{true: "&", false: "?"}[strings.Contains(path, "?")] + "limit=12")
		b.Await(`document.querySelector("tbody tr") && document.querySelectorAll("[data-chart]").length === document.querySelectorAll("canvas").length`)
		b.Audit(nameOf(path))
	}
	b.Open("/projects")
	b.Follow("example.com")
	b.See("Compare models")
	b.Click("May 12")
	b.See("Time zone")
	b.Audit("project")
	b.Open("/blocks?show=disputed&days=90")
	b.Open(browser.Eval[string](b, `document.querySelector("tbody a").href`))
	b.See("Was this block right?", "Timeline", "The developer disputed")
	b.Audit("block")
	b.Follow("The whole session")
	b.See("Session start")
	b.Audit("session")
}

func TestEveryEmptyPageIsAccessibleAndSaysWhatToDo(t *testing.T) {
	a := apptest.Start(t)
	b := signedIn(t, a, "dev@example.com", auth.Member)
	for _, path := range reportPaths {
		b.Open(path)
		b.See("stopgate join " + a.URL)
		b.Audit("empty-" + nameOf(path))
	}
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Stop())
	b.Open("/blocks?project=elsewhere")
	b.See("Clear the filters")
	b.Audit("empty-filtered")
	b.Open("/?from=soon")
	b.See("must be a date")
	b.Audit("error")
}
