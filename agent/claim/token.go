package claim

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a word, a phrase of the lexicon, a span of code or quoted text, or a mark.
type token struct {
	class      class
	sense      sense
	start, end int32 // in the source
	mood       mood
	form       form
	mark       byte // of punctuation, in its ASCII form
	known      bool // the lexicon has it
}

func (t token) is(c class) bool   { return t.class&c != 0 }
func (t token) says(s sense) bool { return t.sense&s != 0 }

// exists is false for the token that lies outside a clause.
func (t token) exists() bool { return t.end != 0 }

// plain reports whether t is a word of which little or nothing is known.
func (t token) plain() bool {
	return t.exists() && t.class == 0 && t.sense&^shading == 0 && t.mark == 0
}

// tokenizer cuts a range of its source into tokens.
type tokenizer struct {
	src    string
	tokens []token
}

func (z *tokenizer) text(t token) string { return z.src[t.start:t.end] }

// scan replaces the tokens with those of src[start:end].
func (z *tokenizer) scan(start, end int) {
	z.tokens = z.tokens[:0]
	s := z.src[:end]
	for i := start; i < end; {
		if s[i] == ' ' {
			i++
			continue
		}
		t := token{start: int32(i)}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case isHan(r):
			i = z.scanHan(s, i, &t)
		case isWordRune(r) || z.atClitic(s, i):
			i = scanWord(s, i, &t)
		default:
			i = scanMark(s, i, r, size, &t)
		}
		if t.class != 0 || t.mark != 0 || isWordRune(r) || t.known || isHan(r) {
			t.end = int32(i)
			z.tokens = append(z.tokens, t)
		}
	}
}

func isHan(r rune) bool { return 0x3400 <= r && r <= 0x9fff }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r)) || isDigit(byte(r))
	}
	return r < 0x2000 && unicode.IsLetter(r)
}

func wordAt(s string, i int) bool {
	r, _ := utf8.DecodeRuneInString(s[min(i, len(s)):])
	return isWordRune(r)
}

// apostrophe returns the length of the apostrophe at s[i], or 0.
func apostrophe(s string, i int) int {
	switch {
	case i >= len(s):
		return 0
	case s[i] == '\'':
		return 1
	case strings.HasPrefix(s[i:], "’"):
		return len("’")
	}
	return 0
}

// atClitic reports whether s[i] starts the second half of a contraction such as "it's".
func (z *tokenizer) atClitic(s string, i int) bool {
	n := apostrophe(s, i)
	return n > 0 && wordAt(s, i+n) && len(z.tokens) > 0 && int(z.tokens[len(z.tokens)-1].end) == i &&
		z.tokens[len(z.tokens)-1].mark == 0
}

// wordEnd returns the end of the word at s[i]. Paths, versions and "isn't" are single words.
func wordEnd(s string, i int) int {
	for i += apostrophe(s, i); i < len(s); {
		b := s[i]
		if isLetter(b) || isDigit(b) {
			i++
			continue
		}
		switch b {
		case ' ':
			return i
		case '-', '_', '.', '/':
			if !wordAt(s, i+1) {
				return i
			}
			i++
			continue
		case ',':
			if i+3 >= len(s) || !isDigit(s[i-1]) || !isDigit(s[i+1]) || !isDigit(s[i+3]) {
				return i
			}
			i++
			continue
		}
		if n := apostrophe(s, i); n > 0 && i+n < len(s) && s[i+n]|0x20 == 't' && !wordAt(s, i+n+1) {
			return i + n + 1
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if !isWordRune(r) {
			return i
		}
		i += size
	}
	return i
}

// scanWord reads the word, longest phrase, number or address at s[i] and returns its end.
func scanWord(s string, i int, t *token) int {
	end := wordEnd(s, i)
	if strings.HasPrefix(s[end:], "://") {
		t.class = address
		return addressEnd(s, end)
	}
	if strings.HasPrefix(s[end:], "()") {
		t.class = name
		return end + len("()")
	}
	var buf [maxEntry + 1]byte
	key, ok := appendKey(buf[:0], s[i:end])
	for reach := end; ok; {
		m := english.lookup(key)
		if m.known {
			t.class, t.sense, t.known, end = m.class, m.sense, true, reach
		}
		next := reach
		for next < len(s) && (s[next] == ' ' || s[next] == '*') {
			next++
		}
		if !m.opens || !wordAt(s, next) && (next > reach || apostrophe(s, next) == 0) {
			break
		}
		if next > reach {
			key = append(key, '_')
		}
		reach = wordEnd(s, next)
		key, ok = appendKey(key, s[next:reach])
	}
	if t.form = formOf(s[i:end]); !t.known {
		if t.class = shapeOf(s[i:end]); t.class == 0 && t.form == adverbial {
			t.class = adverb
		}
	}
	return end
}

func addressEnd(s string, i int) int {
	for i < len(s) && s[i] > ' ' && s[i] < utf8.RuneSelf && strings.IndexByte(")>]|*`\"", s[i]) < 0 {
		i++
	}
	return len(strings.TrimRight(s[:i], ".,;?!"))
}

// scanHan reads the longest entry at s[i], or one character, and returns its end.
// Characters that are in no entry join the unknown word before them.
func (z *tokenizer) scanHan(s string, i int, t *token) int {
	const width = 3 // of every character that isHan accepts
	end := i + width
	var buf [maxEntry]byte
	for reach := end; reach <= len(s) && reach-i <= maxEntry; reach += width {
		m := chinese.lookup(append(buf[:0], s[i:reach]...))
		if m.known {
			t.class, t.sense, t.known, end = m.class, m.sense, true, reach
		}
		if !m.opens {
			break
		}
	}
	if n := len(z.tokens) - 1; n >= 0 && t.class == 0 && t.sense == 0 {
		if last := z.tokens[n]; last.plain() && last.sense == 0 && int(last.end) == i && s[last.start] >= utf8.RuneSelf {
			t.start, z.tokens = last.start, z.tokens[:n]
		}
	}
	return end
}
