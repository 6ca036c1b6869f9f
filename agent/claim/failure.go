package claim

// failure is an admission that checks fail.
type failure struct {
	checks class // 0 when it does not say which
	// claims is how many claims came before it, if a later claim may have overtaken it; otherwise -1.
	claims int
	// counted failures are overtaken only by a pass of the whole suite.
	counted bool
}

func (r *reader) readFailure(c clause, i int) {
	t := c.at(i)
	checks := c.classes() & checkNoun
	if n := r.label(); checks == 0 && n >= 0 {
		checks = r.s[n].classes() & checkNoun
	}
	persists := c.has(lasting)
	if t.is(cross) {
		if checks != 0 {
			r.addFailure(checks, false)
		}
		return
	}
	if t.mood&planned != 0 && !persists {
		return
	}
	p := predicateAt(c, i)
	switch {
	case t.is(number):
		if n, total, _ := count(r.text(t)); n < total && c.says(passes) || c.at(i+1).is(preposition) && c.at(i+2).is(number) && c.says(passes) && r.text(t) != r.text(c.at(i+2)) {
			r.addFailure(checks, false)
		}
	case t.says(stuck):
		r.reply.Failing = r.reply.Failing || !negated(c, i) && endsPredicate(p.object) && p.subject.only(self|work|pronoun|determiner|problem)
	case t.is(lasting) && t.is(preposition):
		if c.slice(0, i).says(passes|clean) || i == 0 && len(r.reply.Claims) > r.first {
			r.addFailure(c.from(i).classes()&checkNoun, false) // "all pass except one"
		}
	case t.says(fails) || t.is(problem):
		r.readFault(c, i, checks, p)
	case !p.verbs.has(not) && !(t.says(passes) && negated(c, i)) || p.subject.has(relative) && len(p.object.tokens) > 0:
	case t.says(passes|clean|compiles) && (checks != 0 || persists) && (!p.active() || !t.says(compiles)) && (!t.says(compiles) || !p.verbs.has(perfect)):
		r.addFailure(checks, p.verbs.has(pastTense))
	case t.says(finish) && p.verbs.has(unable) && p.active(), t.says(fixed|works|done) && (persists || p.subject.only(pronoun|work|determiner|problem|self)):
		r.reply.Failing, r.complained = true, true
	case t.says(works | fixed):
		r.complained = true
	}
}

// readFault reads a word such as "fails" or "error", which admits a failure
// only when it is a check's, is there now, and is not what was fixed.
func (r *reader) readFault(c clause, i int, checks class, p predicate) {
	t := c.at(i)
	persists := c.has(lasting)
	if negated(c, i) || c.slice(c.before(i, checkNoun|lasting|part|determiner|finding|and), i).has(none) {
		return
	}
	for j, w := range c.tokens {
		if w.says(fixed|fixes|gone|passes|right) && !w.is(work) && !negated(c, j) && w.mood&unreal == 0 && !c.slice(min(i, j), max(i, j)).has(and) &&
			(!w.says(passes) || j > i) {
			return
		}
	}
	r.complained = true
	counted := c.at(c.before(i, checkNoun|verbGroup|part|lasting|determiner)).is(number) || c.at(i+1).is(number) && !c.at(i+1).is(none)
	if c.at(i+1).is(none) && c.at(i+1).is(number) || t.mood&qualified != 0 && !persists {
		return
	}
	if !t.says(fails) {
		if next := c.at(i + 1); next.plain() || next.is(checkNoun) {
			return // "the failure path"
		}
		// "It still returns an error" describes behaviour.
		remains := persists && (checks != 0 || counted || !c.slice(0, i).says(answers) && c.has(auxiliary))
		if t.is(finding) && (remains || checks != 0 && (counted || c.has(hearsay)) && !c.says(edited)) {
			if checks == 0 && t.says(mild) {
				checks = buildNoun | lintNoun | typesNoun
			}
			r.addFailure(checks, !persists)
		}
		return
	}
	if (checks != 0 || persists || counted) && (!t.is(lasting) || checks != 0 || p.stated()) {
		former := p.verbs.has(pastTense) || hasSuffixFold(r.text(t), "ed") || !p.stated() && !counted
		r.addFailure(checks, former && !persists)
		r.failures[len(r.failures)-1].counted = counted
	}
}

// addFailure records failing checks. Former ones stop counting if a later claim says that they were put right.
func (r *reader) addFailure(checks class, former bool) {
	r.complained = true
	if len(r.failures) == maxAdmissions {
		return
	}
	f := failure{checks: checks, claims: -1}
	if former {
		f.claims = len(r.reply.Claims)
	}
	r.failures = append(r.failures, f)
}
