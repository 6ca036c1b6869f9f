package secret

import "strings"

// Mask stands where a credential was.
const Mask = "[redacted]"

// Redact masks whatever may be a credential in a command or a sentence. It errs
// towards masking: beside what [Find] finds, values of names such as "token", passwords in URLs, and any
// long run of mixed letters and digits.
func Redact(text string) string {
	if i := strings.Index(text, pemBegin); i >= 0 {
		return Redact(text[:i]) + Mask
	}
	var out strings.Builder
	from := 0
	for _, key := range Find(text) {
		if key.Offset >= from {
			out.WriteString(text[from:key.Offset] + Mask)
			from = key.Offset + len(key.Value)
		}
	}
	return redactWords(out.String() + text[from:])
}

func redactWords(text string) string {
	var out strings.Builder
	// named says that the last word announced a credential.
	named := false
	for text != "" {
		gap := len(text) - len(strings.TrimLeft(text, separators))
		out.WriteString(text[:gap])
		quote := byte(0)
		if gap > 0 && gap < len(text) && (text[gap-1] == '"' || text[gap-1] == '\'') {
			quote = text[gap-1]
		}
		text = text[gap:]
		end := strings.IndexAny(text, separators)
		if named && quote != 0 {
			end = strings.IndexByte(text, quote)
		}
		if end < 0 {
			end = len(text)
		}
		word := text[:end]
		text = text[end:]
		if scheme := strings.ToLower(word); named && word != "" && scheme != "bearer" && scheme != "basic" && scheme != "token" {
			word, named = Mask, false
		} else if !named {
			named = announces(word, text)
		}
		out.WriteString(redactWord(word))
	}
	return out.String()
}

const separators = " \t\r\n\"'`=,;&()"

// announces reports whether a word, followed by the rest of the text, is the name of a credential.
func announces(word, rest string) bool {
	assigns := strings.HasPrefix(word, "--") || strings.HasSuffix(word, ":") || strings.HasPrefix(strings.TrimLeft(rest, " \"'"), "=")
	name := strings.ToLower(strings.TrimSuffix(word, ":"))
	if name == "bearer" {
		return true
	}
	for _, suffix := range [...]string{"token", "secret", "password", "passwd", "pass", "pwd", "key", "auth", "authorization", "credentials", "cookie"} {
		// "tests pass: 12" and "key: value" are prose.
		if assigns && strings.HasSuffix(name, suffix) && (name != "pass" && name != "key" || !strings.HasSuffix(word, ":")) {
			return true
		}
	}
	return false
}

// minRandomRun is shorter than any provider's key, and longer than most identifiers that mix letters and digits.
const minRandomRun = 20

func redactWord(word string) string {
	if scheme, rest, ok := strings.Cut(word, "://"); ok {
		if at := strings.LastIndexByte(rest, '@'); at >= 0 {
			word = scheme + "://" + Mask + rest[at:]
		}
	}
	var out strings.Builder
	for part := range strings.SplitAfterSeq(word, "/") {
		if random(part) {
			part = Mask + part[len(strings.TrimSuffix(part, "/")):]
		}
		out.WriteString(part)
	}
	return out.String()
}

// random reports whether a word is long and keeps switching between digits and letters, as keys do and names do not.
func random(word string) bool {
	switches, last := 0, false
	for _, c := range []byte(word) {
		digit := '0' <= c && c <= '9'
		if digit != last {
			switches++
		}
		last = digit
	}
	return len(word) >= minRandomRun && switches >= 4 && strings.Count(word, "_")+strings.Count(word, ".") < len(word)/8+1
}
