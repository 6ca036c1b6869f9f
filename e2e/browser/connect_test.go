package browser_test

import (
	"testing"
	"testing/fstest"

	"stopgate/server/app"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
)

func TestTheInstallLinesAreAccessible(t *testing.T) {
	a := apptest.Start(t, func(c *app.Config) { c.Agents = fstest.MapFS{} })
	b := signedIn(t, a, "lead@example.com", auth.Admin)
	for _, page := range []string{"setup", "machines", "account"} {
		b.Open("/" + page)
		b.See("curl -fsSL '"+a.URL+"/install.sh' | sh", "irm '"+a.URL+"/install.ps1' | iex")
		b.Audit(page + "-one-line")
	}
}
