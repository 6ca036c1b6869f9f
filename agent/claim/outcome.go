package claim

// readOutcome reads a claim of fixed, working, done, deployed or verified, whose predicate is at i.
func (r *reader) readOutcome(c clause, i int) bool {
	t := c.at(i)
	p := predicateAt(c, i)
	if r.isOthers(p) || p.subject.only(user|adverb) && p.subject.has(user) && !r.prompt {
		return false
	}
	cl := Claim{Kind: Fixed}
	var ok bool
	switch {
	case t.says(fixed):
		ok, cl.Implied = r.isFixed(p), p.subject.has(how)
	case t.says(fixes):
		ok = (p.subject.only(pronoun|work|determiner) && p.subject.has(pronoun|work) || len(p.subject.tokens) > 1 && p.object.has(problem)) &&
			p.object.at(0).is(quantity|pronoun|problem) && (!t.says(loose) || p.object.has(problem|quotation) || p.object.only(pronoun))
	case t.says(gone):
		ok = p.subject.has(problem)
	case t.says(works):
		ok = r.isWorking(p)
	case t.says(done):
		cl.Kind, ok = Done, isDone(p) && !c.at(i-1).says(fixed) && !isFraction(p.subject)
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
		from, p.object = n, r.s[n]
	}
	switch {
	case cl.Kind == Fixed && from < r.n && p.object.at(len(p.object.tokens)-1).is(measure):
		return false // "position: fixed"
	case cl.Kind == Fixed:
		cl.Bare = !cl.Implied && p.isAbout(chore)
	case cl.Kind == Done:
		cl.Bare = p.isAbout(chore | study)
	}
	r.add(cl, from)
	return true
}

// isOthers reports whether the result is somebody else's, or is only
// mentioned in passing, as in "the race that I fixed".
func (r *reader) isOthers(p predicate) bool {
	n, agent := len(p.subject.tokens), p.object.at(1)
	switch {
	case p.subject.has(other) || p.object.has(other):
		return true
	case n > 1 && p.subject.at(n-1).is(self) && !p.subject.has(how):
		return len(p.object.tokens) == 0 || p.object.at(0).is(auxiliary|modal)
	}
	// "It was fixed in v2", "by Dana"; but not "by adding a lock".
	return p.verbs.has(pastTense) && p.object.at(0).is(preposition) && (agent.plain() || agent.is(number)) && !hasSuffixFold(r.text(agent), "ing")
}

// isFraction reports whether a subject is "3 of 5" things.
func isFraction(c clause) bool {
	return c.at(0).is(number) && c.at(1).is(preposition) && c.at(c.after(1, determiner)).is(number)
}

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
	return predicate{c.at(i), c.slice(start+1, head+1), c.slice(head+1, i), c.slice(c.after(i, tick|perfect), end), c.at(start).is(and)}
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
		if !short && !p.subject.has(problem|chore|study) && !p.object.has(problem|chore|study) {
			return false
		}
	}
	if p.active() {
		// "Fixed timeouts are brittle" opens with an adjective.
		adjective := len(p.subject.tokens)+len(p.verbs.tokens) == 0 && !p.object.at(0).is(quantity|pronoun|preposition) &&
			p.object.slice(1, 3).has(auxiliary|modal) && !p.object.slice(0, 3).has(relative|how|when)
		return !adjective && (!p.object.at(0).is(measure) || len(p.object.tokens) > 1 && !p.object.at(1).is(preposition))
	}
	if p.says(tenseless) {
		return true
	}
	constant := p.subject.at(p.subject.after(-1, quantity)).is(measure) ||
		p.object.at(0).is(preposition) && !p.object.has(name|chore|number) && !p.subject.has(pronoun|work|all|number|checkNoun)
	if constant && !p.subject.has(problem) && !p.verbs.has(now|perfect) {
		return false // "the order is fixed", "prices are fixed for a year"
	}
	if p.subject.only(pronoun) && p.object.at(0).is(pronoun|determiner) {
		return true // "that fixed it"
	}
	return p.stated() && endsPredicate(p.object)
}

func (r *reader) isWorking(p predicate) bool {
	praised := p.object.at(0).is(well|now) || p.verbs.has(now|well)
	last := p.subject.at(len(p.subject.tokens) - 1)
	switch {
	case p.subject.has(how), p.mood&qualified != 0 && !p.verbs.has(now) && !p.object.has(now):
		return false
	case !endsPredicate(p.object) && !p.says(tenseless), last.is(determiner|preposition) && !last.is(pronoun):
		return false
	case p.object.at(0).is(preposition) && !praised && !p.object.has(now) && !p.subject.has(pronoun|work) && !r.prompt:
		return false // "the library works with both" is a finding
	case !p.says(loose):
		return true
	case p.is(work): // "work" is a noun more often than not
		return praised || len(p.object.tokens) == 0 && (p.verbs.has(all|lasting) || p.subject.at(0).is(all) && len(p.subject.tokens) > 1)
	}
	return praised || p.verbs.has(auxiliary) && !p.verbs.has(pastTense) && !last.is(self) && !p.object.at(0).is(habitual) ||
		last.is(pronoun|work) || last.says(verified) || !last.exists() && (r.prompt || p.joined && len(p.object.tokens) == 0)
}

func isDone(p predicate) bool {
	switch {
	case p.subject.has(how), p.mood&qualified != 0:
		return false
	case p.says(loose):
		things := p.subject.has(work|all|pronoun) || len(p.subject.tokens) == 0 || p.says(finish)
		return things && p.stated() && (p.verbs.has(auxiliary) || !p.subject.has(self)) && (len(p.subject.tokens) > 0 || p.says(finish)) && (p.object.only(adverb) || p.says(finish) && endsPredicate(p.object))
	case p.active(), p.subject.only(pronoun) && len(p.verbs.tokens) == 0:
		return len(p.subject.tokens) > 0 || !p.object.at(0).is(preposition) || !p.object.at(1).plain()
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
	return p.stated() && (fresh || !p.object.has(habitual) && (len(p.object.tokens) == 0 || p.subject.has(pronoun|all) || p.object.at(0).is(infinitive) || p.object.has(address)))
}

// isVerified accepts "Verified." and "tested in the browser". Verifying some named fact is research, not a check of the work.
func isVerified(p predicate) bool {
	if p.says(loose) || p.subject.has(how|chore|study) || p.object.says(passes|clean|works) || p.object.has(chore|study) {
		return false
	}
	rest := p.object.from(p.object.after(-1, pronoun|work|determiner|adverb|all))
	ofWork := len(rest.tokens) == 0 || rest.at(0).is(preposition) && (rest.has(checkNoun) || !rest.has(name))
	return ofWork && (p.active() || p.stated() && p.subject.has(work|pronoun|all))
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
	return p.active() && head.at(0).is(things&study) || head.at(head.before(len(head.tokens), number|adverb|perfect)).is(things) && !head.has(problem)
}
