package claim

import "slices"

// mood is the set of reasons why a word is not a plain statement about the present.
type mood uint8

const (
	questioned  mood = 1 << iota
	conditional      // inside a condition, or the consequence of one that came first
	planned          // under a modal verb, in a plan, or wished for
	reported         // somebody else's word
	quoted           // in a block quotation, which replies also use for their own warnings
	past             // how things were
	provisional      // a condition follows that is yet to be met
	qualified        // a condition follows that may only say when it applies

	unreal = questioned | conditional | planned | reported | quoted
)

func (c clause) mark(m mood) {
	for i := range c.tokens {
		c.tokens[i].mood |= m
	}
}

// markScopes gives each token of a sentence its mood.
func markScopes(s []clause, inherited mood) {
	var carried mood
	for n, c := range s {
		if !c.aside && (c.sep == ';' || c.sep == '-' || c.sep == '|') {
			carried = 0
		}
		c.mark(inherited | carried)
		if passed := markClause(c); !c.aside {
			carried |= passed
		}
		if c.end == '?' || c.last().is(opener) && c.says(asks) || n == 0 && inverted(c) {
			markQuestion(s[:n+1])
		}
		if n > 0 {
			markLink(s[n-1], c, n == len(s)-1)
		}
		if i := slices.IndexFunc(c.tokens, func(t token) bool { return t.says(cites) }); i > 0 && citesSource(c.from(i)) {
			c.slice(0, i).markSense(passes|clean|compiles, reported)
		}
		if n == 1 && len(s[0].tokens) == 1 && s[0].says(generic) {
			c.markSense(result, qualified) // "Typically, …"
		}
	}
}

// markRule marks the statement that a word such as "always" at i makes a rule of.
func markRule(c clause, start, i int) {
	switch {
	case c.at(i).is(preposition): // "it passes even when it is wrong"
		c.slice(start, i).mark(qualified)
	case c.at(c.before(i, adverb)).says(result): // "it passes vacuously"
		c.slice(start, i).markSense(result, qualified)
	case i == start, c.at(c.after(i, adverb)).says(result): // "by default it passes", "it only passes"
		end := i
		for end < len(c.tokens) && !c.at(end).is(and) {
			end++
		}
		c.slice(i, end).markSense(result, qualified)
	}
}

func trailing(t token) mood {
	if t.is(pending) {
		return provisional
	}
	return qualified
}

// markClause marks the scopes that open in a clause, and returns those that outlast it.
func markClause(c clause) (carried mood) {
	const scoping = and | condition | when | after | postposed | goal | please | offer | modal | infinitive | hearsay | relative
	var open mood
	start, inRelative := 0, false // of the statement since the last "and"
	if c.at(0).is(cross) {
		open = planned
	}
	for i, t := range c.tokens {
		c.tokens[i].mood |= open
		if !t.is(scoping) && !t.says(verify|finish|generic) {
			continue
		}
		if t.says(generic) && !t.is(but) {
			markRule(c, start, i)
		}
		next := c.at(i + 1)
		switch {
		case t.is(and) && c.slice(start, i).hasVerb():
			start, inRelative = i+1, false
			if carried == 0 && !listsChecks(c, i) && next.is(quantity|checkNoun|self|pronoun) && !next.says(verify) {
				open &^= planned
			}
		case opensCondition(c, i):
			open |= conditional
			switch {
			case t.is(when) && next.is(self): // "when I ran it" tells what happened
				if c.at(i+2).is(pastTense) || c.at(i+2).says(run) {
					open &^= conditional
				}
			case c.slice(0, i).only(and | but | adverb | tick):
				carried |= conditional
			default:
				c.slice(start, i).mark(trailing(t))
			}
		case t.is(after) && governsResult(c, i):
			open |= conditional
		case t.is(after) && t.is(history) && c.at(i-1).says(works) && c.at(i-1).form == participle && !next.is(and):
			c.slice(start, i).mark(past) // "it worked before the upgrade"
		case t.is(postposed) && c.at(c.before(i, perfect)).says(result|run):
			c.slice(start, i).mark(conditional)
		case t.is(goal|please|offer) || commands(c, i):
			open |= planned
			if next.exists() {
				carried |= planned
			}
		case t.is(modal) && inRelative:
			c.slice(i, c.after(i, verbGroup)+1).mark(planned)
		case t.is(modal):
			open |= planned
		case t.is(infinitive):
			if !next.is(checkNoun) {
				c.slice(i+1, c.after(i, auxiliary|adverb)+1).mark(planned)
			}
			if i == 0 && next.says(observes) {
				open |= planned // "to see it working, run …"
			}
		case t.is(hearsay) && attributes(c, i):
			open |= reported
			carried |= reported
		case t.is(relative) && i > start:
			inRelative = true
		}
		c.tokens[i].mood |= open
	}
	if c.has(earlier | history) {
		markPast(c)
	}
	return carried
}

