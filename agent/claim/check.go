package claim

// readCheck reads a claim that checks pass, whose predicate is at i.
func (r *reader) readCheck(c clause, i int) bool {
	t := c.at(i)
	switch {
	case t.mood&qualified != 0 && !c.has(now):
		return false
	case t.says(compiles):
		return r.readCompiles(c, i)
	case !t.says(passes|clean) && !t.is(tick):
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
	if last := c.at(head); last.is(determiner) && !last.is(pronoun) || last.is(preposition) && !c.at(i-1).is(now) || subject.has(how|other) || c.from(i).has(other) {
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

// endsPredicate reports whether what follows a word leaves it intransitive,
// unlike "passes the flag" or "clean code".
func endsPredicate(rest clause) bool {
	t := rest.at(0)
	if t.is(number) {
		return rest.only(number | adverb | tick)
	}
	return !t.exists() || t.is(and|preposition|now|tick|when|condition|whole|lasting|postposed) && !t.is(infinitive) ||
		t.is(adverb) && !t.is(all) || t.says(clean|passes)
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
	case c.at(i-1).is(quantity|preposition|part) && !c.at(i-1).is(number|pronoun|adverb), c.slice(0, i).says(edited):
		return false // "a passing test"
	case !endsPredicate(object.from(end)) || named.has(name) && !c.at(i-1).is(pronoun|work):
		return false
	}
	if c.at(i - 1).is(number) {
		return r.addChecks(c.slice(i-1, i+1+end), clause{}, r.n, false) // "40 passing tests"
	}
	return r.addChecks(named, clause{}, r.n, false)
}

// readCompiles reads a verb that names its own check: "it compiles", "builds cleanly".
func (r *reader) readCompiles(c clause, i int) bool {
	t, rest := c.at(i), c.from(i+1)
	subject := c.at(c.before(i, verbGroup))
	praised := rest.at(0).is(well) || rest.at(0).says(clean) && !rest.at(0).says(passes) && endsPredicate(rest.from(1))
	verbal := !subject.exists() && !t.is(cross) && rest.at(0).is(and) && rest.at(1).says(passes|run|works) ||
		subject.is(pronoun|work|all) || c.at(i-1).is(now|lasting) || subject.is(and) && c.slice(0, i).says(result)
	if t.says(loose) {
		praised, verbal = rest.at(0).is(well) && !rest.at(0).says(clean), false
	}
	if !praised && (!verbal || !endsPredicate(rest) || rest.at(0).is(preposition) && !rest.at(1).is(none)) || c.slice(0, i).has(how) {
		return false
	}
	kind := kindOf(t.class)
	if subject.is(typesNoun) {
		kind = Types
	}
	r.add(Claim{Kind: kind}, r.n)
	return true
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
	last := subject.at(len(subject.tokens) - 1)
	ofTests := r.lastSeen&testsNoun != 0 && (counted || subject.has(pronoun) && !everything || r.seenHere && (everything || len(subject.tokens) > 0))
	switch {
	case t.is(tick), len(c.tokens) == 1 && r.n+1 < len(r.s) && r.s[r.n+1].at(0).says(fails) && len(r.s[r.n+1].tokens) == 1:
		return false // "pass, fail, skip"
	case last.is(venue) && last.is(work) && !t.says(loose):
		r.add(Claim{Kind: Deployed}, r.n)
	case t.says(loose):
		if !empty || !everything {
			return false
		}
		r.add(Claim{Kind: Done, Implied: true}, r.n) // "all good"
	case !empty && last.is(number) && hasSuffixFold(r.text(t), "s"):
		return false // "it needs two passes"
	case (t.says(passes) || r.n > 0 && r.s[r.n-1].says(run)) && (empty || last.is(number)) && (ofTests || counted && !everything):
		r.add(Claim{Kind: Tests, Count: r.countIn(c)}, r.n)
	case !empty && !last.is(name|number) && !c.has(now|auxiliary) && !hasSuffixFold(r.text(last), "s"):
		return false // "one more review pass"
	case empty && everything, t.says(passes) && (everything || counted || c.has(now) || subject.only(name|quantity|pronoun|tick)):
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
	if label.at(label.after(-1, self|auxiliary|adverb)).says(run) {
		label = label.from(label.after(-1, self|auxiliary|adverb) + 1) // "Ran the tests: all green"
	}
	return r.addChecks(label, result, n, false)
}

// readNoFindings reads "no lint errors", "tsc reports 0 errors" and "Lint: no warnings". The word at i is the "no".
func (r *reader) readNoFindings(c clause, i int) bool {
	noun := c.after(i, checkNoun|determiner|lasting|part|and|auxiliary)
	if c.at(i + 1).is(preposition) {
		noun = c.after(i+1, checkNoun|determiner|auxiliary) // "none of the tests fail"
	}
	if !c.at(noun).is(finding) && (!c.at(noun).says(fails) || c.at(i).is(preposition)) || c.at(i).mood&qualified != 0 {
		return false
	}
	subject, rest := c.slice(0, i), c.from(noun+1)
	checks := c.slice(i, noun).classes() & checkNoun
	if checks == 0 && rest.only(preposition|quantity|checkNoun) {
		checks = rest.classes() & checkNoun // "no failing tests", "no warnings from clippy"
		rest = clause{}
	}
	tool := subject.after(-1, quantity|part|and|but|tick)
	switch {
	case checks != 0:
		if subject.has(pastTense|other|not) || !endsPredicate(rest) && !rest.only(checkNoun|auxiliary) && !rest.at(0).says(exists) {
			return false
		}
	case i == 0 && c.sep == ',' && r.n > 0 && r.s[r.n-1].has(number) && r.s[r.n-1].has(testsNoun) && r.s[r.n-1].only(number|testsNoun):
		checks = testsNoun // "14 tests, 0 failures"
	case subject.only(tick | and):
		return r.readLabelled(c, c.slice(i, i+1))
	case subject.only(checkNoun|and|quantity) && subject.has(and):
		return r.addChecks(subject, clause{}, r.n, false)
	case subject.at(tool).is(checkNoun) && !subject.at(tool).is(ambiguous) && i-tool <= 4 && !subject.from(tool+1).has(not|determiner):
		checks = subject.slice(tool, subject.after(tool, checkNoun)).classes()
	default:
		return false
	}
	r.add(Claim{Kind: kindOf(checks)}, r.n)
	return true
}
