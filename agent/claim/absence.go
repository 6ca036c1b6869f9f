package claim

import "strings"

// readAbsence reads a claim that a named symbol or file is unused or missing,
// whose predicate is at i. It reports whether it found one.
func (r *reader) readAbsence(c clause, i int) bool {
	t := c.at(i)
	if t.mood&qualified != 0 || !t.says(uses|exists|unused) && !t.is(none) {
		return false
	}
	p := predicateAt(c, i)
	everywhere := c.has(anywhere)
	if j := c.before(len(c.tokens), symbol|name); j+1 < len(c.tokens) && c.at(c.before(j+1, determiner)).is(preposition) && c.at(c.before(j+1, determiner)-1).is(anywhere) {
		return false // "anywhere in this file"
	}
	if len(p.subject.tokens) == 0 && c.at(0).is(but) && r.n > 0 {
		p.subject = r.s[r.n-1] // "X is defined but never used"
	}
	unlimited := p.object.only(adverb|anywhere) || everywhere
	var named string
	switch {
	case p.verbs.has(pastTense) && !p.active(), p.verbs.has(noLonger) && !everywhere, p.object.has(lasting) && p.object.has(preposition):
		return false
	case t.is(none):
		named = r.absentAfterNone(c, i, everywhere)
	case t.says(unused):
		if p.verbs.has(auxiliary) && !p.verbs.has(not) && unlimited {
			named = r.nameIn(p.subject)
		}
	case p.verbs.has(not|noLonger) && (p.active() || p.subject.only(determiner|anywhere)) && t.says(exists): // "I couldn't find X anywhere"
		if p.object.only(name|determiner|symbol|usage|preposition|anywhere) && everywhere || p.object.has(usage) {
			named = r.nameIn(p.object)
		}
	case p.verbs.has(not|noLonger) || p.object.at(0).is(not) || c.slice(0, i).has(not) && everywhere && len(p.object.tokens) == 0:
		if unlimited && !p.object.at(0).is(name|determiner) {
			named = r.nameIn(p.subject)
		}
	}
	if named == "" {
		return false
	}
	r.add(Claim{Kind: Absent, Subject: named}, r.n)
	return true
}

// absentAfterNone returns the name in "nothing calls X", "X has no callers" or "there is no X in the repo".
func (r *reader) absentAfterNone(c clause, i int, everywhere bool) string {
	if c.at(i).is(preposition) {
		return ""
	}
	j := c.after(i, part|lasting|work|anywhere|adverb|preposition|determiner|auxiliary)
	if (c.at(j).plain() || c.at(j).is(symbol)) && c.at(j+1).says(uses) {
		j++ // "nothing else calls", "no file imports"
	}
	next, rest := c.at(j), c.from(j+1)
	switch {
	case next.is(symbol) && c.at(c.after(j, preposition)).is(name) && c.at(i-2).is(adverb):
		return r.nameIn(rest) // "there is no such file as X"
	case next.is(name) && j == i+1:
		if everywhere || rest.at(0).says(exists) || c.at(i-2).is(adverb) && c.at(i-1).is(auxiliary) && rest.only(symbol|adverb) {
			return r.nameOf(next)
		}
	case next.is(usage) || next.says(uses):
		object := rest.slice(0, rest.after(-1, preposition|determiner|name|pronoun|perfect))
		if tail := rest.from(len(object.tokens)); len(tail.tokens) > 1 && !everywhere && !tail.only(verbGroup|lasting) && !tail.says(exists) {
			return ""
		}
		if named := r.nameIn(object); named != "" {
			return named
		}
		return r.nameIn(c.slice(0, i))
	}
	return ""
}

// nameIn returns the first name in a short noun phrase, or the name that its pronoun stands for.
func (r *reader) nameIn(phrase clause) string {
	for j, t := range phrase.tokens {
		if t.is(name) && len(phrase.tokens)-j <= maxConjunct {
			return r.nameOf(t)
		}
	}
	if phrase.has(pronoun) && phrase.only(pronoun|preposition|auxiliary) {
		return r.lastName
	}
	return ""
}

// nameOf returns a name as one would search for it, or "" for code that is more than a name.
func (r *reader) nameOf(t token) string {
	text := strings.TrimSuffix(strings.Trim(r.text(t), "` "), "()")
	if strings.ContainsAny(text, " \n(=") || len(text) > maxQuote {
		return ""
	}
	return text
}