// attributes reports whether the word at i gives what follows as somebody else's word.
// A tool's report is not hearsay, and "the bug you mentioned" reports nothing.
func attributes(c clause, i int) bool {
	prev := c.at(i - 1)
	if prev.is(user) {
		return i == 1
	}
	passive := prev.is(problem) && c.at(i+1).is(preposition) // "the issue reported by"
	noun := c.at(i + 1).is(auxiliary)                        // "the reports are"
	return !passive && !noun && !c.slice(0, i).has(checkNoun|self) && !prev.is(name|determiner)
}

func (c clause) hasVerb() bool {
	return c.has(auxiliary|modal|self) || c.says(result|edited|fails|run)
}

// opensCondition reports whether the token at i starts a condition.
func opensCondition(c clause, i int) bool {
	t, prev, next := c.at(i), c.at(i-1), c.at(i+1)
	switch {
	case !t.is(condition | when):
		return false
	case t.is(pending):
		// "ran it once and", "only once per request"
		return next.exists() && !next.is(and|preposition) && !prev.is(determiner|user)
	}
	// In "the hang when uploading is resolved" it only says which hang.
	inSubject := t.is(when) && c.at(0).is(determiner) && !c.slice(0, i).hasVerb() && c.from(i).says(fixed|gone)
	return !inSubject && !prev.is(problem)
}

// governsResult tells "after the tests pass" from "after the rebuild the tests pass".
func governsResult(c clause, i int) bool {
	subject := c.after(i, quantity|part)
	if c.at(subject).is(checkNoun | pronoun | work) {
		subject = c.after(subject, checkNoun)
	} else if (c.at(subject-1).is(determiner) || c.at(i).is(history)) && c.at(subject).exists() && !c.at(subject).is(verbGroup) && !c.at(subject+1).is(checkNoun) {
		subject++ // "after the write completed", "before hydration finished"
	}
	return c.at(c.after(subject-1, verbGroup)).says(result) && subject > i+1
}

// commands reports whether the token at i tells someone to check that something holds.
func commands(c clause, i int) bool {
	t, prev, next := c.at(i), c.at(i-1), c.at(i+1)
	if !t.says(verify|finish) || t.says(tenseless|done) || t.is(testsNoun) && !next.is(determiner) {
		return false
	}
	if prev.exists() && !prev.is(infinitive|and|adverb) {
		return false
	}
	if prev.is(infinitive) && t.says(finish) && (i > 1 || !t.says(causes)) {
		return false // "to fix it I did this, and the tests pass"
	}
	return next.is(determiner|all|pronoun) || !t.is(checkNoun|work) && next.is(checkNoun|name)
}

// markPast marks the statements of a clause that tell how things used to be.
func markPast(c clause) {
	start := 0
	for i := 0; i <= len(c.tokens); i++ {
		if i < len(c.tokens) && !c.tokens[i].is(and) {
			continue
		}
		statement := c.slice(start, i)
		for j, t := range statement.tokens {
			// "the previously failing test passes" dates only the failing.
			switch {
			case !t.is(earlier) && (!t.is(history) || !t.is(after) || j+1 < len(statement.tokens) && !statement.at(j+1).is(now)):
			case statement.at(j-1).is(quantity) || statement.at(j+1).says(fails) || statement.slice(1, j).has(relative) || statement.has(now):
				statement.markSense(fails, past)
			case !statement.slice(0, j).has(problem) || !statement.says(fixed):
				statement.mark(past)
			}
		}
		start = i + 1
	}
}

func (c clause) markSense(s sense, m mood) {
	for i := range c.tokens {
		if c.tokens[i].says(s) {
			c.tokens[i].mood |= m
		}
	}
}

// markQuestion marks the clauses that the question mark after the last one belongs to.
// In "Tests pass, shall I commit?" the first clause is still a statement.
func markQuestion(s []clause) {
	last := len(s) - 1
	first := last
	if last > 0 && len(s[last].tokens) == 1 && s[last].sep == ',' && !s[last].says(courtesy) {
		first-- // "…, right?"
	}
	for n := last; n >= 0; n-- {
		if c := s[n]; c.at(c.after(-1, and|but)).is(opener|offer|please) && !c.aside {
			first = min(first, n)
		}
		if sep := s[n].sep; sep == ';' || sep == '|' || s[last].aside && sep == '(' {
			break
		}
	}
	for _, c := range s[first:] {
		c.mark(questioned)
	}
}

// inverted reports whether a clause opens like a question that lacks its mark: "is it fixed".
func inverted(c clause) bool {
	return c.at(0).is(opener) && c.at(0).is(auxiliary) && c.at(1).is(pronoun|quantity|self|user|checkNoun)
}

// listsChecks reports whether the "and" at i joins two subjects, as in "I hope lint and the build pass",
// where in "I will add tests and the build passes" it joins two statements.
func listsChecks(c clause, i int) bool {
	verb := c.at(c.before(i, checkNoun|all|number|part))
	if verb.is(determiner) && !verb.is(relative) {
		verb = c.at(c.before(i, checkNoun|quantity|part))
	}
	return c.at(i-1).is(checkNoun) && (verb.is(modal|relative) || verb.says(verify|verified))
}
