// Package secret finds credentials in text.
package secret

import (
	"encoding/base64"
	"slices"
	"strings"
)

// Key is an unmistakable credential.
type Key struct {
	// Kind names it for people, as in "an AWS access key".
	Kind string
	// Value is the credential, or the first line of a private key, and Offset where that starts.
	Value  string
	Offset int
}

// A shape is how one provider writes one kind of key.
type shape struct {
	kind, prefix string
	// anchor is the position in the prefix of one of [anchors].
	anchor int
	// read returns the key in a text that starts with the prefix, and how far it has looked.
	read func(s *shape, text string) (value string, seen int)
	// alphabet, least and most describe what follows the prefix. A most of 0 sets no limit.
	alphabet    alphabet
	least, most int
}

// anchors are bytes that are rare in code, and of which every prefix has one.
// Searching for them is many times faster than searching for each prefix.
const anchors = "-_IJk"

const pemBegin = "-----BEGIN "

var shapes = [...]shape{
	{"an Anthropic API key", "sk-ant-", 2, readToken, urlSafe, 32, 0},
	{"an OpenAI API key", "sk-proj-", 2, readToken, urlSafe, 32, 0},
	{"an OpenAI API key", "sk-svcacct-", 2, readToken, urlSafe, 32, 0},
	{"an OpenAI API key", "sk-admin-", 2, readToken, urlSafe, 32, 0},
	{"an OpenAI API key", "sk-", 2, readToken, alphanumeric, 40, 64},
	{"an AWS access key", "AKIA", 2, readToken, capitals, 16, 16},
	{"an AWS access key", "ASIA", 2, readToken, capitals, 16, 16},
	{"an AWS secret key", "secret_access_key", 6, readAssigned, base64Standard, 40, 40},
	{"an AWS secret key", "SECRET_ACCESS_KEY", 6, readAssigned, base64Standard, 40, 40},
	{"a GitHub token", "ghp_", 3, readToken, alphanumeric, 36, 0},
	{"a GitHub token", "gho_", 3, readToken, alphanumeric, 36, 0},
	{"a GitHub token", "ghu_", 3, readToken, alphanumeric, 36, 0},
	{"a GitHub token", "ghs_", 3, readToken, alphanumeric, 36, 0},
	{"a GitHub token", "ghr_", 3, readToken, alphanumeric, 36, 0},
	{"a GitHub token", "github_pat_", 6, readToken, urlSafe, 50, 0},
	{"a Google API key", "AIza", 1, readToken, urlSafe, 35, 35},
	{"a Google client secret", "GOCSPX-", 6, readToken, urlSafe, 28, 28},
	{"a Slack token", "xoxb-", 4, readSlack, urlSafe, 20, 0},
	{"a Slack token", "xoxp-", 4, readSlack, urlSafe, 20, 0},
	{"a Slack token", "xoxa-", 4, readSlack, urlSafe, 20, 0},
	{"a Slack token", "xoxr-", 4, readSlack, urlSafe, 20, 0},
	{"a Slack token", "xoxs-", 4, readSlack, urlSafe, 20, 0},
	{"a Slack token", "xoxe-", 4, readSlack, urlSafe, 20, 0},
	{"a Slack token", "xapp-", 4, readSlack, urlSafe, 20, 0},
	{"a Slack webhook URL", "hooks.slack.com/", 3, readWebhook, base64Standard, 18, 0},
	{"a Stripe key", "sk_live_", 2, readToken, alphanumeric, 24, 0},
	{"a Stripe key", "rk_live_", 2, readToken, alphanumeric, 24, 0},
	// The shorter test keys are the shared ones of Stripe's manual.
	{"a Stripe key", "sk_test_", 2, readToken, alphanumeric, 50, 0},
	{"a Stripe key", "rk_test_", 2, readToken, alphanumeric, 50, 0},
	{"a Stripe webhook secret", "whsec_", 5, readToken, alphanumeric, 32, 0},
	{"a JSON Web Token", "eyJ", 2, readJWT, urlSafe, 20, 0},
	{"a private key", pemBegin, 8, readPEM, base64Standard, 40, 0},
}

// Find returns, in order, the keys in a text that are neither placeholders nor
// documented examples. It takes time in proportion to the text.
func Find(text string) (keys []Key) {
	for _, anchor := range []byte(anchors) {
		// The bytes that stand before the anchor in some prefix rule out most of its other uses.
		var ends [256]bool
		for i := range shapes {
			if s := &shapes[i]; s.prefix[s.anchor] == anchor {
				ends[s.prefix[s.anchor-1]] = true
			}
		}
		for at := 1; at < len(text); at++ {
			next := strings.IndexByte(text[at:], anchor)
			if next < 0 {
				break
			}
			if at += next; ends[text[at-1]] {
				var key Key
				if key, at = keyAround(text, at); key.Value != "" {
					keys = append(keys, key)
				}
			}
		}
	}
	slices.SortFunc(keys, func(a, b Key) int { return a.Offset - b.Offset })
	return keys
}

