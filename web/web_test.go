package web_test

import (
	"regexp"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestOverview(t *testing.T) {
	a := apptest.Start(t)
	admin := a.Browser("lead@example.com", auth.Admin)
	admin.Get("/").Want(200).Has("stopgate join " + a.URL)

	block, old, markup := apptest.Block(), apptest.Stop(), apptest.Stop()
	old.Time, markup.Project = apptest.Now.AddDate(0, 0, -20), "<script>alert(1)</script>"
	a.Token("dev@example.com", auth.Ship).Ship(block, apptest.Result(block, event.ResultCaught), old, markup,
		apptest.Request("m", event.Tokens{Output: 1_500_000}))
	admin.Get("/").Want(200).Lacks("<script>alert").
		Has("<dt>Stops</dt><dd>2</dd>", "<dd>50.0%</dd>", "<dd>1.5M</dd>", "<dd>$22.50</dd>", "[0,0,0,0,0,0,2]", "<td>unproven-claim</td>", "<td>caught</td>")
	admin.Get("/?days=30").Has("<dt>Stops</dt><dd>3</dd>")
	admin.Get("/?days=1&tz=Asia/Kolkata").Has("[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2,0,0,0,0,0,0]", "Jun 10, 17:30")
	admin.Get("/?project=" + apptest.Project).Has("<dt>Stops</dt><dd>1</dd>")
	admin.Get("/?from=0002-01-01").Want(400)
	a.Browser("dev@example.com", auth.Member).Get("/").Has("unproven-claim")
	a.Browser("other@example.com", auth.Member).Get("/").Has("<dt>Blocks</dt><dd>1</dd>").Lacks("unproven-claim")
}

func TestEveryAssetOfTheLayoutIsServed(t *testing.T) {
	c := apptest.Start(t).Anonymous()
	paths := regexp.MustCompile(`/static/[^"]+`).FindAllString(c.Get("/sign-in").Has("/static/style.css").Body, -1)
	for _, path := range paths {
		if caching := c.Get(path).Want(200).Header.Get("Cache-Control"); !strings.Contains(caching, "immutable") {
			t.Errorf("%s: Cache-Control is %q, want immutable", path, caching)
		}
	}
	c.Get("/static/").Want(404)
}
