package claim

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

const (
	// MaxSize is the longest text that is read, in bytes: twice what a model can write in one reply.
	MaxSize = 1 << 20
	// MaxNesting is the most lists and quotations that one line may open.
	MaxNesting = 100
)

// Block is the kind of Markdown block that a clause stands in.
type Block uint8

// The kinds of block. Code blocks hold no clauses.
const (
	Paragraph Block = iota
	Heading
	Item        // of a list
	TableHeader // a table's first row
	TableRow
)

// Box is the state of a task list item's checkbox.
type Box uint8

// The states of a checkbox.
const (
	NoBox Box = iota
	Unticked
	Ticked
)

// block is a run of prose: src[start:end].
type block struct {
	kind       Block
	box        Box
	depth      int // of lists around it
	quoted     bool
	start, end int
}

// blockParser knows only block structure. The tokenizer reads inline marks and
// table rows, which spares every start of the agent goldmark's extensions and
// the HTML renderer that they bring.
var blockParser struct {
	sync.Once
	parser.Parser
}

func parse(src string) ast.Node {
	blockParser.Do(func() {
		blockParser.Parser = parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(parser.NewListParser(), 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized(parser.NewBlockquoteParser(), 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		))
	})
	return blockParser.ParseStringSource(src)
}

// eachBlock visits the prose of src in order.
func eachBlock(src string, visit func(block)) {
	// Most short replies are one line of prose, which needs no parser.
	if src != "" && (isLetter(src[0]) || src[0] >= 0x80) && !strings.Contains(src, "\n") {
		visit(block{end: len(src)})
		return
	}
	eachChild(src, parse(src), block{}, visit)
}

// eachChild visits the prose under parent. The outer block gives its depth and whether it is quoted.
func eachChild(src string, parent ast.Node, outer block, visit func(block)) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		b := outer
		switch n := n.(type) {
		case *ast.List:
			b.depth++
			eachChild(src, n, b, visit)
		case *ast.ListItem:
			b.kind = Item
			eachChild(src, n, b, visit)
		case *ast.Blockquote:
			b.quoted = true
			eachChild(src, n, b, visit)
		case *ast.Heading:
			b.kind = Heading
			visitLines(src, n.Source(), b, visit)
		case *ast.Paragraph:
			lines := n.Source()
			header := tableStart(src, lines)
			visitLines(src, lines[:header], b, visit)
			for i := header; i < len(lines); i++ {
				if b.kind = TableRow; i == header {
					b.kind = TableHeader
				}
				if i != header+1 {
					visitLines(src, lines[i:i+1], b, visit)
				}
			}
		}
	}
}

func visitLines(src string, lines []text.Segment, b block, visit func(block)) {
	if len(lines) == 0 {
		return
	}
	b.start, b.end = lines[0].Start, lines[len(lines)-1].Stop
	if b.kind == Item && b.end-b.start > len("[x]") {
		switch src[b.start:][:len("[x] ")] {
		case "[ ] ":
			b.box, b.start = Unticked, b.start+len("[ ] ")
		case "[x] ", "[X] ":
			b.box, b.start = Ticked, b.start+len("[x] ")
		}
	}
	visit(b)
}

// tableStart returns the index of the line that heads a table, or len(lines).
func tableStart(src string, lines []text.Segment) int {
	for i := 1; i < len(lines); i++ {
		line := src[lines[i].Start:lines[i].Stop]
		if strings.Trim(line, "|-: \t\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "-") {
			return i - 1
		}
	}
	return len(lines)
}

// tooDeep reports whether a line opens more than MaxNesting lists and quotations.
func tooDeep(src string) bool {
	for line := range strings.Lines(src) {
		marks := line[:len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789"))]
		if len(marks) <= MaxNesting {
			continue
		}
		depth := strings.Count(marks, ">")
		for range strings.FieldsSeq(strings.ReplaceAll(marks, ">", " ")) {
			depth++
		}
		if depth > MaxNesting {
			return true
		}
	}
	return false
}
