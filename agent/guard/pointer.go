package guard

import (
	"slices"
	"strings"
	"unicode"

	"stopgate/agent/shell"
)

const (
	// proseNouns name a piece of the agent's own writing. A table is not among them: it cannot be put in a box.
	proseNouns = "restatement summary recap plan proposal outline overview analysis description explanation ledger list text paragraph " +
		"write-up writeup draft notes findings assumptions tensions tradeoffs trade-offs details reasoning understanding intent " +
		"statement breakdown comparison discussion message reply response points bullets"
	// mixedNouns may as well be things in the user's product, so "above" must end the phrase.
	mixedNouns = "option options choice choices approach approaches design steps items changes question questions answer answers " +
		"context scope requirements example examples issues fixes ones those these everything anything what's section goal goals " +
		"two three four five risks alternatives candidates ideas suggestions recommendation recommendations decisions version diagram sketch snippet code"
	// tellingVerbs say that something was written.
	tellingVerbs = "listed described mentioned outlined stated restated noted explained discussed summarized summarised detailed " +
		"proposed said wrote written presented given covered quoted suggested recommended reported scoped"
	// placingVerbs may as well say where a product shows something.
	placingVerbs = "shown see out identified defined read"
	// objects start what something is physically or numerically above.
	objects = "the a an it its them their this that these those each every all any your our my his her which average zero one two three " +
		"four five ten half normal baseline budget threshold limit target par"
)

// pointers returns the phrases of a text that send the reader to other text.
func pointers(text string, option bool) (phrases []string) {
	for _, sentence := range sentences(text) {
		phrases = append(phrases, chinesePointers(sentence, option)...)
		words := phraseWords(sentence)
		promise, contrast := false, -1
		for i, word := range words {
			promise = promise || shell.OneOf(word, "will i'll we'll shall") || i > 0 && word == "i" && shell.OneOf(words[i-1], "should can")
			if option && shell.OneOf(word, "unlike than versus compared") {
				contrast = i
			}
			from := pointerStart(words, i, option, promise)
			if from >= 0 && (contrast < 0 || i-contrast > maxContrastWords || word != "above" && word != "option") {
				phrases = append(phrases, strings.Trim(strings.Join(words[from:i+1], " "), ", "))
			}
		}
	}
	return phrases
}

// maxContrastWords is how far "unlike" reaches, as in "unlike the in-memory cache option described above".
const maxContrastWords = 8

// phraseWords returns lower-case words, with a "," for each break between phrases. Quoted words are left out: they are being talked about.
func phraseWords(sentence string) (words []string) {
	quoted := false
	for field := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(sentence, "’", "'"))) {
		quoted = quoted || strings.HasPrefix(field, `"`) || strings.HasPrefix(field, "“") || strings.HasPrefix(field, "`")
		word := strings.TrimFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if !quoted && word != "" {
			words = append(words, word)
		}
		bare := strings.TrimRight(field, ",.;:!?)")
		if quoted || bare != field || word == "" {
			words = append(words, ",")
		}
		quoted = quoted && !strings.HasSuffix(bare, `"`) && !strings.HasSuffix(bare, "”") && !strings.HasSuffix(bare, "`")
	}
	return words
}

// pointerStart returns where the pointer that ends at words[i] starts, or -1 if none does.
func pointerStart(words []string, i int, option, promise bool) int {
	at := func(offset int) string {
		if i+offset < 0 || i+offset >= len(words) {
			return ","
		}
		return words[i+offset]
	}
	word, before, length := at(0), at(-1), 0
	switch {
	case shell.OneOf(word, "aforementioned above-mentioned abovementioned above-listed above-described"):
		length = 1
	case word == "above" || word == "below":
		length = placePointer(at, option)
	case shell.OneOf(word, "earlier previously before") && shell.OneOf(before, tellingVerbs) && (at(1) == "," || word != "before") &&
		shell.OneOf(at(-2), "as i those ones "+proseNouns):
		length = 3
	case before == "as" && at(1) == "," && shell.OneOf(word, "mentioned described explained outlined noted") && at(-2) == ",":
		length = 2
	case shell.OneOf(word, "chat conversation") && before == "the" && at(-2) == "in" && shell.OneOf(at(-3), tellingVerbs) && shell.OneOf(at(-4), "i as"):
		length = 5
	case word == "box" && before == "this" && shell.OneOf(at(-2), "before above outside"):
		length = 3
	case shell.OneOf(word, "reply response message"):
		if before == "my" && shell.OneOf(at(-2), "in from see per of") && !promise && !shell.OneOf(at(1), "queue broker bus time handler after once") {
			length = 3
		} else if shell.OneOf(before, "last previous earlier prior") && at(-2) == "my" {
			length = 3
		}
	case word == "option" && option && shell.OneOf(before, "previous other") && shell.OneOf(at(-3), "as see like"):
		length = 4
	}
	if length == 0 {
		return -1
	}
	return max(0, i+1-length)
}

// placePointer returns how many words, up to an "above" or "below", make a pointer.
func placePointer(at func(offset int) string, option bool) int {
	before, after := at(-1), at(1)
	measured := unicode.IsDigit(rune(after[0]))
	// "Is the plan above the right one?" has no object.
	placed := measured || shell.OneOf(after, objects) && !shell.OneOf(at(2), "right correct best same way good fair accurate complete , you we")
	ends := after == "," || shell.OneOf(after, "is are was were do does look looks seem seems match matches work works should would will can "+
		"and or but to for with in as so what still correct right ok okay accurate complete enough capture captures cover covers plus")
	switch {
	case slices.ContainsFunc([]string{before, at(-2), after}, func(word string) bool { return shell.OneOf(word, "table tables") }):
		return 0
	case at(0) == "below" && (shell.OneOf(before, mixedNouns) || shell.OneOf(before, "listed list the")):
		return 0 // the box's own options follow its question
	case before == "the":
		if option && at(-2) == "of" && shell.OneOf(at(-3), "all none both neither") || !ends && !shell.OneOf(after, proseNouns+" "+mixedNouns) {
			return 0
		}
		return 2
	case (shell.OneOf(before, proseNouns) || at(-2) == "the" && at(-3) == "of" && shell.OneOf(before, mixedNouns)) && !placed, shell.OneOf(before, mixedNouns) && ends:
		return 3
	case shell.OneOf(before, tellingVerbs) && !placed, shell.OneOf(before, placingVerbs+" as") && ends,
		before == "from" && ends && shell.OneOf(at(-2), proseNouns+" "+mixedNouns):
		return 2
	}
	return 0
}
