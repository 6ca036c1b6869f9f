package guard

import (
	"fmt"
	"path"
	"strings"
	"unicode"

	"stopgate/agent/evidence"
	"stopgate/agent/shell"
)

// BoxFaults lists everything that keeps a person from answering the questions well.
func BoxFaults(boxes []evidence.Box, leastSentences int) (faults []string) {
	for i, box := range boxes {
		where := fmt.Sprintf("Question %d", i+1)
		title := func(part, text string) {
			if word, kind := codeWord(text); word != "" {
				faults = append(faults, fmt.Sprintf("%s: the %s has %s, %s. Say it in the user's words.", where, part, kind, quote(word)))
			}
		}
		prose := func(text string, option bool) {
			for _, phrase := range pointers(text, option) {
				faults = append(faults, fmt.Sprintf("%s: %s points at text that the reader has to look for. Write that text out here.", where, quote(phrase)))
			}
		}
		title("header", box.Header)
		prose(box.Text, false)
		for _, option := range box.Options {
			where = fmt.Sprintf("Question %d, option %s", i+1, quote(option.Label))
			title("label", option.Label)
			if n := countSentences(option.Description); n < leastSentences {
				faults = append(faults, fmt.Sprintf("%s: the description has %d of the %d sentences that it needs.", where, n, leastSentences))
			}
			prose(option.Label, true)
			prose(option.Description, true)
		}
	}
	return faults
}

// maxQuoteRunes is enough to tell which text is meant.
const maxQuoteRunes = 80

func quote(text string) string { return fmt.Sprintf("%.*q", maxQuoteRunes, text) }

// codeWord returns the first word of a title that only a programmer would write, and what it is.
func codeWord(title string) (word, kind string) {
	// Chinese sets no space around a name.
	for field := range strings.FieldsFuncSeq(title, func(r rune) bool {
		return unicode.IsSpace(r) || isHan(r) || strings.ContainsRune("，。：；（）、", r)
	}) {
		word := strings.TrimRight(strings.TrimLeft(field, `("'“‘[*`+"`"), `"'”’]*,;:!?.`+"`")
		if !strings.Contains(word, "(") {
			word = strings.TrimRight(word, ")`")
		}
		switch name := strings.TrimLeft(word, "-"); {
		case name == "":
		case name != word && unicode.IsLetter(rune(name[0])):
			return word, "a flag"
		case fileName(word):
			return word, "a file name"
		case identifier(word), strings.HasPrefix(field, "`"):
			return word, "a code identifier"
		}
	}
	return "", ""
}

const fileTypes = "go py js jsx mjs cjs ts tsx rs rb java kt swift c h cc cpp hpp cs php ex exs lua sh bash zsh ps1 sql proto vue svelte " +
	"json jsonl yaml yml toml ini cfg conf xml csv md mdx rst txt html css scss lock mod env tf log templ ipynb gradle mk"

// fileName leaves out products that are named like a file, and words joined by a slash.
func fileName(word string) bool {
	lower := strings.ToLower(word)
	ext := path.Ext(lower)
	stem := strings.TrimSuffix(path.Base(lower), ext)
	switch {
	case strings.Contains(word, "://"):
		return false
	case ext == ".js" && shell.OneOf(stem, "node next nuxt vue react three d3 chart express nest angular ember alpine solid moment day p5 auth pdf video"):
		return false
	case ext != "" && shell.OneOf(ext[1:], fileTypes), shell.OneOf(word, "Makefile Dockerfile Gemfile Procfile Jenkinsfile"):
		return true
	case word[0] == '.':
		return len(word) > 4 && word == lower && word[1] != '.' // .gitignore, but not .NET
	}
	folder, rest, nested := strings.Cut(word, "/")
	return nested && (folder == "~" || rest == "" && len(folder) > 1 || folder == "" && strings.Contains(rest, "/") ||
		shell.OneOf(folder, "src lib pkg cmd internal"))
}

// identifier leaves out names such as GitHub, iOS and PostgreSQL, which have humps too.
func identifier(word string) bool {
	humps, last := 0, 0
	for i := 1; i+1 < len(word); i++ {
		before, c, after := rune(word[i-1]), word[i], rune(word[i+1])
		switch {
		case !isWordByte(word[i-1]):
		case c == '_' && unicode.IsLetter(after), c == ':' && after == ':':
			return true
		case c == '(' && word[i:] != "(s)" && word[i:] != "(es)" && !unicode.IsUpper(after) && !unicode.IsDigit(after) && i > 1:
			return true
		case c == '.' && i > 1 && unicode.IsLower(rune(word[0])) && unicode.IsUpper(after) && unicode.IsLower(before):
			return true
		case i > 1 && unicode.IsLower(before) && 'A' <= c && c <= 'Z' && unicode.IsLower(after):
			humps, last = humps+1, i
		}
	}
	const roles = "Service Manager Controller Handler Factory Provider Error Exception Client Config Repository Store Helper Util Utils Impl Builder Context Options"
	if word[0] == '$' || word[0] == '_' {
		return len(word) > 2 && !unicode.IsDigit(rune(word[1]))
	}
	return humps > 0 && !strings.ContainsAny(word, "-/+") && (unicode.IsLower(rune(word[0])) || humps > 1 || shell.OneOf(word[last:], roles))
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func countSentences(text string) (n int) {
	for _, sentence := range sentences(text) {
		if strings.ContainsFunc(sentence, unicode.IsLetter) {
			n++
		}
	}
	return n
}

// sentences splits text at line ends and full stops, but not inside "e.g.", "1.5" or "a.go".
func sentences(text string) (list []string) {
	start, word := 0, 0
	for i, r := range text {
		end := i + len(string(r))
		switch r {
		case ' ', '(':
			word = end
			continue
		case '\n', '。', '！', '？':
		case '.', '!', '?':
			for end < len(text) && strings.IndexByte(`"')*`, text[end]) >= 0 {
				end++
			}
			rest := strings.TrimLeft(text[end:], "”’")
			before := strings.ToLower(text[max(word, i-len("approx ")):i])
			midway := len(rest) > 1 && unicode.IsLower(rune(rest[1])) && shell.OneOf(before, "etc min sec ms")
			if rest != "" && !unicode.IsSpace(rune(rest[0])) || midway || r == '.' && shell.OneOf(before, "e.g i.e vs cf approx incl mr ms. mrs dr") {
				continue
			}
		default:
			continue
		}
		list, start, word = append(list, text[start:end]), end, i+1
	}
	return append(list, text[start:])
}
