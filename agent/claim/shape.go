package claim

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// shapeOf classes a word that no table has: a number, a name, or checks joined by slashes.
func shapeOf(word string) class {
	if isDigit(word[0]) {
		switch n, _, ok := count(word); {
		case ok && n == 0:
			return number | none
		case ok:
			return number
		}
		return 0
	}
	if len(word) > 1 && word[0]|0x20 == 'v' && isDigit(word[1]) {
		return 0 // a version
	}
	if strings.IndexByte(word, '/') >= 0 {
		var checks class
		for w := range strings.SplitSeq(word, "/") {
			c := english.word(w).class & checkNoun
			if c == 0 {
				return name | codeClass(word)
			}
			checks |= c
		}
		return checks
	}
	if hasPrefixFold(word, "post-") {
		return adverb // post-rebase
	}
	for i := 1; i < len(word); i++ {
		b := word[i]
		humped := 'A' <= b && b <= 'Z' && 'a' <= word[i-1] && word[i-1] <= 'z'
		if b == '_' || b == '.' && len(word) > len("e.g") || humped {
			return name | codeClass(word)
		}
	}
	if isErrorName(word) {
		return problem
	}
	return 0
}

func isErrorName(word string) bool {
	return hasSuffixFold(word, "exception") || hasSuffixFold(word, "error")
}

// count reads "1,204" or "9/12". For a single number the total is the number itself.
func count(word string) (n, total int, ok bool) {
	first, second, ratio := strings.Cut(strings.ReplaceAll(word, ",", ""), "/")
	if !ratio {
		second = first
	}
	n, err := strconv.Atoi(first)
	if err != nil {
		return 0, 0, false
	}
	total, err = strconv.Atoi(second)
	return n, total, err == nil
}

// codeClass says which check a command or a name stands for, if any.
func codeClass(code string) class {
	if !strings.ContainsRune(code, ' ') {
		if m := english.word(code); m.class&checkNoun != 0 && m.class&ambiguous == 0 {
			return m.class & (checkNoun | part)
		}
		if isErrorName(code) {
			return problem
		}
		if isDocument(code) {
			return chore
		}
		if hasPrefixFold(code, "test") || strings.Contains(code, "_test") || strings.Contains(code, ".test") || strings.Contains(code, ".spec") {
			return testsNoun | part
		}
		if strings.ContainsAny(code, "./_(") {
			return 0
		}
	}
	var found class
	for w := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == ' ' || r == ':' }) {
		m := english.word(w)
		if c := m.class & checkNoun; c != 0 && m.class&ambiguous == 0 && found&^checksNoun == 0 {
			found = c
		}
		if found == 0 && (hasPrefixFold(w, "assemble") || hasPrefixFold(w, "compile")) {
			found = buildNoun // Gradle's tasks
		}
		if found == 0 && strings.EqualFold(w, "analyze") && len(w) < len(code) {
			found = lintNoun
		}
		if found == 0 && hasSuffixFold(w, "unittest") {
			found = testsNoun
		}
	}
	return found
}

func isDocument(path string) bool {
	return hasSuffixFold(path, ".md") || hasSuffixFold(path, ".mdx") || hasSuffixFold(path, ".rst") || hasSuffixFold(path, ".adoc")
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// marksSkip reports whether code is a marker that skips tests or singles one out.
func marksSkip(code string) bool {
	for w := range strings.FieldsFuncSeq(code, func(r rune) bool { return r >= utf8.RuneSelf || !isLetter(byte(r)) && r != '_' && r != '-' }) {
		if english.word(w).sense&weakened != 0 || strings.EqualFold(w, "only") || strings.EqualFold(w, "ignore") {
			return true
		}
	}
	return false
}

func formOf(word string) form {
	for _, e := range englishEndings {
		if word[len(word)-1]|0x20 == e.suffix[len(e.suffix)-1] && hasSuffixFold(word, e.suffix) {
			return e.form
		}
	}
	return base
}
