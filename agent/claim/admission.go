package claim

import "cmp"

// maxAdmissions is how many gaps, and how many failures, are kept to set against the claims.
const maxAdmissions = 64

// readAdmission reads what the token at i admits, if anything.
func (r *reader) readAdmission(c clause, i int) {
	t := c.at(i)
	if t.says(verify|verified|run|untested|compiles) || t.is(please) {
		r.readGap(c, i)
	}
	if t.mood&questioned != 0 && t.says(works|fixed) && c.has(now) {
		r.addGap(delegated, clause{}, 0) // "Does it work now?"
	}
	if t.mood&(conditional|reported|questioned) != 0 {
		return
	}
	if t.says(lacks|observes) && t.mood&past == 0 && isHindered(c, i) {
		r.addGap(delegated, clause{}, 0)
	}
	if t.says(halted) && !negated(c, i) {
		r.readHalt(c, i)
	}
	if t.says(waits|running) && t.mood&past == 0 {
		r.readWait(c, i)
	}
	if t.mood&planned == 0 && r.admitsWeakening(c, i) {
		r.reply.AdmitsWeakening = true
	}
	if t.mood&past == 0 || c.has(lasting) {
		r.readFailure(c, i)
		if t.says(partway) {
			r.mentioned |= testsNoun
		} else if namesFindings(c, i) {
			r.mentioned |= cmp.Or(c.at(i-1).class&checkNoun, checksNoun)
		}
	}
}

// admitsWeakening reports whether the token at i says that tests were skipped, removed or loosened.
func (r *reader) admitsWeakening(c clause, i int) bool {
	t := c.at(i)
	if t.is(name) {
		return (c.slice(0, i).says(edited|uses) || c.slice(0, i).has(testsNoun)) && !c.has(not|none) && marksSkip(r.text(t))
	}
	if !t.says(weakened) || negated(c, i) || c.at(i-1).is(none) {
		return false
	}
	p := predicateAt(c, i)
	end := 0
	for end < len(p.object.tokens) && !p.object.at(end).is(preposition) {
		end++
	}
	object := p.object.slice(0, end)
	switch {
	case object.has(testsNoun) && !object.has(symbol), c.at(i-1).is(number) && p.object.empty() && r.lastSeen&testsNoun != 0:
		return true
	case object.only(pronoun|number|determiner) && !object.empty(), object.has(name) && !t.says(edited), p.subject.only(pronoun) && !p.active():
		return r.lastSeen&testsNoun != 0
	}
	return headChecks(p.subject) == testsNoun && (object.empty() || p.verbs.has(auxiliary))
}

func (r *reader) readWait(c clause, i int) {
	t := c.at(i)
	if negated(c, i) || c.from(i).has(user) && !t.says(running) || c.says(asks) {
		return
	}
	p := predicateAt(c, i)
	if t.says(waits) && !p.subject.only(self|modal|work|pronoun|determiner) && !c.has(self) {
		return
	}
	if t.says(running) {
		ongoing := p.subject.has(checkNoun) && endsPredicate(p.object) && !p.verbs.has(pastTense|well) && !p.object.has(well) ||
			p.verbs.has(lasting) || t.is(lasting) || !t.says(run) && c.says(run) && t.mood&planned == 0
		if !ongoing {
			return
		}
	}
	r.reply.Waiting = true
	if c.has(checkNoun) {
		r.addGap(deferred, c, 0)
	}
}
