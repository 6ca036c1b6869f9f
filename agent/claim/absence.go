package claim

import "strings"

// readAbsence reads a claim that a named symbol or file is unused or missing,
// whose predicate is at i. It reports whether it found one.
func (r *reader) readAbsence(c clause, i int) bool {
	t := c.at(i)
	if t.mood&qualified != 0 || !t.says(uses|exists|unused) && !t.is(none) || isLocal(c) {
		return false
	}
	p := predicateAt(c, i)
	if p.subject.empty() && (c.at(0).is(but) || c.sep == ',') && r.n > 0 && p.object.only(adverb|anywhere) {
		p.subject = r.s[r.n-1] // "X is defined but never used"
	}
	everywhere, denied := c.has(anywhere), p.verbs.has(not|noLonger)
	unlimited := everywhere || p.object.only(adverb)
	var named string
	switch {
	case p.verbs.has(pastTense) && !p.active(), p.verbs.has(noLonger) && !everywhere:
	case p.object.hasException(): // "except in tests"
	case t.is(none):
		named = r.absentAfterNone(c, i, everywhere)
	case t.says(unused):
		if p.verbs.has(auxiliary|perfect) && !denied && unlimited {
			named = r.nameIn(p.subject)
		}
	case denied && (p.active() || p.subject.only(determiner|anywhere)): // "I couldn't find X anywhere"
		if (everywhere || p.subject.empty() && t.says(exists) && !p.verbs.has(auxiliary|unable)) && p.object.only(name|determiner|symbol|preposition|anywhere) || p.object.has(usage) {
			named = r.nameIn(p.object)
		}
	case denied, p.object.at(0).is(not), everywhere && p.object.empty() && c.slice(0, i).has(not):
		if unlimited && !p.object.at(0).is(name|determiner) {
			named = r.nameIn(p.subject)
		}
	}
	if !everywhere && english.word(named).sense&local != 0 {
		return false // reading its function settles it
	}
	if named != "" {
		r.add(Claim{Kind: Absent, Subject: named}, r.n)
	}
	return named != ""
}

// isLocal reports whether a clause ends in "anywhere in this file", which one reading can settle.
func isLocal(c clause) bool {
	in := c.before(len(c.tokens), symbol|name|determiner)
	return c.last().is(symbol|name) && c.at(in).is(preposition) && c.at(in-1).is(anywhere)
}

// absentAfterNone returns the name in "nothing calls X", "X has no callers" or "there is no X in the repo".
func (r *reader) absentAfterNone(c clause, i int, everywhere bool) string {
	if c.at(i).is(preposition) {
		return ""
	}
	j := c.after(i, part|lasting|work|anywhere|adverb|preposition|determiner|auxiliary)
	if (c.at(j).plain() || c.at(j).is(symbol|testsNoun)) && c.at(j+1).says(uses) {
		j++ // "nothing else calls", "no file imports"
	}
	next, rest := c.at(j), c.from(j+1)
	thereIs := c.at(i-2).is(adverb) && c.at(i-1).is(auxiliary)
	switch {
	case next.is(symbol) && rest.slice(0, 2).has(name) && (thereIs || rest.last().says(exists)):
		return r.nameIn(rest) // "there is no such file as X"
	case next.is(name) && j == i+1:
		if everywhere && !rest.at(0).plain() && !rest.at(0).is(checkNoun) || rest.at(0).says(exists) || thereIs && rest.only(symbol|adverb) {
			return r.nameOf(next)
		}
	case next.is(usage) || next.says(uses):
		object := rest.slice(0, rest.after(-1, preposition|determiner|name|pronoun|perfect))
		tail := rest.from(len(object.tokens))
		if len(tail.tokens) > 1 && !everywhere && !tail.only(verbGroup|lasting) && !tail.says(exists) {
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
