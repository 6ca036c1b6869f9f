package api_test

import (
	"net/url"
	"testing"

	"stopgate/server/app/apptest"
	"stopgate/server/auth"
)

func TestTheTeamsTables(t *testing.T) {
	a := apptest.Start(t)
	admin, member := a.Browser("lead@example.com", auth.Admin), a.Token("dev@example.com", auth.Read)
	member.Get("/api/v1/policy").Want(200).Has(`{"rows":[]}`)
	admin.PostForm("/setup", url.Values{"remotes": {"example.com/acme"}}).Want(303)
	admin.PostForm("/policy", url.Values{"project": {"app"}, "loose-ends": {"off"}, "note": {"=1+1"}, "base": {"1"}, "step": {"save"}}).Want(303)
	admin.PostForm("/account/tokens", url.Values{"name": {"laptop"}, "scope": {"ship"}}).Want(200)

	member.Get("/api/v1/policy.csv").Want(200).Has("version,setting,project,value\n2,remotes,,example.com/acme\n2,loose-ends,app,off\n")
	member.Get("/api/v1/policy-versions.csv").Want(200).Has(",lead@example.com,'=1+1,loose-ends → off in app\n1,")
	member.Get("/api/v1/policy-versions?limit=1").Has(`"version":2`, `"next":"2"`).Lacks("First run")
	member.Get("/api/v1/policy-versions?limit=1&after=2").Has("First run").Lacks(`"next"`)
	member.Get("/api/v1/policy-versions?after=x").Want(400)

	member.Get("/api/v1/tokens").Want(200).Has("dev@example.com").Lacks("laptop")
	admin.Get("/api/v1/tokens").Has("dev@example.com", "laptop").Lacks("sg_")
	admin.Get("/api/v1/people.csv").Has("id,email,role,service,sign_in,disabled,tokens,", "\n2,dev@example.com,member,false,none,false,1,")
	admin.Get("/api/v1/admin-log?limit=1").Has(`"actor":"lead@example.com","action":"token.create"`).Lacks("policy.save")
}
