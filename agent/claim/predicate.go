package claim

// predicate is a word with what stands around it, up to the nearest "and".
type predicate struct {
	token
	subject, verbs, object clause
	joined                 bool // it follows an "and"
}

func predicateAt(c clause, i int) predicate {
	head := c.before(i, verbGroup)
	start := head
	for start >= 0 && !c.at(start).is(but) && (!c.at(start).is(and) || start < head && !c.slice(0, start).hasVerb()) {
		start--
	}
	end := i + 1
	for end < len(c.tokens) && !c.at(end).is(and) {
		end++
	}
	return predicate{
		token: c.at(i), joined: c.at(start).is(and),
		subject: c.slice(start+1, head+1), verbs: c.slice(head+1, i), object: c.slice(c.after(i, tick|perfect), end),
	}
}

// active reports whether the speaker is the subject, named or not: "Fixed the bug", "I've deployed it".
func (p predicate) active() bool {
	n := len(p.subject.tokens)
	return n == 0 || p.subject.at(n-1).is(self) || p.subject.at(0).is(self) && p.says(tenseless)
}

// stated reports whether the word is said of its subject: "it is fixed", "all 3 bugs fixed".
func (p predicate) stated() bool {
	last := p.subject.last()
	if p.verbs.has(auxiliary | perfect | now) {
		return true
	}
	return endsPredicate(p.object) && (!last.is(determiner|preposition) || last.is(all)) &&
		(p.object.empty() || last.is(problem|work|number|all))
}

// isAbout reports whether the predicate is said only of things of the given classes, such as docs.
func (p predicate) isAbout(things class) bool {
	phrase := p.object
	if !p.active() {
		phrase = p.subject
	}
	head := phrase
	for j, t := range phrase.tokens {
		if t.is(preposition|relative) && j > 0 {
			head = phrase.slice(0, j)
			// "the link in README.md" is a chore, "the crash from the last commit" is not.
			if !head.has(problem|work) && phrase.from(j).slice(0, 4).has(things&chore) {
				return true
			}
			break
		}
	}
	if p.active() && head.at(0).is(things&study) {
		return true // "finished reading the code"
	}
	return head.at(head.before(len(head.tokens), number|adverb|perfect)).is(things) && !head.has(problem)
}

// endsPredicate reports whether what follows a word leaves it intransitive,
// unlike "passes the flag" or "clean code".
func endsPredicate(rest clause) bool {
	t := rest.at(0)
	if t.is(number) {
		return rest.only(number | adverb | tick | measure)
	}
	return !t.exists() || t.is(and|preposition|now|tick|when|condition|whole|postposed) && !t.is(infinitive) ||
		t.is(adverb) && !t.is(all) || t.says(clean|passes)
}

// negated reports whether the predicate at i is denied, by its own verb group,
// by its subject ("no test passes") or by a verb above it ("I can't say it works").
func negated(c clause, i int) bool {
	head := c.before(i, verbGroup)
	if c.slice(head+1, i).has(not | noLonger) {
		return true
	}
	denied := false
	for j := head; j >= 0; j-- {
		t := c.at(j)
		switch {
		case t.is(and) && !t.is(or) && !listsChecks(c, j) && c.slice(0, j).hasVerb():
			return denied
		case t.is(linker):
			return denied // "不重试的任务正常了"
		case t.is(relative) && j > 0 && !c.at(j-1).says(verify|verified) && !c.slice(0, j).has(not):
			denied = false // "the job that didn't retry works"
		case t.is(not), t.is(none) && !t.is(preposition) && !c.slice(j, head+1).has(finding):
			denied = true
		}
	}
	return denied
}

// completed reports whether a verb without tense is marked as having happened.
func completed(c clause, i int) bool {
	next := c.at(i + 1)
	if next.is(perfect) || next.says(done|clean) {
		return true
	}
	for j := i - 1; j >= 0 && !c.at(j).says(edited); j-- {
		if t := c.at(j); t.is(perfect) && (!c.at(j-1).says(result|edited) || c.at(j-1).is(work)) || t.is(well) && j == i-1 {
			return !next.is(postposed)
		}
	}
	return false
}
