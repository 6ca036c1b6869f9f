package plan

import (
	"slices"
	"strings"
)

// kind is what a line of Markdown is.
type kind uint8

const (
	paragraph kind = iota
	heading
	item
	row // of a table
	code
)

const (
	// labelLevel is the level of a line that serves as a heading without being one.
	labelLevel = 7
	// maxDepth is the deepest nesting that is told apart. It bounds every walk of an outline.
	maxDepth = 24
	tabWidth = 4
)

// node is a heading or list item with what stands under it, a line of prose, a table row or a block of code.
type node struct {
	kind kind
	// level is a heading's level, or else the line's indentation.
	level int
	// unit and number are "phase" and "2" in "Phase 2: Storage".
	unit, number string
	box          Box
	// text is without marks, and raw as written.
	text, raw string
	// first and last are the indexes of its lines.
	first, last int
	children    []*node
}

// outline is a text's structure as its author sees it. CommonMark reads many
// plans otherwise: it takes "Step 1:" and "Step 2:" lines for one paragraph, a
// list indented by two spaces under "1." for a new list, and an indented plan for code.
type outline struct {
	lines []string
	root  *node
	// open is the path from the root to the latest heading or item.
	open []*node
	// header holds the cells of the latest table's first row.
	header []string
	// letters lists the letters and Roman numerals that have numbered a line.
	letters string
}

func readOutline(markdown string) outline {
	markdown = replaced(strings.TrimPrefix(markdown, "\ufeff"), "\r\n", "\n", "\r", "\n", "\u00a0", " ")
	o := outline{lines: strings.Split(markdown, "\n"), root: &node{kind: heading}}
	o.open = []*node{o.root}
	for i, gap := o.frontMatter(), true; i < len(o.lines); i++ {
		text := strings.TrimSpace(o.lines[i])
		n := &node{text: text, raw: text, level: indentation(o.lines[i]), first: i, last: i}
		switch {
		case strings.HasPrefix(text, "<!--"):
			for i < len(o.lines)-1 && !strings.Contains(o.lines[i], "-->") {
				i++
			}
			continue
		case strings.Trim(text, "-=*_ ") == "":
			gap = true
			continue
		case fenceOf(text) != "":
			o.readCode(n)
		case text[0] == '|':
			o.readRow(n)
		case n.readHeading():
			if n.number == "" {
				o.readLetter(n)
			}
		case n.readItem():
		case o.readLetter(n):
			if n.kind = item; strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") && n.level == 0 {
				n.kind, n.level = heading, labelLevel
			}
			n.readMarks()
		default:
			o.readLabel(n, gap)
		}
		o.place(n, gap)
		i, gap = n.last, n.kind == code
	}
	return o
}

// frontMatter returns the index of the first line after a YAML header.
func (o *outline) frontMatter() int {
	first := max(0, slices.IndexFunc(o.lines, func(line string) bool { return strings.TrimSpace(line) != "" }))
	if lines := o.lines[first:]; len(lines) > 2 && strings.TrimSpace(lines[0]) == "---" && strings.Contains(lines[1], ":") && !strings.Contains(lines[1], "#") {
		for i, line := range lines[1:] {
			if strings.TrimSpace(line) == "---" {
				return first + i + 2
			}
		}
	}
	return 0
}

func indentation(line string) int {
	lead := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(lead) + strings.Count(lead, "\t")*(tabWidth-1)
}

// fenceOf returns the marks with which a line opens or closes a block of code.
func fenceOf(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(text, text[:1])
	if strings.Contains(rest, "`") {
		return ""
	}
	return text[:len(text)-len(rest)]
}

// readCode takes in a fenced block. Authors nest blocks in a Markdown sample without lengthening the outer fence.
func (o *outline) readCode(n *node) {
	fence, depth := fenceOf(n.text), 1
	sample := among(strings.ToLower(strings.TrimSpace(n.text[len(fence):])), "markdown|md")
	var body []string
	for n.kind = code; depth > 0 && n.last < len(o.lines)-1; {
		n.last++
		line := strings.TrimSpace(o.lines[n.last])
		if inner := fenceOf(line); strings.HasPrefix(inner, fence) && inner == line {
			depth--
		} else if inner == fence && sample {
			depth++
		}
		if depth > 0 {
			body = append(body, line)
		}
	}
	n.text = strings.Join(body, "\n")
}

func (n *node) readHeading() bool {
	title := strings.TrimLeft(n.text, "#")
	level := len(n.text) - len(title)
	if level == 0 || level >= labelLevel || title == "" || title[0] != ' ' && title[0] != '\t' {
		return false
	}
	n.kind, n.level, n.text = heading, level, strings.TrimSuffix(strings.TrimSpace(title), " "+n.text[:level])
	n.readMarks()
	return true
}

