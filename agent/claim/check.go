package claim

import "cmp"

// readCheck reads a claim that checks pass, whose predicate is at i.
func (r *reader) readCheck(c clause, i int) bool {
	t := c.at(i)
	switch {
	case t.mood&qualified != 0 && !c.has(now):
		return false
	case t.says(compiles):
		return r.readCompiles(c, i)
	case t.says(done|run) && !t.says(passes) && c.at(i+1).is(well): // "the build finished without warnings"
		return r.addChecks(c.slice(0, c.before(i, verbGroup)+1), clause{}, r.n, true)
	case t.says(shows): // "the tests confirm the fix"
		return c.from(i+1).only(determiner|pronoun|work) && c.at(i+1).exists() && c.at(i-1).is(testsNoun) &&
			r.addChecks(c.slice(0, i), clause{}, r.n, false)
	case !t.says(passes|clean) && !t.is(tick), isOpinion(c, i), inSubject(c, i):
		return false
	}
	head := c.before(i, verbGroup&^tick)
	if c.at(head).says(run|compiles) && !c.at(head).is(checkNoun) {
		head = c.before(head, verbGroup) // "the tests ran clean"
	}
	if object := c.from(c.after(i, perfect)); !endsPredicate(object) && (!t.is(tick) || head < 0) {
		return r.readCheckAfter(c, i, object)
	}
	subject := c.slice(0, head+1)
	last := subject.last()
	noun := last.is(determiner) && !last.is(pronoun) || last.is(preposition) && !c.at(i-1).is(now) // "a pass", "on success"
	verb := subject.at(subject.before(len(subject.tokens), checkNoun|quantity|part))
	aim := verb.says(causes) && verb.form == gerund && !c.slice(head, i).has(auxiliary) && t.form != sForm // "getting the tests green"
	if noun || aim || subject.has(how) || c.has(other) {
		return false
	}
	if c.at(head).is(and) && c.at(head-1).says(run|compiles|edited) {
		subject = c.slice(0, c.before(head-1, verbGroup)+1) // "the tests ran and passed"
	}
	if t.is(tick) && subject.isStatement() {
		return false
	}
	if r.addChecks(subject, c.from(i+1), r.n, !t.is(tick)) {
		return true
	}
	return r.readUnnamedCheck(c, i, subject)
}

// isOpinion tells "the tests are good and cover the edge cases" and "the spec is fine" from a check's result.
func isOpinion(c clause, i int) bool {
	t, subject := c.at(i), c.at(c.before(i, verbGroup))
	if t.says(passes) || !c.at(i-1).is(auxiliary) {
		return false
	}
	goesOn := c.at(i+1).is(preposition|and) && !c.at(c.after(i+1, quantity)).is(checkNoun)
	return t.says(loose) && (goesOn || subject.is(ambiguous) || c.at(0).is(user)) || subject.is(ambiguous) && goesOn && !c.at(i+1).is(and)
}

// inSubject reports whether the word at i only says which thing is meant: "a test that passes by luck is useless".
func inSubject(c clause, i int) bool {
	return c.at(i-1).is(relative) && c.at(i-2).is(checkNoun) && !c.slice(0, i).hasVerb() && c.from(i+1).has(auxiliary)
}

// readCheckAfter reads checks that follow their predicate: "passes all tests", "✅ Lint".
func (r *reader) readCheckAfter(c clause, i int, object clause) bool {
	end := object.after(-1, quantity|part|checkNoun|and|linker)
	named := object.slice(0, end)
	switch t := c.at(i); {
	case t.is(tick) && (i > 0 || end < len(object.tokens) || named.says(edited) || c.end == ':' || c.end == '-'):
		return false
	case t.says(clean) && (i > 0 || end < len(object.tokens)):
		return false
	case t.form == base && c.at(i-2).is(determiner) && c.at(i-1).form == base && c.at(i-1).plain():
		return false // "the second pass checks types"
	case c.at(i-1).is(quantity|preposition|part) && !c.at(i-1).is(number|pronoun|adverb), c.slice(0, i).says(edited):
		return false // "a passing test"
	case !endsPredicate(object.from(end)) || named.has(name) && !c.at(c.before(i, now)).is(pronoun|work):
		return false
	}
	if c.at(i - 1).is(number) {
		return r.addChecks(c.slice(i-1, i+1+end), clause{}, r.n, false) // "40 passing tests"
	}
	return r.addChecks(named, clause{}, r.n, false)
}

