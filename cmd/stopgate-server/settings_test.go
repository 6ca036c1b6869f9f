package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASecretIsTheSameHoweverItWasSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	for saved, want := range map[string]string{
		"ab": "ab", "ab\n": "ab", "\r\n ab \r\n\r\n": "ab", "\ufeffab\r\n": "ab", "\xff\xfea\x00b\x00\r\x00\n\x00": "ab",
		"": "", " \n": "", "ab\ncd\n": "",
	} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readSecret("--file", path); got != want || (err != nil) != (want == "") {
			t.Errorf("%q reads as %q (%v), want %q", saved, got, err, want)
		}
	}
}

func TestMistakesInADeploymentNameTheirCause(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("short", []byte("secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for flags, want := range map[string]string{
		"--tls-cert a":             "go together",
		"--tls-cert a --tls-key b": "needs a --public-url",
		"--tls-cert a --tls-key b --public-url http://example.com":    "needs a --public-url",
		"--tls-cert short --tls-key b --public-url https://localhost": "its key b",
		"--metrics-token-file short":                                  "at least 16",
		"--database-url-file missing":                                 "--database-url-file: open missing",
		"--database-url-file short --database-url x":                  "not both",
	} {
		root := rootCommand()
		root.SetErr(io.Discard)
		root.SetArgs(strings.Fields("serve --data-dir data --listen 127.0.0.1:0 " + flags))
		if err := root.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error that says %q", flags, err, want)
		}
	}
}
