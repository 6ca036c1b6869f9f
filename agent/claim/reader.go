package claim

import (
	"strings"
	"unicode/utf8"
)

// maxQuote is the most bytes of a clause that a claim keeps.
const maxQuote = 160

// reader gathers the claims and admissions of one document.
type reader struct {
	walker
	reply    Reply
	notes    []note // one for each claim
	gaps     []gap
	failures []failure
	// mentioned holds the checks whose errors are spoken of. Unnamed ones count as checksNoun.
	mentioned class

	s        []clause // the sentence being read
	n        int      // the clause being read
	first    int      // the first claim of the sentence
	lastName string   // the symbol that "it" would stand for
	lastSeen class    // the checks that "they" would stand for
	seenHere bool     // they were named in this sentence

	askedIn        int  // the block of the last question
	chores, coding bool // what the rest of the reply reports

	prompt                bool // the text is the user's
	confirmed, complained bool
}

// note is what settling needs to know of a claim.
type note struct {
	topic topic
	lone  bool // it has no subject or object
}

func (r *reader) sentence(s []clause) {
	r.s, r.first, r.seenHere = s, len(r.reply.Claims), false
	for n, c := range s {
		r.n = n
		for i, t := range c.tokens {
			if t.says(result|gone|shows|edited|run|uses|exists|unused) || t.is(tick|none|now|noLonger|well) {
				r.readClaim(c, i)
			}
			if t.says(admitting) || t.is(problem|cross|number|please|lasting|name) {
				r.readAdmission(c, i)
			}
			if t.is(name) {
				r.lastName = r.nameOf(t)
			}
			if t.is(checkNoun) {
				r.lastSeen, r.seenHere = t.class&checkNoun, true
			}
		}
		r.readPlacement(c)
		r.noteReport(c)
	}
	r.readEmptySection()
	r.readCitations()
	r.readQuestion()
}

// readClaim reads the claim, if any, whose predicate is the token at i.
func (r *reader) readClaim(c clause, i int) {
	t := c.at(i)
	if t.mood&(unreal|past|provisional) != 0 || r.readAbsence(c, i) {
		return
	}
	if r.answeredNo(c) {
		return
	}
	if t.is(none) && (r.readNoFindings(c, i) || !t.is(noLonger)) {
		return
	}
	if t.says(result|gone|shows|edited|run) || t.is(tick) {
		if negated(c, i) || c.at(c.after(i, perfect)).is(linker) || t.says(tenseless) && !completed(c, i) {
			return
		}
		if r.readCheck(c, i) || r.readOutcome(c, i) {
			return
		}
	}
	r.readBehaviour(c, i)
}

// answeredNo reports whether the clause is a label whose value denies it: "Deployed: not yet".
func (r *reader) answeredNo(c clause) bool {
	if c.last().is(cross) && !c.has(tick) {
		return true
	}
	if c.end != ':' && c.end != '|' && c.end != '-' {
		return false
	}
	value := r.next()
	return value.at(0).is(cross) || value.only(not|none|adverb) && value.has(not|none) && !value.has(number)
}

// add records a claim that the clauses from the given one to the current one make.
// A sentence makes each kind of claim once.
func (r *reader) add(cl Claim, from int) {
	c := r.s[r.n]
	for k := r.first; k < len(r.reply.Claims); k++ {
		if old := &r.reply.Claims[k]; old.Kind == cl.Kind && old.Subject == cl.Subject {
			old.Count = max(old.Count, cl.Count)
			old.Whole, old.Emphatic = old.Whole || cl.Whole, old.Emphatic || cl.Emphatic
			old.Bare, old.Implied = old.Bare && cl.Bare, old.Implied && cl.Implied
			return
		}
	}
	cl.Text = r.span(r.s[from], c)
	if lead := c.tokens[0]; from == r.n && lead.is(and|but) && len(c.tokens) > 1 {
		cl.Text = r.src[c.tokens[1].start:c.tokens[len(c.tokens)-1].end]
	}
	if strings.Count(cl.Text, "(") > strings.Count(cl.Text, ")") {
		cl.Text += ")"
	}
	cl.Text = shorten(flatten(cl.Text))
	n := note{}
	for _, c := range r.s[from : r.n+1] {
		n.topic.add(r.src, c)
		n.lone = len(c.tokens) <= 3 && n.topic.empty() && !c.has(work|problem|chore)
	}
	r.reply.Claims, r.notes = append(r.reply.Claims, cl), append(r.notes, n)
	r.coding = r.coding || cl.Implied
	r.confirmed = r.confirmed || r.vouches(cl, c)
}

func shorten(s string) string {
	if len(s) <= maxQuote {
		return s
	}
	cut := maxQuote - len("…")
	for cut > 0 && !utf8.RuneStart(s[cut]) {
		cut--
	}
	if space := strings.LastIndexByte(s[:cut], ' '); space > maxQuote/2 {
		cut = space
	}
	return s[:cut] + "…"
}

// next returns the clause after the current one in its sentence, or an empty one.
func (r *reader) next() clause {
	if r.n+1 == len(r.s) {
		return clause{}
	}
	return r.s[r.n+1]
}

// label returns the index of the clause that labels the current one, as "Lint" does in "Lint: clean", or -1.
func (r *reader) label() int {
	n := r.n
	for n > 0 && r.s[n].sep == ',' && r.s[n-1].has(number) {
		n-- // "Tests: 3 skipped, 40 passed"
	}
	if sep := r.s[n].sep; n == 0 || sep == ',' || sep == ';' {
		return -1
	}
	return r.previous(n)
}

// previous returns the index of the clause before n, passing over asides unless the reader is in one.
func (r *reader) previous(n int) int {
	n--
	for n > 0 && r.s[n].aside && !r.s[r.n].aside {
		n--
	}
	return n
}

// noteReport notes whether a clause reports chores or code, which decides if a lone "Done" is bare.
func (r *reader) noteReport(c clause) {
	if c.at(0).mood&unreal != 0 {
		return
	}
	r.chores = r.chores || c.at(c.after(-1, self|verbGroup|and|quantity|work)).is(chore)
	for i, t := range c.tokens {
		if t.says(edited) && !t.is(work) {
			dull := predicateAt(c, i).isAbout(chore)
			r.chores, r.coding = r.chores || dull, r.coding || !dull
		}
	}
}
