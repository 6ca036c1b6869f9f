package browser_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"stopgate/e2e/browser"
	"stopgate/e2e/harness"
)

func TestAPolicyChangeAltersARealHooksDecision(t *testing.T) {
	server, m := harness.NewServer(t), harness.NewMachine(t)
	b := browser.New(t, server.URL)
	m.Git("remote", "add", "origin", "git@example.com:acme/app.git")
	// stop ships, which fetches the policy, and then ends a turn that changed code and checked nothing.
	stop := func(reply, wantRule string) {
		t.Helper()
		m.Run("flush")
		s := m.Session()
		s.Prompt("Fix the sum.")
		s.Edit("calc.go", "a - b", "a + b")
		s.Say(reply)
		got := m.Hook(s.StopPayload())
		if (got.Decision == "block") != (wantRule != "") || !strings.Contains(got.Reason, wantRule) {
			t.Fatalf("after %q the hook answered %+v, want a block by %q", reply, got, wantRule)
		}
		m.Run("flush")
	}
	// choose moves a rule's mode by keyboard.
	choose := func(rule, keys string) {
		t.Helper()
		browser.Eval[bool](b, `document.querySelector("[name='`+rule+`']:checked").focus(), true`)
		b.Press(keys)
	}
	const claim, silent = "All tests pass.", "I changed the sign."

	b.SignIn(strings.TrimSpace(server.Run("login-link", "--user", "lead@example.com")))
	b.Open("/policy/versions")
	b.Audit("policy-history-empty")
	b.Open("/setup")
	b.Fill("remotes", "example.com/acme/*")
	b.Follow("Finish setup")
	m.Join(server)
	stop(claim, "")
	stop(silent, "")

	b.Follow("Policy")
	b.See("The team is in audit until")
	b.Click("End the audit period now")
	choose("unverified-change", kb.ArrowLeft)
	b.Audit("policy")
	b.Follow("Preview changes")
	if got := strings.Join(strings.Fields(b.Text(".effect")), " "); got != "Newly blocked 2 No longer blocked 0 Stops in all 2" {
		t.Errorf("the preview says %q, want both stops blocked", got)
	}
	b.Audit("policy-review")
	stop(silent, "")
	b.Fill("note", "The audit week looked right")
	b.Follow("Save as version 2")
	stop(silent, "stopgate[unverified-change]")

	b.Fill("project", "example.com/acme/app")
	b.Follow("Open")
	choose("unverified-change", kb.ArrowRight)
	b.Follow("Preview changes")
	b.Follow("Keep editing")
	b.Audit("policy-project")
	b.Follow("Preview changes")
	b.Follow("Save as version 3")
	stop(silent, "")
	stop(claim, "stopgate[unproven-claim]")

	b.Follow("History")
	b.See("The audit week looked right", "lead@example.com")
	b.Audit("policy-history")
	b.Follow("Version 2")
	b.Audit("policy-version")
	b.Follow("Roll back to version 2")
	stop(silent, "stopgate[unverified-change]")

	// A project outside the team's remotes keeps the developer's own modes, and is not reported.
	reported := server.Summary()
	m.Git("remote", "set-url", "origin", "git@example.com:dev/diary.git")
	stop(silent, "")
	if now := server.Summary(); now != reported {
		t.Errorf("a personal project took the totals from %+v to %+v", reported, now)
	}

	b.Follow("Sign out")
	b.SignIn(strings.TrimSpace(server.Run("login-link", "--user", "dev@example.com")))
	b.Follow("Policy")
	b.Audit("policy-member")

	// The cached policy decides when the server is gone.
	m.Git("remote", "set-url", "origin", "git@example.com:acme/app.git")
	server.Stop()
	s := m.Session()
	s.Prompt("Fix the sum.")
	s.Edit("calc.go", "a - b", "a + b")
	s.Say(silent)
	if got := m.Hook(s.StopPayload()); !strings.Contains(got.Reason, "stopgate[unverified-change]") {
		t.Errorf("offline, the hook answered %+v, want a block by the team's policy", got)
	}
}
