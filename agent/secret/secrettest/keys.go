// Package secrettest makes up keys at run time, so that no file holds text that a scanner would take for one.
package secrettest

import (
	"encoding/base64"
	"math/rand/v2"
)

const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	letters  = capitals + "abcdefghijklmnopqrstuvwxyz0189"
)

// Keys returns one made-up key of each shape, by a word of the kind that it must be found as. The same seed gives the same keys.
func Keys(seed uint64) map[string][]string {
	source := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // The keys open nothing.
	random := func(alphabet string, n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[source.IntN(len(alphabet))]
		}
		return string(text)
	}
	part := func(json string) string { return base64.RawURLEncoding.EncodeToString([]byte(json)) + "." }
	pem := func(label, newline string) string {
		return "-----BEGIN " + label + "-----" + newline + random(letters+"+/", 64) + newline + random(letters, 64) + newline + "-----END " + label + "-----"
	}
	return map[string][]string{
		"Anthropic": {"sk-ant-api03-" + random(letters+"-_", 93) + "AA"},
		"OpenAI":    {"sk-proj-" + random(letters+"-_", 120), "sk-" + random(letters, 48)},
		"AWS":       {"AKIA" + random(capitals, 16), "aws_secret_access_key = " + random(letters+"+/", 40)},
		"GitHub":    {"ghp_" + random(letters, 36), "github_pat_" + random(letters, 22) + "_" + random(letters, 59)},
		"Google":    {"AIza" + random(letters+"-_", 35)},
		"Slack":     {"xoxb-1234567890-1234567890123-" + random(letters, 24), "xoxp-11-22-33-" + random("0123456789abcdef", 32)},
		"webhook URL": {
			"hooks.slack.com/services/T0" + random(capitals, 7) + "/B0" + random(capitals, 9) + "/" + random(letters, 24),
			"hooks.slack.com/triggers/T0" + random(capitals, 7) + "/123456789/" + random("0123456789abcdef", 32),
		},
		"Stripe":    {"sk_live_" + random(letters, 24), "sk_test_" + random(letters, 99)},
		"Web Token": {part(`{"alg":"HS256"}`) + part(`{"sub":"7","role":"admin"}`) + random(letters+"-_", 43)},
		"private":   {pem("RSA PRIVATE KEY", "\n"), pem("PRIVATE KEY", `\n`), pem("PGP PRIVATE KEY BLOCK", "\r\n  ")},
	}
}

// Key returns one made-up key, of GitHub's shape.
func Key() string { return Keys(1)["GitHub"][0] }
