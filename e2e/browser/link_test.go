package browser_test

import (
	"testing"

	"stopgate/server/app/apptest"
	"stopgate/server/auth"
)

func TestSignInWithALinkAndOut(t *testing.T) {
	b := signedIn(t, apptest.Start(t), "dev@example.com", auth.Member)
	b.See("Overview", "dev@example.com")
	b.Follow("Sign out")
	b.Open("/")
	if at := b.Location(); at != auth.SignInPath {
		t.Errorf("after signing out, / leads to %s, want %s", at, auth.SignInPath)
	}
	b.Audit("sign-in")
}