// readRow makes an item of a table's numbered row, if the table's header says that it lists steps.
func (o *outline) readRow(n *node) {
	cells := strings.Split(strings.Trim(strings.ReplaceAll(n.text, `\|`, "\x00"), "|"), "|")
	if n.kind = row; n.first == 0 || !strings.HasPrefix(strings.TrimSpace(o.lines[n.first-1]), "|") {
		o.header = cells
	}
	number, rest := cutNumber(strings.TrimSpace(cells[0]))
	if number == "" || rest != "" || len(cells) < 2 || !wordsOf(strings.Join(o.header[:min(2, len(o.header))], " ")).has("step|task") {
		return
	}
	n.kind, n.number, n.text = item, number, plain(cells[1])
	for i := 2; i < len(cells); i++ {
		if cell := plain(cells[i]); cell != "" && i < len(o.header) && wordsOf(o.header[i]).has("proof") {
			n.text += ". Proof: " + cell
		} else if cell != "" {
			n.text += ", " + cell
		}
	}
	n.text = strings.ReplaceAll(n.text, "\x00", "|")
	n.raw = n.text
}

func (n *node) readItem() bool {
	marker, rest, _ := strings.Cut(strings.Replace(n.text, "\t", " ", 1), " ")
	number, after := cutNumber(n.text)
	switch {
	case among(marker, "-|*|+|•"):
		n.text = rest
	case number != "" && (strings.ContainsAny(marker[len(marker)-1:], ".)") || strings.Contains(n.text[:len(n.text)-len(after)], "、")):
		n.number, n.text = number, after
	case boxOf(n.text) == NoBox:
		return false
	}
	n.kind = item
	n.readMarks()
	return true
}

// readLabel makes a heading of a line that is underlined, names a step, or is a section's name in bold or before a colon.
func (o *outline) readLabel(n *node, gap bool) {
	if n.last+1 < len(o.lines) && gap {
		if under := strings.TrimSpace(o.lines[n.last+1]); len(under) >= 3 && (strings.Trim(under, "=") == "" || strings.Trim(under, "-") == "") {
			n.kind, n.level = heading, 1+strings.Count(under[:1], "-")
			n.readMarks()
			return
		}
	}
	if top := o.open[len(o.open)-1]; top.kind == item && n.level > top.level {
		return
	}
	label := *n
	label.readMarks()
	bold := strings.HasPrefix(n.text, "**") && strings.HasSuffix(strings.TrimSuffix(n.text, ":"), "**")
	rest := strings.TrimLeft(plain(n.text)[min(len(plain(n.text)), len(label.unit)+1+len(label.number)):], " ")
	switch {
	case label.unit != "" && (strings.HasPrefix(n.text, "**") || rest == "" || !isLetter(rest[0]) && rest[0] != ','),
		label.number != "" && strings.HasPrefix(n.text, "**"),
		(bold || strings.HasSuffix(label.text, ":") || strings.HasSuffix(label.text, "：")) && len(label.text) < maxLabelBytes && !strings.Contains(label.text, "`") && namedRole(wordsOf(label.text)) != neutral:
		*n = label
		n.kind, n.level = heading, labelLevel
	}
}

// maxLabelBytes is the longest line that is taken for a section's name.
const maxLabelBytes = 48

// place puts a node under the heading or item that it belongs to.
func (o *outline) place(n *node, gap bool) {
	for len(o.open) > 1 {
		top := o.open[len(o.open)-1]
		var inside bool
		switch {
		case n.kind == heading:
			inside = top.kind == heading && (top.level < n.level || n.level == labelLevel && top.unit != "" && n.number == "" && roleOf(n) != verifying)
		case top.kind == heading:
			inside = true
		default:
			inside = n.level > top.level || n.kind != item && (!gap || isProofLine(n.text))
		}
		if inside && len(o.open) < maxDepth {
			break
		}
		o.open = o.open[:len(o.open)-1]
	}
	parent := o.open[len(o.open)-1]
	for _, above := range o.open {
		above.last = n.last
	}
	// An item's first line may be wrapped.
	if parent.kind == item && n.kind == paragraph && !gap && len(parent.children) == 0 && n.first-parent.first <= maxWraps && !strings.Contains(n.text, ":") {
		parent.text, parent.raw = parent.text+" "+n.text, parent.raw+" "+n.raw
		return
	}
	if parent.children = append(parent.children, n); n.kind == heading || n.kind == item {
		o.open = append(o.open, n)
	}
}

// maxWraps is how many further lines an item's first sentence may take.
const maxWraps = 3

// source returns a node's lines as written.
func (o *outline) source(first, last int) string { return strings.Join(o.lines[first:last+1], "\n") }

// walk visits a node and all under it, but for what is under a node for which visit is false.
func (n *node) walk(visit func(*node) bool) {
	if visit(n) {
		for _, child := range n.children {
			child.walk(visit)
		}
	}
}
