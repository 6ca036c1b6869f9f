package secret_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"stopgate/agent/secret"
	"stopgate/agent/secret/secrettest"
)

func TestEveryShapeIsFoundAndRedacted(t *testing.T) {
	for seed := range uint64(40) {
		for kind, keys := range secrettest.Keys(seed) {
			for _, key := range keys {
				for _, around := range []string{"@", `key = "@"`, "K=@\r\n", `"a\n@"`, "https://h/?k=@&x", "é @."} {
					text := strings.Replace(around, "@", key, 1)
					found := secret.Find(text)
					if len(found) != 1 || !strings.Contains(found[0].Kind, kind) || !strings.HasPrefix(text[found[0].Offset:], found[0].Value) {
						t.Fatalf("Find(%q) = %v, want one key of %s", text, found, kind)
					}
					if got, value := secret.Redact(text), found[0].Value; strings.Contains(got, value[len(value)-12:]) {
						t.Fatalf("Redact(%q) = %q", text, got)
					}
				}
			}
		}
	}
}

func TestPlaceholdersAndExamplesPass(t *testing.T) {
	part := func(json string) string { return base64.RawURLEncoding.EncodeToString([]byte(json)) + "." }
	begin, random := "-----BEGIN ", secrettest.Key()[4:]
	for _, parts := range [][]string{
		{"sk-ant-", "your-key-here"}, {"sk-ant-api03-", strings.Repeat("x", 95)}, {"sk-ant-api03-", random, "..."},
		{"sk-ant-", "put-the-key-from-the-console-in-this-place"}, {"sk-proj-", "abcdefghijklmnopqrstuvwxyz0123456789ABCDEF"},
		{"sk-", "fading-circle-with-a-rather-long-name-for-a-class"}, {"task-", random, random[:12]},
		{"AKIA", "IOSFODNN7EXAMPLE"}, {"AKIA", "1234567890ABCDEF"}, {"AKIA", "0000000000000000"}, {"ASIA", "PACIFIC"},
		{"aws_secret_access_key = ", "wJalrXUtnFEMI/K7MDENG/", "bPxRfiCYEXAMPLEKEY"}, {"AWS_SECRET_ACCESS_KEY=", "${AWS_SECRET}"},
		{"ghp_", strings.Repeat("a1", 18)}, {"ghp_", "16C7e42F292c6912", "E7710c838347Ae178B4a"}, {"ghp_", "[A-Za-z0-9]{36}"},
		{"ghp_", "FAKE", random[4:]}, {"AIza", "SyYOUR_API_KEY_GOES_RIGHT_HERE_0912"}, {"xoxb-", "1234567890-1234567890-AbCdEfGhIjKlMnOpQrStUvWx"},
		{"https://hooks.slack.com/services/", "T00000000/B00000000/", strings.Repeat("X", 24)}, {"hooks.slack.com/services/", "T024BE7LD/B024BE7LH/${TOKEN}"},
		{"hooks.slack.com/services/", "YOUR/WEBHOOK/URL"}, {"hooks.slack.com/services/", random[:24]},
		{"sk_test_", random[:24]}, {"sk_live_", "4eC39HqLyjWDarjt", "T1zdp7dc"}, {"pk_live_", random},
		{part(`{"alg":"HS256"}`), part(`{"name":"John Doe"}`), random}, {part(`{"alg":"none"}`), part(`{"sub":"7"}`)},
		{part(`{"alg":"HS256"}`), part(`{"sub":"7"}`), "signature"},
		{begin, "PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----"}, {`HasPrefix(s, "`, begin, `RSA PRIVATE KEY-----")`},
		{begin, "PUBLIC KEY-----\n", random, random}, {begin, "CERTIFICATE-----\n", random, random}, {begin, "PRIVATE KEY-----\n", random, random, "..."},
	} {
		if text := strings.Join(parts, ""); len(secret.Find(text)) > 0 {
			t.Errorf("Find(%q) = %v, want nothing", text, secret.Find(text))
		}
	}
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"go test ./... -run TestSum":                 "go test ./... -run TestSum",
		"tests pass: 12":                             "tests pass: 12",
		"API_TOKEN=hunter2 make":                     "API_TOKEN=[redacted] make",
		`tool --password "two words" x`:              `tool --password "[redacted]" x`,
		"curl -H 'Authorization: Bearer abc' h":      "curl -H 'Authorization: Bearer [redacted]' h",
		"psql postgres://me:pw@db.example.com/app":   "psql postgres://[redacted]@db.example.com/app",
		"use " + secrettest.Key() + " for the fetch": "use [redacted] for the fetch",
	} {
		if got := secret.Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, keys := range secrettest.Keys(1) {
		f.Add(keys[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, key := range secret.Find(text) {
			if !strings.HasPrefix(text[key.Offset:], key.Value) {
				t.Errorf("%v is not in %q", key, text)
			}
		}
		secret.Redact(text)
	})
}

func BenchmarkFind(b *testing.B) {
	for name, unit := range map[string]string{
		"code": "def read_items(self, max_count - 1):\n    return JSON.parse(self.task_id)\n", "prefixes": "sk-ant-", "headers": "-----BEGIN ", "tokens": "eyJ.",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				secret.Find(text)
			}
		})
	}
}
