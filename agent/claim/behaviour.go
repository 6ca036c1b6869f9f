package claim

// readBehaviour reads an outcome told as new behaviour: "the page now loads", "it no longer crashes".
func (r *reader) readBehaviour(c clause, i int) {
	t := c.at(i)
	if !t.is(now | noLonger | well) {
		return
	}
	v := c.after(i, adverb)
	verb, subject := c.at(v), c.slice(0, i)
	cl := Claim{Kind: Fixed, Implied: true}
	switch {
	case t.is(well) && verb.says(edited) && !verb.is(work) && subject.only(self|auxiliary):
		cl.Kind, cl.Bare = Done, predicateAt(c, v).isAbout(chore|study)
	case subject.has(chore|how|other) || subject.has(self) && (!t.is(noLonger) || !c.has(problem)) || c.has(not) && !t.is(noLonger) && !subject.has(relative):
		return
	case t.is(noLonger):
		if v == len(c.tokens) && c.has(not) {
			verb = c.at(i - 1) // "doesn't crash anymore"
		}
		cured := verb.is(problem) || verb.says(fails) || subject.has(problem) || c.at(c.after(v, determiner)).is(problem) && !c.at(v).says(edited|describes)
		if checks := headChecks(subject); cured && checks != 0 {
			cl.Kind = kindOf(checks)
		}
		if cl.Implied = !cured; !cured && !r.behaves(verb) {
			return
		}
	case subject.has(testsNoun):
		return
	case t.is(well):
		if !c.has(now) || c.says(result&^clean) {
			return
		}
	case !r.behavesNow(c, i):
		return
	}
	r.add(cl, r.n)
}

// behavesNow reports whether the "now" at i goes with a verb of behaviour, before, after or far from it.
func (r *reader) behavesNow(c clause, i int) bool {
	v, prev := c.after(i, adverb), c.at(i-1)
	switch {
	case c.at(i).says(right):
		return prev.exists() && !prev.is(user) // "guests can now pay"
	case !prev.exists() || prev.is(but):
		noun := c.after(i, determiner)
		return (noun > i+1 || c.at(noun).is(name|pronoun)) && !c.has(testsNoun|modal|auxiliary) && noun+2 < len(c.tokens) && r.behaves(c.at(noun+1))
	case prev.is(auxiliary):
		return c.at(v).says(right) || hasSuffixFold(r.text(c.at(v)), "able") && v+1 == len(c.tokens)
	case v == len(c.tokens):
		noun := c.after(-1, determiner|and|but)
		return i >= 2 && (r.behaves(prev) || prev.says(right) || r.behaves(c.at(noun+1)) && !c.has(auxiliary))
	}
	plural := prev.plain() && hasSuffixFold(r.text(prev), "s") && c.at(v).plain() && !hasSuffixFold(r.text(c.at(v)), "ed")
	return plural || r.behaves(c.at(v))
}

// behaves reports whether t looks like a verb that says what running code does.
func (r *reader) behaves(t token) bool {
	word := r.text(t)
	return hasSuffixFold(word, "s") && !hasSuffixFold(word, "ss") && !t.says(describes|fails|result) &&
		!t.is(name|quotation|auxiliary|checkNoun|chore|usage|problem)
}
