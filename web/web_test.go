package web_test

import (
	"regexp"
	"strings"
	"testing"

	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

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

func TestABrowserGetsAPageWhateverGoesWrong(t *testing.T) {
	a := apptest.Start(t)
	c := a.Browser("dev@example.com", auth.Member)
	c.Get("/nowhere").Want(404).Has(`"code":"not_found"`)
	c.Header.Set("Accept", "text/html,*/*")
	c.Get("/nowhere").Want(404).Has("<h1>Not found</h1>")
	c.Get("/api/v1/nowhere").Want(404).Has(`"code":"not_found"`)
	a.DB.Close()
	c.Get("/").Want(503).Has("<h1>The database did not answer</h1>")
}