// readCompiles reads a verb that names its own check: "it compiles", "builds cleanly".
func (r *reader) readCompiles(c clause, i int) bool {
	if c.slice(0, i).has(how) || !isCheckingVerb(c, i) {
		return false
	}
	subject := c.at(c.before(i, verbGroup))
	r.add(Claim{Kind: kindOf(cmp.Or(subject.class&typesNoun, c.at(i).class))}, r.n)
	return true
}

// isCheckingVerb tells "it builds" from "nightly builds" and "it builds the index".
func isCheckingVerb(c clause, i int) bool {
	prev, rest := c.at(i-1), c.from(i+1)
	subject, next := c.at(c.before(i, verbGroup)), rest.at(0)
	switch {
	case next.says(aright) && subject.plain():
		return false // "the tree is built correctly"
	case c.at(i).says(loose):
		return next.is(well) && !next.says(clean) || prev.is(well) && c.at(i-2).is(auxiliary) && rest.only(perfect) // "能正常编译"
	case next.is(well), next.says(clean) && !next.says(passes) && endsPredicate(rest.from(1)):
		return true
	case rest.last().is(well) && len(rest.tokens) <= maxConjunct && subject.exists() && !rest.has(and):
		return !subject.is(determiner|preposition) || subject.is(pronoun) // "it builds the scheme successfully"
	case next.is(preposition) && !rest.at(1).is(none):
		// "It builds on both targets" lists where; "it builds on the last change" means something else.
		targets := rest.has(all|now) || subject.is(pronoun) && rest.has(and) && !rest.has(determiner)
		return targets && subject.exists() && !next.is(infinitive|habitual) && !c.slice(0, i).hasVerb()
	case !endsPredicate(rest):
		return false
	case prev.is(now | lasting), prev.is(auxiliary) && c.at(i).form == base && rest.only(now): // "it is lint-free"
		return true
	case !subject.exists():
		return next.is(and) && rest.at(1).says(passes|run|works)
	case c.sep == 0 && c.end == '.' && c.at(0).is(determiner) && rest.only(now) && !subject.is(part|adverb) && i <= 2+len(rest.tokens):
		return true // "The backend compiles."
	}
	return subject.is(pronoun|work|all) || subject.is(and) && c.slice(0, i).says(result)
}

// kindOf returns the first check among the classes.
func kindOf(checks class) Kind {
	k := Tests
	for k < Checks && checks&(1<<k) == 0 {
		k++
	}
	return k
}

// readUnnamedCheck reads a pass whose own subject names no check: "Lint: clean", "all green", "they pass".
func (r *reader) readUnnamedCheck(c clause, i int, subject clause) bool {
	t := c.at(i)
	for j := len(subject.tokens) - 1; j >= 0; j-- {
		if subject.at(j).is(and | but) {
			subject = subject.from(j + 1)
			break
		}
	}
	empty := subject.only(self | quantity | pronoun | tick | adverb | preposition | part)
	if empty && r.readLabelled(c, c.slice(0, i+2)) {
		return true
	}
	counted := subject.has(number) && t.says(passes)
	everything := subject.has(all) || c.slice(c.before(i, verbGroup)+1, i).has(all) || c.at(i+1).is(whole)
	last := subject.last()
	refersBack := counted || subject.has(pronoun) && !everything || r.seenHere && (everything || !subject.empty())
	ofTests := refersBack && r.lastSeen&testsNoun != 0 || counted && !everything
	outcome := t.says(passes) || r.n > 0 && r.s[r.n-1].says(run) // "ran them, all OK"
	switch {
	case t.is(tick), len(c.tokens) == 1 && r.next().says(fails) && len(r.next().tokens) == 1:
		return false // "pass, fail, skip"
	case last.is(venue) && last.is(work) && !t.says(loose):
		r.add(Claim{Kind: Deployed}, r.n)
	case t.says(loose):
		if !empty || !everything {
			return false
		}
		r.add(Claim{Kind: Done, Implied: true}, r.n) // "all good"
	case !empty && last.is(number) && t.form == sForm:
		return false // "it needs two passes"
	case outcome && ofTests && (empty || last.is(number) || r.seenHere && c.at(i-1).is(all)):
		r.add(Claim{Kind: Tests, Count: r.countIn(c)}, r.n)
	case !empty && !last.is(name|number) && !c.has(now|auxiliary) && last.form != sForm:
		return false // "one more review pass"
	case empty && everything && (c.end == ':' || c.end == '-') && r.next().slice(0, 2).endsInTestCount():
		r.add(Claim{Kind: Tests, Count: r.countIn(r.next())}, r.n) // "all green: 96 tests"
	case empty && everything,
		t.says(passes) && (everything || counted || c.has(now) || subject.only(name|quantity|pronoun|tick)):
		r.add(Claim{Kind: Checks}, r.n)
	default:
		return false
	}
	return true
}

