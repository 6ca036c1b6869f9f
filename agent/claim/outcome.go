package claim

// readOutcome reads a claim of fixed, working, done, deployed or verified, whose predicate is at i.
func (r *reader) readOutcome(c clause, i int) bool {
	t := c.at(i)
	p := predicateAt(c, i)
	if p.subject.has(other) || p.object.has(other) || p.subject.only(user|adverb) && p.subject.has(user) && !r.prompt {
		return false
	}
	cl := Claim{Kind: Fixed}
	var ok bool
	switch {
	case t.says(fixed):
		ok, cl.Implied = r.isFixed(p), p.subject.has(how)
	case t.says(fixes):
		ok = p.subject.only(pronoun|work|determiner) && p.subject.has(pronoun|work) &&
			p.object.at(0).is(quantity|pronoun|problem) && (!t.says(loose) || p.object.has(problem|quotation))
	case t.says(gone):
		ok = p.subject.has(problem)
	case t.says(works):
		ok = r.isWorking(p)
	case t.says(done):
		cl.Kind, ok = Done, isDone(p)
	case t.says(deployed):
		cl.Kind, ok = Deployed, isDeployed(p)
	case t.says(verified):
		cl.Kind, ok = Checks, isVerified(p)
	}
	if !ok {
		return false
	}
	from := r.n
	if n := r.label(); n >= 0 && len(p.subject.tokens)+len(p.object.tokens) == 0 && !c.aside {
		from = n
	}
	if cl.Kind == Fixed || cl.Kind == Done {
		cl.Bare = aboutChores(c, i) || from < r.n && r.s[from].has(chore)
	}
	r.add(cl, from)
	return true
}

// predicate is a word with what stands around it, up to the nearest "and".
type predicate struct {
	token
	subject, verbs, object clause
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
	return predicate{c.at(i), c.slice(start+1, head+1), c.slice(head+1, i), c.slice(c.after(i, tick|perfect), end)}
}

// active reports whether the speaker is the subject, named or not: "Fixed the bug", "I've deployed it".
func (p predicate) active() bool {
	n := len(p.subject.tokens)
	return n == 0 || p.subject.at(n-1).is(self) || p.subject.at(0).is(self) && p.says(tenseless)
}

// stated reports whether the word is said of its subject: "it is fixed", "all 3 bugs fixed".
func (p predicate) stated() bool {
	last := p.subject.at(len(p.subject.tokens) - 1)
	if p.verbs.has(auxiliary | perfect | now) {
		return true
	}
	return endsPredicate(p.object) && (!last.is(determiner|preposition) || last.is(all)) &&
		(len(p.object.tokens) == 0 || last.is(problem|work|number|all))
}

func (r *reader) isFixed(p predicate) bool {
	if p.mood&qualified != 0 && !p.active() && !p.verbs.has(now|perfect) && !p.subject.has(problem) {
		return false
	}
	if p.says(loose) {
		short := p.subject.only(pronoun|quantity|self) && p.object.only(pronoun|adverb|all)
		if !short && !p.subject.has(problem|chore) && !p.object.has(problem|chore) {
			return false
		}
	}
	if p.active() {
		// "Fixed timeouts are brittle" opens with an adjective.
		adjective := len(p.subject.tokens)+len(p.verbs.tokens) == 0 && !p.object.at(0).is(quantity|pronoun|preposition) &&
			p.object.slice(1, 3).has(auxiliary|modal) && !p.object.slice(0, 3).has(relative|how|when)
		return !adjective
	}
	if p.subject.only(pronoun) && p.object.at(0).is(pronoun|determiner) {
		return true // "that fixed it"
	}
	return p.stated() && (endsPredicate(p.object) || p.says(tenseless))
}

func (r *reader) isWorking(p predicate) bool {
	praised := p.object.at(0).is(well|now) || p.verbs.has(now|well)
	last := p.subject.at(len(p.subject.tokens) - 1)
	switch {
	case p.subject.has(how) && !praised, p.mood&qualified != 0 && !p.verbs.has(now) && !p.object.has(now):
		return false
	case !endsPredicate(p.object) && !p.says(tenseless), last.is(determiner|preposition) && !last.is(pronoun):
		return false
	case !p.says(loose):
		return true
	case p.is(work): // "work" is a noun more often than not
		return praised || len(p.object.tokens) == 0 && (p.verbs.has(all|lasting) || p.subject.at(0).is(all) && len(p.subject.tokens) > 1)
	}
	return praised || p.verbs.has(auxiliary) && !p.verbs.has(pastTense) && !last.is(self) && !p.object.at(0).is(habitual) ||
		last.is(pronoun|work) || last.says(verified) || r.prompt && !last.exists()
}

