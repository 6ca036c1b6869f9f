package plan

import "strings"

// units are the words that number a step.
const units = "step|phase|task|part|stage|milestone|change|fix|commit|pr|étape|partie|schritt|paso|fase|etapa|步骤|阶段|任务"

// readMarks takes a box, a number and emphasis off the front of a heading or item.
func (n *node) readMarks() {
	n.text = plain(n.text)
	n.readBox()
	n.text = strings.TrimLeftFunc(n.text, func(r rune) bool { return r == ' ' || r >= 0x2190 && r < 0x2c00 || r >= 0x1f000 || r == 0xfe0f })
	n.text = withDigits(n.text)
	word := n.text[:max(0, strings.IndexAny(n.text, " #0123456789"))]
	if number, rest := cutNumber(strings.TrimLeft(n.text[len(word):], " #")); number != "" {
		counted := word == "" && (strings.Contains(number, ".") || len(n.text) > len(number) && n.text[len(number)] != ' ' && n.text[len(number)] != '-')
		// "Fix 5 bugs" and "3 new files" count things.
		verb := among(strings.ToLower(word), "change|fix|commit") && strings.HasSuffix(n.text, number+" "+rest)
		if counted || among(strings.ToLower(word), units) && !verb {
			n.unit, n.number = strings.ToLower(word), number
			if rest != "" {
				n.text = rest
			}
			n.readBox()
		}
	} else if letter, rest := cutLetter(strings.TrimLeft(n.text[len(word):], " "), ":.)-–—("); letter != "" && among(strings.ToLower(word), units) {
		n.unit, n.number, n.text = strings.ToLower(word), letter, rest
	}
	tail := wordsOf(n.text[max(0, strings.LastIndexAny(n.text, "([—–")):])
	switch annotated := strings.ContainsAny(n.text, "([—–"); {
	case annotated && tail.opens("skipped|dropped|cancelled|canceled|abandoned|wont do|deferred|descoped"):
		n.box = Struck
	case strings.HasSuffix(n.text, "✅") || annotated && tail.count() == 1 && tail.opens("done|complete|completed"):
		n.box = Ticked
	}
}

// The series that number steps in place of digits.
const (
	letters = "|a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|"
	romans  = "|i|ii|iii|iv|v|vi|vii|viii|ix|x|xi|xii|xiii|xiv|xv|xvi|xvii|xviii|xix|xx|"
)

// cutLetter splits "B. Title" or "IV: Title" into its letters and the rest, if one of the marks stands between. Otherwise both are empty.
func cutLetter(text, marks string) (letter, rest string) {
	end := max(0, strings.IndexFunc(text, func(r rune) bool { return r > 'z' || !isLetter(byte(r)) }))
	letter, rest = text[:end], strings.TrimLeft(text[end:], " ")
	title := strings.TrimLeft(rest, strings.ReplaceAll(marks, "(", ""))
	if !among(strings.ToLower(letter), letters+romans) || strings.IndexAny(rest, marks) != 0 || !strings.HasPrefix(title, " ") && !strings.HasPrefix(title, "(") {
		return "", ""
	}
	return letter, strings.TrimSpace(title)
}

// readLetter takes a letter or a Roman numeral off the front of a line, if it opens a series or follows an earlier one.
func (o *outline) readLetter(n *node) bool {
	letter, _ := cutLetter(strings.TrimPrefix(plain(n.text[:min(len(n.text), maxLabelBytes)]), "("), ".)")
	if letter == "" {
		return false
	}
	for _, series := range [...]string{letters, romans} {
		earlier, _, found := strings.Cut(series, "|"+strings.ToLower(letter)+"|")
		if found && (earlier == "" || among(earlier[strings.LastIndexByte(earlier, '|')+1:], o.letters)) {
			if !among(strings.ToLower(letter), o.letters) {
				o.letters += "|" + strings.ToLower(letter)
			}
			_, rest, _ := strings.Cut(plain(n.text), " ")
			n.number, n.text = letter, strings.TrimSpace(rest)
			return true
		}
	}
	return false
}

// lettered reports whether a node has only a letter for a number, as options have more often than steps.
func (n *node) lettered() bool { return n.unit == "" && n.number != "" && isLetter(n.number[0]) }

func (n *node) readBox() {
	if box := boxOf(n.text); box != NoBox {
		_, rest, _ := strings.Cut(n.text, " ")
		if n.box = box; n.text[0] == '[' {
			_, rest, _ = strings.Cut(n.text, "]")
		}
		n.text = strings.TrimSpace(rest)
	}
	if strings.HasPrefix(n.text, "~~") {
		n.box, n.text = Struck, strings.ReplaceAll(n.text, "~~", "")
	}
}

func boxOf(text string) Box {
	mark, _, _ := strings.Cut(text, " ")
	if end := strings.IndexByte(text, ']'); strings.HasPrefix(text, "[") && end > 0 && !strings.HasPrefix(text[end:], "](") {
		mark = strings.ReplaceAll(text[:end+1], " ", "")
	}
	switch mark {
	case "[]", "[/]", "[~]", "[>]", "☐", "⬜", "❌":
		return Unticked
	case "[x]", "[X]", "[✓]", "[✔]", "☑", "☑️", "✅", "✓", "✔":
		return Ticked
	case "[-]":
		return Struck
	}
	return NoBox
}

// maxNumberBytes fits "10.2.13a", and no year or amount that opens a sentence fits maxDigits.
const (
	maxNumberBytes = 10
	maxDigits      = 3
)

// cutNumber splits "2.1a) Title" into its number and the rest. Without a number, both are empty.
func cutNumber(text string) (number, rest string) {
	end, digits := 0, 0
	for ; end < len(text) && end < maxNumberBytes; end++ {
		if isDigit(text[end]) {
			digits++
			continue
		}
		if text[end] != '.' || digits == 0 || end+1 == len(text) || !isDigit(text[end+1]) {
			break
		}
		digits = 0
	}
	if digits == 0 || digits > maxDigits {
		return "", ""
	}
	if end < len(text) && isLetter(text[end]) {
		if end++; end < len(text) && isLetter(text[end]) {
			return "", ""
		}
	}
	return text[:end], strings.TrimLeft(text[end:], " \t.):-–—、：")
}
