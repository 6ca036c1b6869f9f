package claim

// readBehaviour reads an outcome told as new behaviour: "the page now loads", "it no longer crashes".
func (r *reader) readBehaviour(c clause, i int) {
	t := c.at(i)
	if !t.is(now | noLonger | well) {
		return
	}
	v, subject := c.after(i, adverb), c.slice(0, i)
	switch {
	case t.is(well) && c.at(v).says(edited) && !c.at(v).is(work) && subject.only(self|auxiliary): // "I successfully added"
		r.add(Claim{Kind: Done, Implied: true, Bare: predicateAt(c, v).isAbout(chore | study)}, r.n)
	case subject.has(chore | how | other):
	case t.is(noLonger):
		r.readCure(c, i)
	case subject.has(self | testsNoun), c.has(not) && !subject.has(relative):
	case t.is(well) && c.has(now) && !c.says(result&^clean),
		t.is(now) && behavesNow(c, i):
		r.add(Claim{Kind: Fixed, Implied: true}, r.n)
	}
}

// readCure reads what the "no longer" at i says has stopped.
func (r *reader) readCure(c clause, i int) {
	v, subject := c.after(i, adverb), c.slice(0, i)
	verb := c.at(v)
	if !verb.exists() && c.has(not) {
		verb = c.at(i - 1) // "doesn't crash anymore"
	}
	cured := verb.is(problem) || verb.says(fails) || subject.has(problem) ||
		c.at(c.after(v, determiner)).is(problem) && !verb.says(edited|describes)
	switch checks := headChecks(subject); {
	case cured && checks != 0:
		r.add(Claim{Kind: kindOf(checks)}, r.n)
	case cured, verb.behaves() && !subject.has(self):
		r.add(Claim{Kind: Fixed, Implied: !cured}, r.n)
	}
}

// behavesNow reports whether the "now" at i goes with a verb of behaviour, before, after or far from it.
func behavesNow(c clause, i int) bool {
	v, prev := c.after(i, adverb), c.at(i-1)
	switch {
	case c.at(i).says(right):
		return prev.exists() && !prev.is(user) // "guests can now pay"
	case c.from(i).says(answers) && c.last().is(number) && !c.has(auxiliary|self):
		return true // "now add(2, 3) returns 5"
	case !prev.exists() || prev.is(but):
		noun := c.after(i, determiner)
		return (noun > i+1 || c.at(noun).is(name|pronoun)) && !c.has(testsNoun|modal|auxiliary) &&
			noun+2 < len(c.tokens) && c.at(noun+1).behaves()
	case prev.is(auxiliary):
		return c.at(v).says(right) || c.at(v).form == capacity && v+1 == len(c.tokens)
	case v == len(c.tokens):
		noun := c.after(-1, determiner|and|but)
		return i >= 2 && (prev.behaves() || prev.says(right) || c.at(noun+1).behaves() && !c.has(auxiliary))
	}
	plural := prev.plain() && prev.form == sForm && c.at(v).plain() && c.at(v).form != participle
	return plural || c.at(v).behaves()
}

// behaves reports whether t looks like a verb that says what running code does.
func (t token) behaves() bool {
	return t.form == sForm && !t.says(describes|fails|result) && !t.is(name|auxiliary|checkNoun|chore|usage|problem)
}
