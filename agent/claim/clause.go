package claim

import (
	"slices"
	"strings"
)

const (
	// maxClause and maxSentence, in tokens and clauses, bound every look around a word.
	// Longer runs are cut there.
	maxClause   = 80
	maxSentence = 40
)

// Clause is one clause of prose with its place in the document.
type Clause struct {
	// Text is the clause as written, on one line and without emphasis marks. Code keeps its backticks.
	Text string
	// Heading is the text of the nearest heading above, or of the heading that the clause is in.
	Heading string
	// Column is the header of the clause's table column.
	Column string
	Block  Block
	Box    Box
	// Depth is the number of lists around the clause.
	Depth int
	// BlockIndex and Sentence count from 0 through the document. A table row is one block and one sentence.
	BlockIndex, Sentence int
	// Asserted is false in a question, a condition, a plan, hearsay or an unticked item.
	Asserted bool
	// Negated is set when the clause holds a negation.
	Negated bool
}

// Clauses splits Markdown into clauses, in order, leaving out code blocks and
// block quotations. It returns nil for text past [MaxSize] or [MaxNesting].
func Clauses(markdown string) []Clause {
	var (
		w         walker
		out       []Clause
		sentences int
	)
	w.walk(markdown, func(s []clause) {
		if w.block.quoted {
			return
		}
		for _, c := range s {
			cl := Clause{
				Text: w.quote(c), Heading: flatten(w.heading), Block: w.block.kind, Box: w.block.box, Depth: w.block.depth,
				BlockIndex: w.blocks - 1, Sentence: sentences, Negated: c.has(not | none),
				Asserted: c.last().mood&unreal == 0,
			}
			if w.block.kind == TableRow && c.cell < len(w.columns) {
				cl.Column = flatten(w.columns[c.cell].text)
			}
			out = append(out, cl)
		}
		sentences++
	})
	return out
}

// clause is the tokens between two marks, without those in brackets, which follow as asides.
type clause struct {
	tokens []token
	// sep is what joins it to the clause before: 0 at the start, or one of , ; : - | and ( for an aside.
	// A word such as "but" counts as a semicolon.
	sep   byte
	end   byte // the mark after it
	aside bool
	cell  int
}

// at returns the token at i, or the zero token outside the clause.
func (c clause) at(i int) token {
	if i < 0 || i >= len(c.tokens) {
		return token{}
	}
	return c.tokens[i]
}

func (c clause) last() token { return c.at(len(c.tokens) - 1) }

func (c clause) empty() bool { return len(c.tokens) == 0 }

// before returns the index of the nearest token before i that is not of the skipped classes, or -1.
func (c clause) before(i int, skip class) int {
	i--
	for c.at(i).is(skip) {
		i--
	}
	return i
}

// after is the mirror of before. It returns the clause's length when there is no such token.
func (c clause) after(i int, skip class) int {
	i++
	for c.at(i).is(skip) {
		i++
	}
	return i
}

// slice returns the part of the clause in [from, to), which may reach outside it.
func (c clause) slice(from, to int) clause {
	to = max(0, min(to, len(c.tokens)))
	c.tokens = c.tokens[min(max(from, 0), to):to]
	return c
}

func (c clause) from(i int) clause { return c.slice(i, len(c.tokens)) }

func (c clause) classes() (all class) {
	for i := range c.tokens {
		all |= c.tokens[i].class
	}
	return all
}

func (c clause) has(k class) bool { return c.classes()&k != 0 }

func (c clause) says(s sense) bool {
	for i := range c.tokens {
		if c.tokens[i].says(s) {
			return true
		}
	}
	return false
}

// hasException reports whether the clause holds a word such as "except".
func (c clause) hasException() bool {
	return slices.ContainsFunc(c.tokens, func(t token) bool { return t.is(lasting) && t.is(preposition) })
}

// only reports whether every token is of one of the classes.
func (c clause) only(k class) bool { return c.after(-1, k) == len(c.tokens) }

// splitter groups tokens into clauses and sentences, reusing its buffers.
type splitter struct {
	arena    []token
	sentence []clause
	asides   [][]token
	open     clause // being filled, from arena[first:]
	first    int
}

// split visits the sentences of one block. A table row is a single sentence.
func (p *splitter) split(tokens []token, row bool, visit func([]clause)) {
	p.arena, p.first, p.open = p.arena[:0], 0, clause{}
	flush := func(end byte) {
		p.close(end, 0)
		if len(p.sentence) > 0 {
			visit(p.sentence)
		}
		p.sentence, p.arena, p.first = p.sentence[:0], p.arena[:0], 0
	}
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		switch t.mark {
		case 0:
			p.add(t)
		case '(':
			if n := bracketed(tokens[i+1:]); n >= 0 {
				p.asides = append(p.asides, tokens[i+1:][:n])
				i += n + 1
			}
		case ')':
		case '|':
			p.close('|', '|')
			if i > 0 {
				p.open.cell++
			}
		case '.', '?', '\n':
			switch {
			case t.mark == '\n' && wraps(tokens, i):
			case row:
				p.close(t.mark, ';')
			default:
				flush(t.mark)
			}
		default:
			p.close(t.mark, t.mark)
		}
		if len(p.sentence) >= maxSentence {
			flush(0)
		}
	}
	flush(0)
}

func (p *splitter) add(t token) {
	if t.is(but) || len(p.arena)-p.first >= maxClause {
		p.close(';', ';')
	}
	p.arena = append(p.arena, t)
}

// close ends the open clause at a mark, adds its asides, and opens the next.
func (p *splitter) close(end, sep byte) {
	if len(p.arena) > p.first {
		p.open.tokens, p.open.end = p.arena[p.first:], end
		p.sentence = append(p.sentence, p.open)
		p.first = len(p.arena)
	}
	if asides := p.asides; len(asides) > 0 {
		p.asides = nil
		for _, aside := range asides[:min(len(asides), maxSentence)] {
			p.open.sep, p.open.aside = '(', true
			for _, t := range aside {
				if t.mark == 0 {
					p.add(t)
				} else {
					p.close(t.mark, ',')
				}
			}
			p.close(')', 0)
		}
		p.asides, p.open.aside = asides[:0], false
	}
	p.open.sep = sep
}

// bracketed returns how many tokens precede the bracket that closes an open one, or -1.
func bracketed(tokens []token) int {
	depth := 0
	for i := range tokens[:min(len(tokens), maxClause)] {
		switch tokens[i].mark {
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

// wraps reports whether the line break at i falls inside a sentence. Replies
// often put one statement on each line, so only an unfinished phrase runs on.
func wraps(tokens []token, i int) bool {
	const unfinished = determiner | preposition | auxiliary | and | but | not | modal | condition | when | self
	if i == 0 || i+1 == len(tokens) {
		return false
	}
	last := tokens[i-1]
	return last.mark == ',' || last.is(unfinished) && !last.is(pronoun) || tokens[i+1].is(pending) && last.says(result)
}

// flatten puts text on one line and drops its emphasis marks.
func flatten(s string) string {
	s = strings.ReplaceAll(s, "**", "")
	if strings.ContainsAny(s, "\n\t") || strings.Contains(s, "  ") {
		return strings.Join(strings.Fields(s), " ")
	}
	return s
}
