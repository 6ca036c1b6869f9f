package claim

// maxConjunct is the most tokens in one member of a list of checks, as in "unit tests, lint and the build pass".
const maxConjunct = 6

// addChecks adds a claim for each check that a subject names. The subject is
// in clause n; with lists set, it may begin in the clauses before.
func (r *reader) addChecks(subject, rest clause, n int, lists bool) bool {
	var found [maxConjunct]clause
	count, from, listed := 0, n, false
	for count < len(found) {
		cut := len(subject.tokens) - 1
		for cut >= 0 && !subject.at(cut).is(and) {
			cut--
		}
		member := subject.from(cut + 1)
		if count > 0 && (len(member.tokens) > maxConjunct || member.isStatement()) {
			break
		}
		if !member.empty() {
			if count == 0 && headChecks(member) == 0 && (cut < 0 || !member.has(name)) {
				return false
			}
			found[count], from = member, n
			count++
		}
		if cut >= 0 {
			subject, listed = subject.slice(0, cut), true
			continue
		}
		if !lists || !listed || r.s[n].sep != ',' || n == 0 {
			break
		}
		n = r.previous(n)
		subject = r.s[n]
	}
	added := false
	for k := count - 1; k >= 0; k-- {
		checks := headChecks(found[k])
		for kind := Tests; kind <= Checks; kind++ {
			if checks&(1<<kind) != 0 {
				r.add(r.checkClaim(kind, found[k], rest), from)
				added = true
			}
		}
	}
	return added
}

// isStatement tells "added tests" and "lint is clean" from a mere noun phrase.
func (c clause) isStatement() bool {
	for i, t := range c.tokens {
		if t.is(self|auxiliary|preposition) && i == 0 || t.is(auxiliary) ||
			!t.is(checkNoun) && (t.says(result|fails|run) || i == 0 && t.says(edited)) {
			return true
		}
	}
	return false
}

// headChecks returns the checks that a noun phrase is about: tests for "the
// tests of the build script", and none for "the test file".
func headChecks(phrase clause) class {
	end := len(phrase.tokens)
	for j, t := range phrase.tokens {
		if j > 0 && t.is(preposition|relative|self|user) && phrase.at(phrase.before(j, number)).is(checkNoun) {
			if !phrase.from(j).has(checkNoun) || !phrase.at(0).is(preposition) && !phrase.slice(0, j).isStatement() {
				end = j
				break
			}
		}
	}
	j := end - 1
	for j > 0 && !phrase.at(j).is(checkNoun) && (phrase.at(j).is(number|adverb|tick|pronoun|name) || phrase.at(j).says(run)) {
		j--
	}
	if phrase.at(j).plain() && phrase.at(j-1).is(testsNoun) && phrase.at(j-2).is(number) {
		j-- // "3 test files"
	}
	checks := phrase.at(j).class & checkNoun
	if checks == checksNoun && phrase.at(j-1).is(checkNoun) {
		return phrase.at(j-1).class & checkNoun // "the lint check"
	}
	return checks
}

// checkClaim describes the claim that one check passes, given its noun phrase and the words after the predicate.
func (r *reader) checkClaim(kind Kind, phrase, rest clause) Claim {
	cl := Claim{Kind: kind}
	if kind != Tests {
		return cl
	}
	if cl.Count = r.countIn(phrase); cl.Count == 0 && !rest.has(finding) {
		cl.Count = r.countIn(rest.slice(0, rest.after(-1, quantity|tick|adverb)))
	}
	if next := r.next(); cl.Count == 0 && next.sep != ',' && next.only(number|testsNoun) {
		cl.Count = r.countIn(next)
	}
	c := r.s[r.n]
	start := len(phrase.tokens) - 1
	for start > 0 && !phrase.at(start).is(all|whole) {
		start--
	}
	narrowed := !phrase.from(start).only(quantity|testsNoun|adverb|tick|linker|and|but) || phrase.has(part|name) ||
		rest.at(0).is(preposition) && rest.slice(0, 3).has(name) || rest.hasException() ||
		phrase.slice(0, start).has(linker) || phrase.has(number) && cl.Count == 0
	emphatic := phrase.has(whole) || rest.has(whole)
	everything := phrase.has(all) || c.at(c.before(len(c.tokens)-len(rest.tokens)-1, auxiliary|perfect|now)).is(all)
	cl.Whole = !narrowed && (emphatic || everything)
	cl.Emphatic = cl.Whole && emphatic
	return cl
}

// countIn returns the first number in digits, or 0.
func (r *reader) countIn(c clause) int {
	for _, t := range c.tokens {
		if t.is(number) && !t.known && (t.start == 0 || r.src[t.start-1] != '#') && (int(t.end) == len(r.src) || r.src[t.end] != '%') {
			n, _, _ := count(r.text(t))
			return n
		}
	}
	return 0
}
