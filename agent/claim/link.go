package claim

// markLink marks what a clause makes of the one before it. Last says that it ends the sentence.
func markLink(prev, c clause, last bool) {
	switch first := c.at(0); {
	case explains(prev, c):
		prev.markSense(passes|compiles|uses|works, qualified)
	case citesSource(c):
		prev.markSense(passes|clean|compiles, reported)
	case narrates(prev, c), last && c.sep == ',' && first.is(earlier) && prev.has(pastTense) && !c.hasVerb(): // "It was green, before these edits."
		prev.mark(past)
	case contrasts(prev, c):
		prev.markSense(works, qualified)
	case last && (c.sep == ',' || c.sep == '(' || c.sep == '-') && first.is(condition) && !c.has(modal|please|user&^first.class):
		prev.mark(trailing(first)) // "It works, provided the flag is on."
	}
}

// citesSource recognises "according to your logs". A tool's own report is not hearsay.
func citesSource(c clause) bool { return c.at(0).says(cites) && c.has(user|other) }

// explains reports whether a "because" clause tells why something holds as a rule, and not what the speaker did to make it hold.
func explains(effect, cause clause) bool {
	return cause.at(0).says(generic) && cause.at(0).is(but) && !cause.has(self|now) && !effect.has(all|number|self|perfect)
}

// contrasts reports whether what works is named only to set off what does not, as a diagnosis does:
// "login works but logout doesn't clear the cookie".
func contrasts(first, second clause) bool {
	broken := second.says(fails) && !second.has(not|none|noLonger) || second.has(not) && second.has(auxiliary) && !second.says(fails)
	return second.sep == ';' && broken && !second.has(self|user|now) && !second.says(verify|verified|run|generic) && !first.has(self|work|all)
}

// narrates reports whether two clauses tell how a fault came about: "the deploy succeeded but served the old bundle".
func narrates(first, second clause) bool {
	verb := first.last()
	if verb.form != participle || !verb.says(passes|done|works) || first.has(checkNoun|auxiliary|self|all|now) || len(first.tokens) < 3 {
		return false
	}
	return second.at(0).is(but) && !second.has(self|user|now) && !second.says(verify|verified|run)
}
