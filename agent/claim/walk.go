package claim

import "strings"

// maxTitle is the most tokens in a label such as "Suggested next steps". A longer line is a statement.
const maxTitle = 5

// walker turns a document into sentences whose tokens carry their mood,
// including what headings, lead-in lines and table headers pass down.
type walker struct {
	tokenizer
	splitter
	block   block
	blocks  int // seen so far
	heading string
	columns []column

	section   mood   // from the heading
	underHead int    // paragraphs since the heading
	leads     []mood // by list depth, from the line that introduces the list
	inherited mood   // by the block, from all of those
}

// column is a table column's header.
type column struct {
	text   string
	checks class // the checks that it names
	mood   mood
}

// walk visits each sentence. It reports false, and visits nothing, for text past the limits.
func (w *walker) walk(markdown string, visit func([]clause)) bool {
	if len(markdown) > MaxSize || tooDeep(markdown) {
		return false
	}
	w.src = strings.TrimRight(strings.TrimPrefix(strings.ReplaceAll(markdown, "\r\n", "\n"), "\ufeff"), " \n")
	room := min(len(w.src)/4+2, maxClause)
	w.tokens, w.arena = make([]token, 0, room), make([]token, 0, room)
	eachBlock(w.src, func(b block) {
		w.inherited = w.enter(b)
		w.scan(b.start, b.end)
		var lead mood
		w.split(w.tokens, b.kind == TableRow || b.kind == TableHeader, func(s []clause) {
			if s[0].at(0).is(tick) {
				w.inherited &^= planned
			}
			lead = w.setMoods(s)
			visit(s)
			w.inherited &^= past // an account of the cause often goes on to the fix
		})
		w.leads = append(w.leads, lead)
		if b.kind == Heading {
			w.section = lead
		}
	})
	return true
}

// enter starts a block and returns the mood that it inherits.
func (w *walker) enter(b block) (m mood) {
	w.block = b
	w.blocks++
	depth := b.depth
	switch b.kind {
	case Heading:
		w.heading, w.section, w.underHead = w.src[b.start:b.end], 0, 0
	case Paragraph:
		// What follows a section's own text is usually the reply's closing word, not more of the section.
		if w.underHead++; w.underHead > 1 {
			w.section = 0
		}
	case TableHeader:
		w.columns = w.columns[:0]
		m = planned // a header names things and asserts nothing
		fallthrough
	case TableRow:
		depth++
		fallthrough
	case Item:
		w.underHead++
	}
	for len(w.leads) < depth {
		w.leads = append(w.leads, 0)
	}
	w.leads = w.leads[:depth]
	m |= w.section
	for _, lead := range w.leads {
		m |= lead
	}
	if b.quoted {
		m |= quoted
	}
	switch b.box {
	case Unticked:
		m |= planned
	case Ticked:
		m &^= planned
	case NoBox:
	}
	return m
}

// setMoods marks a sentence's tokens and returns the mood that it passes to a list below it.
func (w *walker) setMoods(s []clause) (lead mood) {
	last := s[len(s)-1]
	title := titleMood(s[0])
	labelled := s[0].end == ':' || s[0].end == '-' || s[0].end == '|'
	if labelled && !s[0].has(not) {
		markScopes(s, w.inherited|title)
	} else {
		markScopes(s, w.inherited)
	}
	for _, c := range s {
		switch {
		case w.block.kind == TableHeader && c.cell >= len(w.columns):
			col := column{text: w.span(c, c), mood: titleMood(c)}
			if c.only(checkNoun|part) && !c.has(ambiguous) && c.classes()&checkNoun != checksNoun {
				col.checks = c.classes() & checkNoun
			}
			w.columns = append(append(w.columns, make([]column, c.cell-len(w.columns))...), col)
		case w.block.kind == TableRow && c.cell < len(w.columns):
			c.mark(w.columns[c.cell].mood)
		}
	}
	if w.block.kind == Heading || labelled || len(s) == 1 && last.end != '.' {
		lead = title
	}
	if last.end == ':' && !last.aside {
		lead |= last.last().mood&(unreal|past)&^w.inherited | titleMood(last)
		if listsWanted(last) {
			lead |= planned
		}
	}
	return lead
}

// listsWanted reports whether a line that ends in a colon leads to things wanted or steps taken as a rule: "Before merging, check:".
func listsWanted(c clause) bool {
	verb := c.at(c.before(len(c.tokens), relative))
	orders := verb.says(verify) && verb.form == base && c.sep == ',' && c.at(0).start == verb.start
	procedure := c.last().is(auxiliary) && c.at(len(c.tokens)-2).says(sequence) // "The flow is:"
	return orders || procedure || c.at(0).is(determiner) && c.at(1).is(agenda) && c.at(2).is(preposition) && !c.hasVerb()
}

// titleMood is the mood that a title such as "Next steps" or "Before" gives to what it heads.
func titleMood(c clause) mood {
	first, alone := c.at(0), len(c.tokens) == 1
	switch {
	case len(c.tokens) > maxTitle:
		return 0
	case c.has(not) && c.last().says(result|run), first.is(infinitive) && c.at(1).says(verify|run):
		return planned // "Not done", "To verify"
	case first.is(how) && len(c.tokens) > 2 && c.last().says(works):
		return planned // "How the release works"
	case isTitled(c, agenda), c.last().is(when|condition) && !c.last().is(pending), alone && first.is(lasting):
		return planned
	case isTitled(c, history) && !c.has(and), alone && first.is(earlier|pastTense):
		return past
	}
	return 0
}

// isTitled reports whether a word of the class is what a title is about,
// as in "Test plan" and "Option B", and not in "Plan complete" or "Background jobs".
func isTitled(c clause, k class) bool {
	if c.last().is(k) {
		return true
	}
	first, second := c.at(0), c.at(1)
	modifies := (second.plain() && second.end-second.start > 1 || second.is(symbol)) && first.form == base
	return first.is(k) && !modifies && !c.from(1).says(passes|fixed|done|deployed)
}

// span returns the source from the start of one clause to the end of another.
func (w *walker) span(first, last clause) string {
	start, end := first.tokens[0].start, last.tokens[len(last.tokens)-1].end
	return w.src[min(start, last.tokens[0].start):max(end, first.tokens[len(first.tokens)-1].end)]
}

func (w *walker) quote(c clause) string { return flatten(w.span(c, c)) }
