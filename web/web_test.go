package web_test

import (
	"regexp"
	"strings"
	"testing"

	"stopgate/server/app/apptest"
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