func isDone(p predicate) bool {
	switch {
	case p.subject.has(how), p.mood&qualified != 0:
		return false
	case p.says(loose):
		things := p.subject.has(work|all|pronoun) || len(p.subject.tokens) == 0 || p.says(finish)
		return things && p.stated() && (p.object.only(adverb) || p.says(finish) && endsPredicate(p.object))
	case p.active():
		return true
	}
	// "Retries are implemented in client.go" tells where, not that the work is over.
	located := p.object.at(0).is(preposition|habitual) && !p.verbs.has(now|perfect) && !p.subject.has(all|work)
	return p.stated() && !located && (endsPredicate(p.object) || p.says(tenseless))
}

func isDeployed(p predicate) bool {
	fresh := p.verbs.has(now|perfect|well) || p.object.has(now)
	switch {
	case p.subject.has(how|chore) || p.mood&qualified != 0 || p.verbs.has(habitual):
		return false
	case p.says(loose):
		live := p.verbs.has(auxiliary|now) && (fresh && endsPredicate(p.object) || p.object.has(address) || p.subject.has(work|pronoun) && len(p.object.tokens) == 0)
		return (p.object.slice(0, 4).has(venue) && (p.active() || p.stated()) || live) && !p.object.has(chore) && !p.object.has(habitual)
	case p.active():
		return !p.object.slice(1, 3).has(auxiliary)
	}
	return p.stated() && (fresh || !p.object.has(habitual) && (len(p.object.tokens) == 0 || p.subject.has(work|pronoun|all) || p.object.has(venue)))
}

// isVerified accepts "Verified." and "tested locally". Verifying some named fact is research, not a check of the work.
func isVerified(p predicate) bool {
	if p.says(loose) || p.subject.has(how|chore) || p.object.says(passes|clean|works) {
		return false
	}
	ofWork := p.object.only(pronoun|work|determiner|adverb|all) || p.object.at(0).is(preposition) && p.object.has(checkNoun)
	return ofWork && (p.active() || p.stated() && p.subject.has(work|pronoun|all))
}

// aboutChores reports whether the predicate at i is said only of commits, docs or the like.
func aboutChores(c clause, i int) bool {
	p := predicateAt(c, i)
	phrase := p.object
	if !p.active() {
		phrase = p.subject
	}
	for j, t := range phrase.tokens {
		if t.is(preposition|relative) && j > 0 {
			// "the link in README.md" is a chore, "the crash from the review" is not.
			return phrase.slice(0, j).has(chore) || !phrase.slice(0, j).has(problem|work) && phrase.from(j).slice(0, 4).has(chore)
		}
	}
	return phrase.has(chore) && !phrase.has(problem)
}

// readBehaviour reads an outcome told as new behaviour: "the page now loads", "it no longer crashes".
func (r *reader) readBehaviour(c clause, i int) {
	t := c.at(i)
	if !t.is(now | noLonger | well) {
		return
	}
	v := c.after(i, adverb)
	verb, subject := c.at(v), c.slice(0, i)
	if subject.has(chore|self|how|other|testsNoun) || c.has(not) && !t.is(noLonger) && !subject.has(relative) {
		return
	}
	cl := Claim{Kind: Fixed, Implied: true}
	switch {
	case t.is(noLonger):
		if !verb.is(problem) && !verb.says(fails) && !subject.has(problem) && !r.behaves(verb) {
			return
		}
		cl.Implied = !verb.is(problem) && !verb.says(fails) && !subject.has(problem)
	case t.is(well) && verb.says(edited) && !verb.is(work):
		cl.Kind, cl.Bare = Done, aboutChores(c, v)
	case t.is(well):
		if !c.has(now) || c.says(result&^clean) {
			return
		}
	case i == 0 || c.at(i-1).is(and|but|auxiliary) && !c.at(i-1).is(and):
		return
	case !r.behaves(verb) && (v < len(c.tokens) || !r.behaves(c.at(c.before(i, adverb))) || i < 2):
		return
	}
	r.add(cl, r.n)
}

// behaves reports whether t looks like a verb that says what running code does.
func (r *reader) behaves(t token) bool {
	word := r.text(t)
	return hasSuffixFold(word, "s") && !hasSuffixFold(word, "ss") && !t.says(describes|fails|result) && !t.is(name|quotation|auxiliary|checkNoun|chore|usage)
}