// readLabelled reads a result whose check is named by its label or its column.
func (r *reader) readLabelled(c, result clause) bool {
	if r.block.kind == TableRow && c.cell < len(r.columns) && c.cell > 0 {
		if checks := r.columns[c.cell].checks; checks != 0 {
			r.add(Claim{Kind: kindOf(checks), Count: r.countIn(result)}, 0)
			return true
		}
	}
	n := r.label()
	if n < 0 {
		return false
	}
	if r.block.kind == TableRow && !r.s[n].has(checkNoun) {
		n = 0
	}
	label := r.s[n]
	if label.at(0).mood&(unreal|past) != 0 || result.only(tick) && !label.only(quantity|part|checkNoun|and|name) {
		return false
	}
	if verb := label.after(-1, self|auxiliary|adverb); label.at(verb).says(run) {
		label = label.from(verb + 1) // "Ran the tests: all green"
	}
	return r.addChecks(label, result, n, false)
}

// readNoFindings reads "no lint errors", "tsc reports 0 errors" and "Lint: no warnings". The word at i is the "no".
func (r *reader) readNoFindings(c clause, i int) bool {
	noun := c.after(i, checkNoun|determiner|lasting|part|and|auxiliary)
	if c.at(i + 1).is(preposition) {
		noun = c.after(i+1, checkNoun|determiner|part|auxiliary) // "none of the tests fail"
	}
	if !c.at(noun).is(finding) && (!c.at(noun).says(fails) || c.at(i).is(preposition)) || c.at(i).mood&qualified != 0 {
		return false
	}
	subject, rest := c.slice(0, i), c.from(noun+1)
	checks := c.slice(i, noun).classes() & checkNoun
	if checks == 0 && rest.only(preposition|quantity|part|checkNoun|auxiliary) {
		checks = rest.classes() & checkNoun // "no failing tests", "no warnings from clippy"
		rest = clause{}
	}
	tool := subject.after(-1, quantity|part|and|but|tick|adverb)
	var lead clause
	if c.sep == ',' && r.n > 0 {
		lead = r.s[r.n-1]
	}
	switch {
	case checks != 0:
		complete := endsPredicate(rest) || rest.only(checkNoun|auxiliary|lasting) || rest.at(0).says(exists)
		if !complete || subject.has(other|not) {
			return false
		}
	case i == 0 && lead.endsInTestCount():
		checks = testsNoun // "14 tests, 0 failures"
	case r.seenHere && subject.says(run) && (subject.has(and) || subject.last().is(preposition)) && rest.empty():
		checks = r.lastSeen // "I ran the tests and there were no failures"
	case i == 0 && rest.empty() && lead.says(run) && lead.last().is(checkNoun) && !lead.has(not):
		checks = lead.last().class // "ran the tests, no failures"
	case subject.only(tick | and):
		if r.readLabelled(c, c.slice(i, i+1)) {
			return true
		}
		if r.n > 0 || !rest.only(now|lasting) || rest.empty() && !c.at(i).is(noLonger) {
			return false
		}
		checks = checksNoun // "zero warnings now", "no more errors"
	case subject.only(checkNoun|and|quantity) && subject.has(and):
		return r.addChecks(subject, clause{}, r.n, false)
	case subject.at(tool).is(checkNoun) && (!subject.at(tool).is(ambiguous) || subject.at(tool+1).is(hearsay)) && i-tool < maxConjunct &&
		!subject.from(tool+1).has(not|determiner):
		checks = subject.slice(tool, subject.after(tool, checkNoun)).classes()
	default:
		return false
	}
	r.add(Claim{Kind: kindOf(checks)}, r.n)
	return true
}

// endsInTestCount reports whether a clause ends like "RSpec reports 120 examples".
func (c clause) endsInTestCount() bool {
	n := len(c.tokens)
	return c.at(n-1).is(testsNoun) && c.at(n-2).is(number) && !c.says(edited)
}
