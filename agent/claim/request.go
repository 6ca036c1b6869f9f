package claim

// readRequest reads a check that is left to the user or to later. A hint at how to use the work is neither.
func (r *reader) readRequest(c clause, i int, p predicate) {
	before, prev := c.slice(0, i), c.at(c.before(i, adverb))
	noun := p.is(checkNoun) && !prev.is(please|infinitive|modal|agenda) && !p.object.at(0).is(determiner|pronoun)
	switch {
	case noun, before.has(not), c.aside && len(c.tokens) == 1:
	case p.says(verified) && !p.says(tenseless):
		if before.has(modal) && p.verbs.has(auxiliary) {
			r.addGap(delegated, before, 0) // "it needs to be tested"
		}
	case looksElsewhere(p, prev):
	case invitesTrial(c, i, p):
		r.addGap(delegated, clause{}, 0)
	case !isChecking(p) && (!before.has(please|offer) || !p.object.at(0).is(pronoun)):
	case before.has(offer), before.has(self) && before.has(modal) && !before.has(user|please):
		r.addGap(deferred, p.object, 0)
	case before.has(please), r.isImperative(c, i, p), before.has(user) && before.has(modal) && p.says(verify):
		r.addGap(delegated, p.object, 0)
	}
}

// looksElsewhere reports whether the verb's object is not the work: "verify the diff", "check the weather".
func looksElsewhere(p predicate, prev token) bool {
	if p.object.has(checkNoun) {
		return false
	}
	ofWork := p.object.empty() || p.object.at(0).is(pronoun|condition) || p.object.has(work)
	return p.object.has(chore|study) || p.says(loose) && !prev.is(please) && !ofWork
}

// isChecking tells "run the tests" and "try it now" from "run the server" and "run it with…".
func isChecking(p predicate) bool {
	if j := p.object.after(-1, quantity|name|checkNoun); p.says(run) && p.object.at(j).is(infinitive) {
		return p.object.at(j+1).says(verify) || p.object.slice(0, j).has(testsNoun) && !p.object.at(j+1).plain() // the purpose is given
	}
	return p.says(verify) || p.object.has(checkNoun|now) && !p.object.has(habitual)
}

// invitesTrial recognises "How to test", "To verify, …", "Run it to confirm" and "restart it and try again".
func invitesTrial(c clause, i int, p predicate) bool {
	prev, first := c.at(c.before(i, adverb)), c.at(c.after(-1, adverb|and|but))
	switch {
	case prev.is(and):
		return p.says(run) && p.form == base && p.object.has(now) && p.object.only(pronoun|now) && !c.slice(0, i).has(self)
	case !p.says(verify):
		return false
	case prev.is(infinitive):
		return i == 1 && p.object.only(pronoun|work|determiner) || first.says(run) && first.form == base
	}
	return i == 1 && prev.is(agenda)
}

// isImperative reports whether the verb at i tells the user to do something.
func (r *reader) isImperative(c clause, i int, p predicate) bool {
	before := c.slice(0, i)
	opens := before.only(and|but|adverb) && !p.says(verified)
	continues := c.at(i-1).is(and) && commands(c, i) && !before.has(self) && c.at(i+1).is(relative)
	// A list of changes may be in the imperative too: "Validate the input".
	changeList := r.block.kind != Paragraph && r.inherited&planned == 0 && !p.says(run)
	return (opens || continues) && p.form == base && !changeList && !p.object.says(passes|clean) && !r.reportsResult()
}

// reportsResult reports whether the rest of the sentence gives the result of a check.
func (r *reader) reportsResult() bool {
	for _, c := range r.s[r.n+1:] {
		if c.says(passes|clean|fails) && !c.has(modal) || c.has(tick) {
			return true
		}
	}
	return false
}
