package plan

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words is a text in lower case with a space before and after each word, and
// nothing else. A Chinese character is a word. Its methods take phrases in the
// same form, separated by "|": lists in constants cost nothing at start.
type words string

func wordsOf(text string) words {
	out := append(make([]byte, 0, len(text)+2), ' ')
	gap := func() {
		if out[len(out)-1] != ' ' {
			out = append(out, ' ')
		}
	}
	for _, r := range text {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			out = append(out, byte(r))
		case 'A' <= r && r <= 'Z':
			out = append(out, byte(r)+'a'-'A')
		case r == '\'' || r == '’':
		case r <= unicode.MaxASCII || !unicode.IsLetter(r):
			gap()
		case unicode.Is(unicode.Han, r):
			gap()
			out = append(append(out, string(r)...), ' ')
		default:
			out = append(out, string(unicode.ToLower(r))...)
		}
	}
	gap()
	return words(out)
}

// has reports whether one of the phrases stands anywhere.
func (w words) has(phrases string) bool {
	// The first two bytes of the words rule out most phrases without a search.
	var starts [256]bool
	for i := 2; i < len(w); i++ {
		if w[i-2] == ' ' {
			starts[w[i-1]*31+w[i]] = true
		}
	}
	for phrase := range strings.SplitSeq(phrases, "|") {
		if len(phrase) > 1 && !starts[phrase[0]*31+phrase[1]] {
			continue
		}
		for rest := string(w); phrase != ""; {
			at := strings.Index(rest, phrase)
			if at < 0 {
				break
			}
			if at > 0 && rest[at-1] == ' ' && rest[at+len(phrase)] == ' ' {
				return true
			}
			rest = rest[at+1:]
		}
	}
	return false
}

// opens reports whether the text starts with one of the phrases.
func (w words) opens(phrases string) bool {
	// Only the phrases that start with the first word need a look.
	first, _, _ := strings.Cut(string(w[min(1, len(w)):]), " ")
	for at := 0; first != ""; at++ {
		next := strings.Index(phrases[at:], first)
		if next < 0 {
			break
		}
		if at += next; at == 0 || phrases[at-1] == '|' {
			if phrase, _, _ := strings.Cut(phrases[at:], "|"); len(w) > len(phrase)+1 && w[len(phrase)+1] == ' ' && string(w[1:len(phrase)+1]) == phrase {
				return true
			}
		}
	}
	return false
}

// closes reports whether the text ends with one of the phrases.
func (w words) closes(phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, "|") {
		if at := len(w) - len(phrase) - 1; at > 0 && w[at-1] == ' ' && string(w[at:len(w)-1]) == phrase {
			return true
		}
	}
	return false
}

// affirmed returns the text without each "do not" and the word that it denies.
func (w words) affirmed() words {
	fields := strings.Fields(strings.ReplaceAll(string(w), " do not ", " not "))
	kept := " "
	for i, word := range fields {
		if !among(word, "not|dont|never") && (i == 0 || !among(fields[i-1], "not|dont|never")) {
			kept += word + " "
		}
	}
	return words(kept)
}

// only reports whether every word is in the list.
func (w words) only(list string) bool {
	for word := range strings.FieldsSeq(string(w)) {
		if !among(word, list) {
			return false
		}
	}
	return true
}

func (w words) count() int { return strings.Count(string(w), " ") - 1 }

func among(word, list string) bool {
	for rest := list; word != ""; {
		at := strings.Index(rest, word)
		if at < 0 {
			break
		}
		start, end := len(list)-len(rest)+at, at+len(word)
		if (start == 0 || list[start-1] == '|') && (end == len(rest) || rest[end] == '|') {
			return true
		}
		rest = rest[at+1:]
	}
	return false
}

const fillers = "the|and|for|with|from|into|that|this|its|are|was|not|all|any|each|both|new|now|when|then|also|only|per|via|out|" +
	"step|phase|task|part|plan|file|files|line|lines|code|src|existing|needed|should|must|will|can|has|have|they|them|our|your|about"

// stems returns the words that tell one step from another, cut so that "renamed" meets "Rename".
func (w words) stems() (stems []string) {
	previous := ""
	for word := range strings.FieldsSeq(string(w)) {
		// One Chinese character tells little, and most words have two.
		if first, _ := utf8.DecodeRuneInString(word); unicode.Is(unicode.Han, first) {
			pair, paired := previous+" "+word, previous != ""
			if previous = word; paired && !among(pair, changeVerbsZh) && !slices.Contains(stems, pair) && len(stems) < maxStems {
				stems = append(stems, pair)
			}
			continue
		}
		if previous = ""; len(word) < 3 || isDigit(word[0]) || among(word, fillers) || among(word, changeVerbs) {
			continue
		}
		if stem := stemOf(word); !slices.Contains(stems, stem) && len(stems) < maxStems {
			stems = append(stems, stem)
		}
	}
	return stems
}

// maxStems is more than any title needs to be recognised.
const maxStems = 16

// stemBytes is enough of a word to tell it, and little enough for "documentation" to meet "documented".
const stemBytes = 6

func stemOf(word string) string {
	for _, ending := range [...]string{"ing", "ies", "ied", "ed", "es", "s", "e", "y"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
			word = stem
			break
		}
	}
	return word[:min(len(word), stemBytes)]
}

// shares counts the stems that start a word of the text.
func (w words) shares(stems []string) (n int) {
	for _, stem := range stems {
		if strings.Contains(string(w), " "+stem) {
			n++
		}
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// replaced makes each pair's replacement in turn. A strings.Replacer takes longer to build than these short texts to search.
func replaced(text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// plain removes emphasis marks and the space around a line.
func plain(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "**", "")) }

// span is a piece of code in a line: text[start:end] holds it with its backticks.
type span struct {
	code       string
	start, end int
}

// spans returns a line's pieces of code, up to one that is not closed.
func spans(text string) (found []span) {
	for at := 0; ; {
		open := strings.IndexByte(text[at:], '`')
		if open < 0 {
			return found
		}
		s, closed := spanAt(text, at+open)
		if !closed {
			return found
		}
		found, at = append(found, s), s.end
	}
}

// spanAt reads the piece of code that opens at a backtick. One that is not closed runs to the end.
func spanAt(text string, start int) (s span, closed bool) {
	ticks := func(at int) int { return len(text[at:]) - len(strings.TrimLeft(text[at:], "`")) }
	fence := ticks(start)
	for at := start + fence; at < len(text); at++ {
		if text[at] == '`' {
			if ticks(at) == fence {
				return span{strings.TrimSpace(text[start+fence : at]), start, at + fence}, true
			}
			at += ticks(at) - 1
		}
	}
	return span{strings.TrimSpace(text[start+fence:]), start, len(text)}, false
}

// prose returns a line's words without its code.
func prose(text string) words {
	var out strings.Builder
	at := 0
	for _, s := range spans(text) {
		out.WriteString(text[at:s.start] + " ")
		at = s.end
	}
	return wordsOf(out.String() + text[at:])
}