// keyAround returns the key, if any, whose anchor stands at a position, and the last position that it looked at.
func keyAround(text string, at int) (key Key, last int) {
	for i := range shapes {
		s := &shapes[i]
		start := at - s.anchor
		if start < 0 || text[start] != s.prefix[0] || !strings.HasPrefix(text[start:], s.prefix) || !startsWord(text, start) {
			continue
		}
		value, seen := s.read(s, text[start:])
		if value != "" && !documented(value) {
			key = Key{s.kind, value, start + strings.Index(text[start:], value)}
		}
		return key, max(at, start+seen-1)
	}
	return key, at
}

// startsWord also takes a written "\n" for a gap.
func startsWord(text string, at int) bool {
	return at == 0 || !alphanumeric.has(text[at-1]) || at > 1 && text[at-2] == '\\'
}

// body returns the run of the shape's alphabet that a text starts with, and whether a key is that long.
func (s *shape) body(text string) (body string, fits bool) {
	body = s.alphabet.run(text)
	rest := text[len(body):]
	cut := strings.HasPrefix(rest, "...") || strings.HasPrefix(rest, "…") || strings.HasPrefix(rest, "***") || rest != "" && alphanumeric.has(rest[0])
	return body, !cut && len(body) >= s.least && (s.most == 0 || len(body) <= s.most)
}

func readToken(s *shape, text string) (value string, seen int) {
	body, fits := s.body(text[len(s.prefix):])
	if seen = len(s.prefix) + len(body); fits && !placeholder(body) {
		value = text[:seen]
	}
	return value, seen
}

// readSlack judges a token by its last part: those before it are ids.
func readSlack(s *shape, text string) (value string, seen int) {
	body, fits := s.body(text[len(s.prefix):])
	last := body[strings.LastIndexByte(body, '-')+1:]
	if seen = len(s.prefix) + len(body); fits && len(last) >= s.least && !placeholder(last) {
		value = text[:seen]
	}
	return value, seen
}

// readWebhook judges a URL by the last part of its path, which follows a kind and at least two ids.
func readWebhook(s *shape, text string) (value string, seen int) {
	body, fits := s.body(text[len(s.prefix):])
	last := body[strings.LastIndexByte(body, '/')+1:]
	if seen = len(s.prefix) + len(body); fits && strings.Count(body, "/") >= 3 && len(last) >= s.least && !placeholder(last) {
		value = text[:seen]
	}
	return value, seen
}

// readAssigned reads a key that only the name before it gives away.
func readAssigned(s *shape, text string) (value string, seen int) {
	rest := strings.TrimLeft(text[len(s.prefix):], " \t=:\"'\\")
	body, fits := s.body(rest)
	if fits && !placeholder(body) {
		value = body
	}
	return value, len(text) - len(rest) + len(body)
}

func readJWT(s *shape, text string) (value string, seen int) {
	header := s.alphabet.run(text)
	rest, ok := strings.CutPrefix(text[len(header):], ".")
	if !ok || !strings.HasPrefix(rest, "ey") {
		return "", len(header)
	}
	claims := s.alphabet.run(rest)
	rest, ok = strings.CutPrefix(rest[len(claims):], ".")
	signature, fits := s.body(rest)
	seen = len(text) - len(rest) + len(signature)
	decoded, _ := base64.RawURLEncoding.DecodeString(claims) // What does decode is enough to judge by.
	sample := slices.ContainsFunc([]string{"John Doe", "supabase-demo", `"iss":"joe"`}, func(mark string) bool { return strings.Contains(string(decoded), mark) })
	if ok && fits && !sample && !placeholder(signature) {
		value = text[:seen]
	}
	return value, seen
}

const (
	// pemWindow reaches past a key's headers and its predictable first lines.
	pemWindow = 600
	// minPEMBody is a little less than the shortest private key, Ed25519's.
	minPEMBody = 60
)

// readPEM finds a private key's body however its lines are broken, quoted or escaped.
func readPEM(s *shape, text string) (value string, seen int) {
	label, window, _ := strings.Cut(text[len(s.prefix):min(len(text), pemWindow)], "-----")
	if !strings.HasSuffix(strings.TrimSuffix(label, " BLOCK"), "PRIVATE KEY") {
		return "", 0
	}
	window, _, _ = strings.Cut(window, "-----")
	total := 0
	for rest := window; rest != ""; {
		line, fits := s.body(rest)
		if fits && !placeholder(line) {
			if total += len(line); value == "" {
				value = line
			}
		}
		skip := max(1, len(line))
		if rest[0] == '\\' {
			skip = min(2, len(rest))
		}
		rest = rest[skip:]
	}
	if total < minPEMBody {
		value = ""
	}
	return value, len(s.prefix) + len(label) + len(window)
}
