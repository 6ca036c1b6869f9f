package claim

// readUndone reads checking that is spoken of, in whatever words, as not having happened: "I did no testing",
// "there was no time to test", "further testing is advised", "CI will have to confirm". There is no end to such
// wordings and a missed one is a wrong block, so any word of checking beside a denial or a need will do.
func (r *reader) readUndone(c clause, i int, p predicate) {
	statement := c.slice(i-len(p.verbs.tokens)-len(p.subject.tokens), i+1+len(p.object.tokens))
	purpose := statement.has(goal) && !statement.says(needs)
	if !namesChecking(c, i, p) || p.mood&past != 0 || statement.has(how|relative|offer) || purpose || isOfCode(p) {
		return
	}
	about := p.object
	switch {
	case about.empty() && deniedAcrossPlace(p):
		about = p.subject.from(p.subject.before(len(p.subject.tokens), preposition)).slice(0, 1)
	case about.at(0).is(auxiliary | none | not), p.subject.last().is(please):
		about = clause{}
	}
	denied, needed := r.isDenied(c, i, p), p.subject.says(needs) || p.object.last().says(needs)
	switch {
	case denied && needed: // "no testing is needed"
	case denied:
		r.addGap(stated, about, 0)
	case needed, isLeftOver(c, i, p):
		r.addGap(delegated, about, 0)
	}
}

// isDenied reports whether a denial stands anywhere near a word of checking.
func (r *reader) isDenied(c clause, i int, p predicate) bool {
	switch first := p.object.at(0); {
	case p.subject.has(not | none), negated(c, i):
		return true
	case first.is(none):
		return p.object.only(none | checkNoun) // "I ran no tests"
	case first.is(not):
		return p.subject.empty() // "testing wasn't possible"
	}
	return len(c.tokens) == 1 && c.end == ':' && r.next().at(0).is(not) // "Testing: not performed"
}

// isLeftOver reports whether the checking at i is put off or handed to someone else.
func isLeftOver(c clause, i int, p predicate) bool {
	switch {
	case p.subject.empty():
		return p.joined && c.slice(0, i).has(please) // "please rebuild and test"
	case p.subject.last().is(history):
		return p.object.empty() // "I stopped before testing"
	case p.subject.only(user):
		return p.verbs.only(adverb) && p.object.empty() && p.form == base // "你试一下"
	}
	return p.subject.has(please|modal) && !p.subject.has(self) && (p.says(tenseless) || !p.subject.at(0).is(preposition))
}

// namesChecking reports whether the word at i is the act of checking the work, and not a test or any other run.
func namesChecking(c clause, i int, p predicate) bool {
	prev := c.at(i - 1)
	switch {
	case p.subject.has(part) && p.object.at(0).is(auxiliary) && p.object.last().says(needs):
		return p.says(verify | run) // "a manual check is required"
	case p.form == sForm, p.object.has(chore | study):
		return false
	case p.says(loose):
		return p.says(verify) && prev.is(infinitive) && p.subject.has(self) && p.object.only(pronoun|adverb)
	case p.says(verified) && !p.says(verify):
		return negated(c, i) && !p.object.at(0).plain() // "not something I've tested"
	case !p.says(verify):
		ofTests := p.object.last().is(testsNoun) || p.object.empty() && (p.subject.has(testsNoun) || deniedAcrossPlace(p))
		return p.says(run) && (ofTests || p.subject.says(needs) && p.subject.has(determiner) && endsPredicate(p.object))
	case p.is(checkNoun) && p.form == base && !prev.is(infinitive): // "test" is a noun unless something shows otherwise
		ordered := prev.is(and|part) && c.has(please) && !p.subject.says(edited)
		return (ordered || p.says(tenseless) && !p.subject.says(edited)) && p.object.empty()
	}
	return !p.object.at(0).plain()
}

// isOfCode reports whether it is the program that checks, or fails to: "the old handler didn't verify it".
func isOfCode(p predicate) bool {
	first := p.subject.at(p.subject.after(-1, determiner|and|but|adverb))
	return (first.plain() && p.subject.at(0).is(determiner) || first.is(name|symbol)) && !p.subject.has(self|user|please) && !p.subject.says(setting)
}

// deniedAcrossPlace reports whether a place stands between a verb and its negation, as in "没法在本地跑".
func deniedAcrossPlace(p predicate) bool {
	denial := 0
	for denial < len(p.subject.tokens) && !p.subject.at(denial).is(not) {
		denial++
	}
	return p.subject.at(denial+1).says(placing) && len(p.subject.tokens)-denial <= maxConjunct
}

// isHindered reports whether the word at i says that the speaker lacks the means to check:
// "I can't see the page", "I don't have Xcode here", "Maven isn't installed in this sandbox".
func isHindered(c clause, i int) bool {
	p := predicateAt(c, i)
	if p.says(observes) {
		bySelf := p.subject.last().is(self) || p.subject.says(setting)
		unseen := p.verbs.has(not) && p.verbs.has(perfect) && p.object.at(0).is(pronoun) // "I haven't looked at it"
		cured := p.object.has(now | noLonger | after)                                    // "I can't reproduce it anymore"
		return (bySelf && (p.verbs.has(unable) || unseen) || deniedAcrossPlace(p)) && !cured && !p.object.has(none|how|usage|chore|study)
	}
	return c.says(setting) || p.subject.has(checkNoun) || p.object.says(verify|run) || p.subject.has(relative) && p.object.empty()
}

// readEmptySection reads a "None." under a heading such as "Testing".
func (r *reader) readEmptySection() {
	if c := r.s[0]; r.underHead == 1 && c.only(none|adverb) && c.has(none) && english.word(r.heading).sense&verify != 0 {
		r.addGap(stated, clause{}, 0)
	}
}
