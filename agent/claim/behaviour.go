package claim

import "slices"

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
	case subject.has(chore | how | other), subject.says(already):
	case t.is(noLonger):
		r.readCure(c, i)
	case subject.has(self|testsNoun) && !c.at(i-1).says(right), c.has(not) && !subject.has(relative):
	case t.is(well) && (c.has(now) || behavesWell(c, i)) && !c.says(result&^clean),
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
	cured := verb.is(problem) || verb.says(observes) && c.from(v).has(problem) || verb.says(fails) || subject.has(problem) ||
		c.at(c.after(v, determiner)).is(problem) && !verb.says(edited|describes)
	switch checks := headChecks(subject); {
	case cured && checks != 0:
		r.add(Claim{Kind: kindOf(checks)}, r.n)
	case cured, (verb.behaves() || verb.says(causes)) && !subject.has(self):
		r.add(Claim{Kind: Fixed, Implied: !cured}, r.n)
	}
}

// behavesWell reports whether the "correctly" at i is said of what something does, and not of an edit or its purpose.
func behavesWell(c clause, i int) bool {
	before := c.slice(0, i)
	if i == 0 || c.at(i).mood&qualified != 0 || before.says(edited) && !before.has(work) || before.has(infinitive|user|relative|pastTense) {
		return false
	}
	switch t, prev, next := c.at(i), c.at(i-1), c.at(i+1); {
	case prev.is(auxiliary) && t.says(clean):
		return !t.says(loose) && next.plain() // "可以正常打开", and not "that is fine"
	case c.at(i-2).is(auxiliary) && prev.form == participle:
		return !prev.says(describes) && !next.exists() // "dates are displayed correctly"
	case next.behaves():
		return c.at(i + 2).exists()
	}
	return (endsPredicate(c.from(i+1)) || c.at(i+1).is(preposition)) && !c.at(0).is(preposition) && slices.ContainsFunc(before.from(1).tokens, func(t token) bool { return t.behaves() || t.says(run) })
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
		passive := c.at(v).plain() && c.at(v).form == participle && !c.has(name|pastTense) // "sessions are now cleared on logout"
		return passive || c.at(v).says(right) || c.at(v).form == capacity && v+1 == len(c.tokens)
	case v == len(c.tokens):
		noun := c.after(-1, determiner|and|but)
		return i >= 2 && (prev.behaves() || prev.says(right) || c.at(i-2).says(right) && !c.has(self) || c.at(noun+1).behaves() && !c.has(auxiliary))
	}
	plural := (prev.plain() || prev.is(finding)) && prev.form == sForm && (c.at(v).plain() || c.at(v).says(exists)) && c.at(v).form != participle
	return plural || c.at(v).behaves()
}

// behaves reports whether t looks like a verb that says what running code does.
func (t token) behaves() bool {
	return t.form == sForm && !t.says(describes|fails|result) && !t.is(name|auxiliary|checkNoun|chore|usage|problem)
}
