package browser_test

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"testing"

	"stopgate/e2e/browser"
	"stopgate/e2e/harness"
	"stopgate/server/app"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/auth/providertest"
	"stopgate/server/store/storetest"
)

const password = "correct horse battery"

func TestFromFirstRunToAnInvitedMember(t *testing.T) {
	a := apptest.Start(t)
	b := signedIn(t, a, auth.DefaultAdmin, auth.Admin)
	b.See("Set up your team")
	b.Audit("setup")
	b.Fill("remotes", "example.com/acme/*")
	b.Fill("email", "lead@example.com")
	b.Fill("password", password)
	b.Follow("Finish setup")
	b.See("The team is set up", "lead@example.com")

	b.Fill("service", "github-actions")
	b.Follow("Create token")
	b.See("sg_ship_")
	b.Fill("email", "dev@example.com")
	b.Follow("Invite")
	b.Audit("people")
	invitation := b.Text(".copyable pre")
	b.Follow("Sign out")

	b.Open(invitation)
	b.Audit("invitation")
	b.Press(password)
	b.Follow("Set password and sign in")
	b.Follow("dev@example.com")
	b.Fill("name", "Weekly report")
	b.Follow("Create token")
	b.Audit("account")
	b.Open("/people")
	b.See("For admins only")
	b.Follow("Sign out")

	b.Open("/people")
	b.Fill("email", "lead@example.com")
	b.Fill("password", "a mistake")
	b.Follow("Sign in")
	b.See("do not match")
	b.Audit("sign-in-refused")
	b.Press(password)
	b.Follow("Sign in")
	b.Follow("dev@example.com")
	b.Audit("person")
	b.Follow("Revoke")
	b.See("The token is revoked")
	b.Fill("confirm", "dev@example.com")
	b.Follow("Erase")
	b.See("The person is erased")
	b.Follow("Admin log")
	b.See("person.erase", "policy.save")
	b.Audit("admin-log")
}

func TestJoiningThroughSingleSignOn(t *testing.T) {
	provider := providertest.Start(t)
	provider.Says(providertest.Person("dev@example.com"), nil)
	a := apptest.Start(t, func(c *app.Config) {
		c.Auth.OIDC = provider.Client()
		c.Auth.OIDC.Domains = []string{"example.com"}
	})
	m, b := harness.NewMachine(t), browser.New(t, a.URL)

	page, _, finish := startJoin(t, m, a.URL)
	b.Open(page)
	b.Audit("sign-in-provider")
	b.Follow("Continue with single sign-on")
	b.Follow("This is not mine")
	if said, err := finish(); err == nil || !strings.Contains(said, "turned down") {
		t.Errorf("a join that was turned down printed %q (%v)", said, err)
	}

	_, code, finish := startJoin(t, m, a.URL)
	b.Open("/join")
	b.Audit("join-code")
	b.Press(strings.ToLower(code))
	b.Follow("Continue")
	b.See(code, "dev@example.com", "laptop")
	b.Audit("join")
	b.Follow("Connect")
	b.Audit("join-done")
	if said, err := finish(); err != nil || !strings.Contains(said, "Joined "+a.URL+" as dev@example.com") || strings.Contains(said, "sg_ship") {
		t.Fatalf("a confirmed join printed %q (%v)", said, err)
	}
	m.Run("flush")
	storetest.Expect(t, a.DB, `SELECT m.name, t.name FROM machines m JOIN tokens t ON t.id = m.token_id`, "(laptop,laptop)")

	// A change of address makes no new person, so joining again keeps the machine and its backlog.
	storetest.Exec(t, a.DB, `UPDATE users SET email = 'renamed@example.com'`)
	page, _, finish = startJoin(t, m, a.URL)
	b.Open(page)
	b.Follow("Connect")
	if said, err := finish(); err != nil || !strings.Contains(said, "again as renamed@example.com") {
		t.Errorf("joining again printed %q (%v)", said, err)
	}
}

// startJoin runs stopgate join with no token. It returns the page and the code that it prints, and a function that waits for the rest.
func startJoin(t *testing.T, m *harness.Machine, url string) (page, code string, finish func() (string, error)) {
	t.Helper()
	join := m.Command(harness.Program(t, "stopgate"), "join", url, "--name", "laptop")
	out, err := join.StdoutPipe()
	if join.Stderr = join.Stdout; err == nil {
		err = join.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	printed, offer := bufio.NewReader(out), regexp.MustCompile(`http\S+code=(\S+)`)
	for {
		line, err := printed.ReadString('\n')
		if err != nil {
			t.Fatalf("stopgate join printed no page: %v", join.Wait())
		}
		if match := offer.FindStringSubmatch(line); match != nil {
			return match[0], match[1], func() (string, error) {
				rest, _ := io.ReadAll(printed)
				return string(rest), join.Wait()
			}
		}
	}
}
