package secret

import "strings"

// An alphabet is the set of bytes in which a key is written.
type alphabet uint8

const (
	capitals       alphabet = iota // A to Z, and digits
	alphanumeric                   // letters and digits
	urlSafe                        // those, "-" and "_"
	base64Standard                 // those, "+" and "/"
)

func (a alphabet) has(c byte) bool {
	switch {
	case 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
		return true
	case 'a' <= c && c <= 'z':
		return a != capitals
	}
	return a == urlSafe && (c == '-' || c == '_') || a == base64Standard && (c == '+' || c == '/')
}

// run returns the start of a text that is in the alphabet.
func (a alphabet) run(text string) string {
	for i := range len(text) {
		if !a.has(text[i]) {
			return text[:i]
		}
	}
	return text
}

// minDistinct is how many different characters all but one in a million of the shortest keys have.
const minDistinct = 7

// placeholder reports whether a key's body was made up: it has a telling word, or too little in it is random.
func placeholder(body string) bool {
	lower := strings.ToLower(body)
	for word := range strings.FieldsSeq("example sample placeholder redacted dummy changeme replace insert xxxxx your fake mock test secret token invalid") {
		// A short word turns up by chance in a long key, but seldom in one letter case.
		if at := strings.Index(lower, word); at >= 0 && (len(word) > 4 || body[at+1:at+4] == word[1:] || body[at:at+4] == strings.ToUpper(word)) {
			return true
		}
	}
	var seen [256]bool
	distinct, predictable := 0, 0
	for i := range len(lower) {
		if c := lower[i]; !seen[c] {
			seen[c] = true
			distinct++
		}
		if i > 0 && lower[i]-lower[i-1] <= 1 {
			predictable++
		}
	}
	// Words joined by hyphens, as in a CSS class, have no capitals and next to no digits.
	digits := len(body) - len(strings.Map(dropDigit, body))
	return distinct < minDistinct || predictable > len(body)*3/5 || lower == body && digits < len(body)/6
}

func dropDigit(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}

// documented reports whether a key is one that its provider prints as an example, going by a part of it.
func documented(key string) bool {
	const parts = "4eC39HqLyjWDarjt BQokikJOvBiI2HlW 16C7e42F292c6912 1B4a2e77838347a7 DaGmWKa4JsXZ " +
		"SflKxwRJSMeKKF2Q dozjgNryP4J3jVmN dBjftJeZ4CVP"
	for part := range strings.FieldsSeq(parts) {
		if strings.Contains(key, part) {
			return true
		}
	}
	return false
}
