package claim

import "strings"

// maxSpan is how far, in bytes, the end of a quotation or a code span is looked for.
const maxSpan = 2048

// scanMark reads the mark or span that r starts at s[i] and returns its end.
// It leaves t without a class or a mark for what means nothing, such as emphasis.
func scanMark(s string, i int, r rune, size int, t *token) int {
	end := i + size
	switch r {
	case '`':
		for end < len(s) && s[end] == '`' {
			end++
		}
		if stop, ok := spanEnd(s, end, s[i:end]); ok {
			t.class = name | codeClass(strings.Trim(s[i:stop], "` "))
			return stop
		}
	case '"', '“', '「', '『', '‘', '\'', '~':
		if stop, ok := quotationEnd(s, i, r, end); ok {
			t.class = quotation
			return stop
		}
	case '<':
		if strings.HasPrefix(s[end:], "!--") {
			if stop, ok := spanEnd(s, end, "-->"); ok {
				return stop
			}
		}
	case '✅', '✓', '✔', '☑', '🟢':
		t.class = tick
	case '❌', '✗', '✘', '🔴', '⬜', '☐', '⏳':
		t.class = cross
	case '+', '&', '、':
		t.class = and
	case '-':
		if strings.HasPrefix(s[end:], "-") {
			end++
		}
		if end == len(s) || s[end] == ' ' {
			t.mark = '-'
		}
	case '.':
		if !wordAt(s, end) && !strings.HasPrefix(s[end:], "/") {
			t.mark = '.'
		}
	case ':':
		if end == len(s) || !isDigit(s[end]) || i == 0 || !isLetter(s[i-1]) {
			t.mark = ':'
		}
	default:
		t.mark = markOf(r)
	}
	return end
}

func markOf(r rune) byte {
	switch r {
	case ',', ';', '?', '(', ')', '|', '\n':
		return byte(r)
	case '!', '。', '！', '…':
		return '.'
	case '，', '·', '•':
		return ','
	case '；':
		return ';'
	case '：':
		return ':'
	case '？':
		return '?'
	case '（':
		return '('
	case '）':
		return ')'
	case '—', '–', '→':
		return '-'
	}
	return 0
}

func spanEnd(s string, from int, closer string) (int, bool) {
	n := strings.Index(s[from:min(len(s), from+maxSpan)], closer)
	return from + n + len(closer), n >= 0
}

// quotationEnd finds the end of the quoted or struck-out text that r opens at s[i:from].
func quotationEnd(s string, i int, r rune, from int) (int, bool) {
	switch r {
	case '“':
		return spanEnd(s, from, "”")
	case '「':
		return spanEnd(s, from, "」")
	case '『':
		return spanEnd(s, from, "』")
	case '~':
		if !strings.HasPrefix(s[from:], "~") {
			return 0, false
		}
		return spanEnd(s, from+1, "~~")
	}
	if i > 0 && (isLetter(s[i-1]) || isDigit(s[i-1])) {
		return 0, false // inches, or a plural's apostrophe
	}
	if r == '"' {
		return spanEnd(s, from, `"`)
	}
	for j := from; j < min(len(s), from+maxSpan/8); j++ {
		if n := apostrophe(s, j); n > 0 && !wordAt(s, j+n) {
			return j + n, true
		}
	}
	return 0, false
}
