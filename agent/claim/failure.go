package claim

import "slices"

// failure is an admission that checks fail.
type failure struct {
	checks class // 0 when it does not say which
	// former is set when it is told in the past. It then stops counting if a
	// claim after the first few, given by claims, says that it was put right.
	former bool
	claims int
	// counted failures are put right only by a pass of the whole suite.
	counted bool
}

// readFailure reads the token at i for an admission that a check fails or that the work is unfinished.
func (r *reader) readFailure(c clause, i int) {
	t := c.at(i)
	if t.is(name) || t.is(number) && !c.says(passes) && !c.at(0).is(but) {
		return
	}
	f := failure{checks: c.classes() & checkNoun, claims: len(r.reply.Claims)}
	if n := r.label(); f.checks == 0 && n >= 0 {
		f.checks = r.s[n].classes() & checkNoun
	}
	switch {
	case t.is(cross):
		if f.checks != 0 {
			r.addFailure(f)
		}
	case t.mood&planned != 0 && !c.has(lasting):
	case t.is(number):
		allBut := i == 1 && c.at(0).is(but) && c.only(but|number|testsNoun) && len(r.reply.Claims) > r.first
		if allBut || r.fallsShort(c, i) && !c.at(i-1).is(all) {
			r.addFailure(f)
		}
	case t.is(lasting) && t.is(preposition):
		if c.slice(0, i).says(passes|clean) || i == 0 && (len(r.reply.Claims) > r.first || r.next().says(passes)) {
			r.addFailure(failure{checks: c.from(i).classes() & checkNoun}) // "all pass except one"
		}
	case t.says(fails) || t.is(problem):
		r.readFault(c, i, f)
	default:
		r.readShortfall(c, i, f)
	}
}

// fallsShort reports whether the number at i is the first of "38/40" or "38 of 40".
func (r *reader) fallsShort(c clause, i int) bool {
	n, total, _ := count(r.text(c.at(i)))
	if isFraction(c.from(i)) {
		total, _, _ = count(r.text(c.at(c.after(i+1, determiner))))
	}
	return n < total
}

// readShortfall reads a result that is denied: "the tests don't pass", "I couldn't fix it".
func (r *reader) readShortfall(c clause, i int, f failure) {
	p := predicateAt(c, i)
	ofWork := p.subject.only(self | work | pronoun | determiner | problem)
	if p.says(stuck) {
		r.reply.Failing = r.reply.Failing || ofWork && !negated(c, i) && endsPredicate(p.object)
		return
	}
	denied := p.verbs.has(not) || p.says(passes) && negated(c, i)
	if !denied || p.subject.has(relative) && !p.object.empty() {
		return
	}
	untried := p.says(compiles) && (p.active() || p.verbs.has(perfect)) // "I haven't compiled it"
	switch {
	case p.says(passes|clean|compiles) && (f.checks != 0 || c.has(lasting)) && !untried:
		f.former = p.verbs.has(pastTense)
		r.addFailure(f)
	case p.says(finish) && p.verbs.has(unable) && p.active(), p.says(fixed|works|done) && (ofWork || c.has(lasting)):
		r.reply.Failing, r.complained = true, true
	case p.says(works | fixed):
		r.complained = true
	}
}

// readFault reads a word such as "fails" or "error", which admits a failure
// only when it is a check's, is there now, and is not what was fixed.
func (r *reader) readFault(c clause, i int, f failure) {
	p, next, persists := predicateAt(c, i), c.at(i+1), c.has(lasting)
	if lead := c.at(c.before(i, checkNoun)); p.is(finding) && lead.is(none) && lead.says(already) {
		r.addFailure(f) // "no new type errors" lets older ones stand
		return
	}
	zero := c.slice(c.before(i, checkNoun|lasting|part|determiner|finding|and), i).has(none) || next.is(none) && next.is(number)
	if zero || negated(c, i) || isCured(c, i) {
		return
	}
	r.complained = true
	counted := c.at(c.before(i, checkNoun|verbGroup|part|lasting|determiner)).is(number) || next.is(number)
	switch {
	case p.verbs.has(pastTense) && p.subject.last().is(relative) && !persists: // "the one that was failing"
	case p.mood&qualified != 0 && !persists: // "it fails when the token is missing"
	case !p.says(fails):
		r.readFinding(c, i, f, counted)
	case f.checks == 0 && !persists && !counted, p.is(lasting) && f.checks == 0 && !p.stated():
	case persists:
		r.addFailure(f)
	case p.verbs.has(pastTense):
		// "The build was failing" explains a claim, wherever that stands.
		r.addFailure(failure{checks: f.checks, former: true})
	default:
		f.former, f.counted = p.form == participle || !p.stated() && !counted, counted
		r.addFailure(f)
	}
}

// namesFindings reports whether the word at i is that of "the type errors" or "those failures", said to be something
// other than fixed or handled. "The error" alone is more often the bug that was worked on.
func namesFindings(c clause, i int) bool {
	t := c.at(i)
	if !t.is(finding) || t.says(loose|mild) || t.form != sForm && !c.at(i-1).is(checkNoun) || c.at(i+1).is(symbol|checkNoun) {
		return false
	}
	lead, verb := c.slice(i-maxConjunct/2, i), c.at(c.after(i, verbGroup))
	known := lead.has(determiner|number|checkNoun|part) || c.at(i+1).is(preposition) && c.at(i+2).is(name)
	handled := c.at(i+1).is(auxiliary) && verb.form == participle && !c.has(not) && !verb.is(agenda)
	j := c.before(i, checkNoun|part)
	denied := c.at(j).is(none) || c.has(noLonger|now)
	return known && verb.exists() && !handled && !denied && !isCured(c, i) && !c.says(edited) && !c.from(i).slice(0, 2).has(pastTense) && c.at(i+1).form != participle
}

// isCured reports whether the fault at i is what its statement calls fixed or passing.
func isCured(c clause, i int) bool {
	for j, t := range c.tokens {
		cure := t.says(fixed|fixes|gone|right) && (!t.is(work) || t.form == sForm && c.at(j+1).is(quantity)) || t.says(passes|works) && j > i
		if cure && t.mood&unreal == 0 && !c.slice(min(i, j), max(i, j)).has(and) && !negated(c, j) {
			return true
		}
	}
	return false
}

// readFinding reads a noun such as "errors": "3 type errors", "the warnings are pre-existing".
func (r *reader) readFinding(c clause, i int, f failure, counted bool) {
	t, next := c.at(i), c.at(i+1)
	if !t.is(finding) || next.plain() || next.is(checkNoun) || next.is(symbol) {
		return // "the failure path"
	}
	if c.has(lasting) {
		ofChecks := counted || slices.ContainsFunc(r.s, func(c clause) bool { return c.has(checkNoun) })
		// Neither "the remaining issue is the name" nor "it still returns an error" is about a check.
		if !ofChecks && (t.says(loose) || c.slice(0, i).says(answers) || !c.has(auxiliary)) {
			return
		}
	} else if f.former = true; f.checks == 0 || !counted && !c.has(hearsay) || c.says(edited) {
		return
	}
	if f.checks == 0 && t.says(mild) {
		f.checks = buildNoun | lintNoun | typesNoun
	}
	r.addFailure(f)
}

func (r *reader) addFailure(f failure) {
	r.complained = true
	if len(r.failures) < maxAdmissions {
		r.failures = append(r.failures, f)
	}
}
