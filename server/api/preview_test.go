package api_test

import (
	"html"
	"net/url"
	"regexp"
	"testing"

	"stopgate/server/app/apptest"
	"stopgate/server/auth"
)

func TestThePreviewIsATable(t *testing.T) {
	a := apptest.Start(t)
	work(a, "first", apptest.Project)
	work(a, "second", "tools")
	admin := a.Browser("lead@example.com", auth.Admin)
	download := func(page apptest.Answer) apptest.Answer {
		link := regexp.MustCompile(`/api/v1/policy-preview\.csv[^"]*`).FindString(page.Want(200).Body)
		return admin.Get(html.UnescapeString(link)).Want(200)
	}
	const header = "rule,fired,did_block,would_block\n"
	download(admin.PostForm("/policy", url.Values{"project": {"tools"}, "unproven-claim": {"warn"}})).Has(header + "unproven-claim,1,1,0\n")
	admin.Get("/api/v1/policy-preview?audit=on").Has(`{"rows":[{"rule":"unproven-claim","fired":2,"did_block":2,"would_block":0}]}`)
	admin.Get("/api/v1/policy").Has(`{"rows":[]}`)

	admin.PostForm("/policy", url.Values{"unproven-claim": {"off"}, "step": {"save"}, "base": {"0"}}).Want(303)
	admin.PostForm("/policy", url.Values{"unproven-claim": {"block"}, "step": {"save"}, "base": {"1"}}).Want(303)
	download(admin.Get("/policy/versions/1")).Has(header + "unproven-claim,2,2,0\n")
	download(admin.PostForm("/policy", url.Values{"unproven-claim": {""}})).Has(header + "unproven-claim,2,2,2\n")
	admin.Get("/api/v1/policy-preview").Has(`{"rows":[]}`)
	for query, want := range map[string]string{
		"version=3": "version:", "version=x": "version:", "loose-ends=soon": "must be off", "audit=1": "on or off", "remotes=/srv": "git remote", "project=a/*": "pattern",
	} {
		admin.Get("/api/v1/policy-preview?" + query).Want(400).Has(want)
	}
}
