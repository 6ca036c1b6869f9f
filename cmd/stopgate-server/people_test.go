//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/pflag"

	"stopgate/server/app"
)

func TestPeopleFromTheCommandLine(t *testing.T) {
	dir := t.TempDir()
	server, url, _ := serve(t, dir)
	defer func() { _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait() }()

	wantStatus(t, output(t, dir, "recover", "--user", "Lead@example.com"), "", 200)
	var exported struct {
		Account []struct{ Email, Role string }
	}
	err := json.Unmarshal([]byte(output(t, dir, "person", "export", "--user", "lead@example.com")), &exported)
	if got := fmt.Sprint(exported.Account); err != nil || got != "[{lead@example.com admin}]" {
		t.Errorf("the exported account is %s (%v), want lead@example.com as an admin", got, err)
	}

	ci := output(t, dir, "token", "create", "--service", "ci", "--scope", "ship")
	if out, err := command(t, dir, "person", "erase", "--user", "ci").CombinedOutput(); err == nil || !strings.Contains(string(out), "--yes") {
		t.Errorf("erasing without --yes printed %q (%v)", out, err)
	}
	wantStatus(t, url+"/api/v1/hello", ci, 200)
	output(t, dir, "person", "erase", "--user", "ci", "--yes")
	wantStatus(t, url+"/api/v1/hello", ci, 401)
}

func TestSignInFlags(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("\ufeffs3cret\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const provider = "--oidc-issuer=https://id.example.com|--oidc-client-id=gate|"
	for args, want := range map[string]string{
		"":                                    "[] <nil>",
		"--trusted-proxies=10.0.0.0/8, ::1,":  "[10.0.0.0/8 ::1/128] <nil>",
		"--trusted-proxies=proxy":             `"proxy" is not an address`,
		provider:                              "anyone with an account",
		provider + "--oidc-domains= ":         "anyone with an account",
		provider + "--oidc-domains=*.example": "not one domain",
		"--oidc-domains=example.com":          "--oidc-issuer",
		"--oidc-issuer=http://id.example.com": "https://",
		"--oidc-issuer=http://127.0.0.1:1":    "needs --oidc-client-id",
		provider + "--oidc-groups=Eng Team|--oidc-domains=@Example.com, example.org|--oidc-client-secret-file=" + secret: "gate s3cret [] [example.com example.org] [Eng Team] groups}",
	} {
		var options peopleOptions
		var config app.Config
		flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
		options.addFlags(flags)
		if err := flags.Parse(strings.Split(args, "|")); err != nil {
			t.Fatal(err)
		}
		err := options.apply(&config)
		if got := fmt.Sprint(config.Auth.TrustedProxies, config.Auth.OIDC, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}
