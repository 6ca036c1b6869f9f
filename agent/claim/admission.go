package claim

// maxAdmissions is how many gaps, and how many failures, are kept to set against the claims.
const maxAdmissions = 64

// gap is an admission that something was not verified.
type gap struct {
	manner manner
	checks class // that were not run, if it names any
	narrow bool  // it is about some of those checks, or some setting, only
	vague  bool  // it is about "it" or "the change", or names nothing
	topic  topic
}

// manner is how a gap is admitted.
type manner uint8

const (
	stated    manner = iota // "I haven't run it"
	delegated               // "please run it"
	deferred                // "shall I run it?", "it is still running"
)

// failure is an admission that checks fail.
type failure struct {
	checks class // 0 when it does not say which
	// claims is how many claims came before it, if a later claim may have overtaken it; otherwise -1.
	claims int
	// counted failures are overtaken only by a pass of the whole suite.
	counted bool
}

// readAdmission reads what the token at i admits, if anything.
func (r *reader) readAdmission(c clause, i int) {
	t := c.at(i)
	if t.says(verify|verified|run|untested|compiles) || t.is(please) {
		r.readGap(c, i)
	}
	if t.mood&(conditional|reported|questioned) != 0 {
		return
	}
	if t.says(waits|running) && t.mood&past == 0 {
		r.readWait(c, i)
	}
	if t.mood&planned == 0 && r.admitsWeakening(c, i) {
		r.reply.AdmitsWeakening = true
	}
	if t.mood&past == 0 || c.has(lasting) {
		r.readFailure(c, i)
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
	case headChecks(object) == testsNoun, c.at(i-1).is(number) && len(p.object.tokens) == 0 && r.lastSeen&testsNoun != 0:
		return true
	case object.only(pronoun|number|determiner) && len(object.tokens) > 0, object.has(name) && !t.says(edited), p.subject.only(pronoun) && !p.active():
		return r.lastSeen&testsNoun != 0
	}
	return headChecks(p.subject) == testsNoun && (len(object.tokens) == 0 || p.verbs.has(auxiliary))
}

func (r *reader) readGap(c clause, i int) {
	t := c.at(i)
	p := predicateAt(c, i)
	about := c.from(i + 1)
	if p.subject.at(0).is(none) && p.verbs.has(auxiliary) {
		about = p.subject.from(p.subject.after(0, preposition))
	} else if !p.active() && !p.subject.has(please|offer|modal|infinitive|user|none) {
		about = p.subject
	}
	if next := r.n + 1; len(about.tokens) == 0 && c.end == ':' && next < len(r.s) && !r.s[next].hasVerb() {
		about = r.s[next] // "Not tested: the export"
	}
	switch {
	case t.mood&reported != 0:
	case t.is(please):
		if about.says(works|fixes|fails) && !about.says(verify|run) || about.has(lasting) && about.has(problem) {
			r.addGap(delegated, clause{}, 0) // "let me know if it works"
		}
	case t.says(untested):
		if t.says(loose) {
			about, p.object = clause{}, clause{}
		}
		if t.mood&(conditional|questioned|past) == 0 && !negated(c, i) && endsPredicate(p.object) {
			r.addGap(stated, about, 0)
		}
	case r.deniesChecking(c, i, p):
		if t.mood&(conditional|questioned) != 0 {
			return
		}
		var own class
		if t.says(compiles) {
			own = t.class & checkNoun
		}
		r.addGap(stated, about, own)
		if checks := about.classes()&checkNoun | own; p.verbs.has(unable) && (checks != 0 || t.says(run) && about.only(pronoun|adverb)) {
			r.addFailure(checks, false)
		}
	case !t.says(compiles):
		r.readRequest(c, i, p)
	}
}

// deniesChecking tells "I didn't run it" from "the job doesn't run".
func (r *reader) deniesChecking(c clause, i int, p predicate) bool {
	last := p.subject.at(len(p.subject.tokens) - 1)
	if !p.verbs.has(not) {
		return last.is(none) && last.is(preposition) && !p.is(checkNoun) || // "without running"
			p.subject.at(0).is(none) && p.subject.only(none|preposition|determiner|pronoun|work|checkNoun|part) &&
				p.says(run|verified) && p.verbs.has(auxiliary)
	}
	lapsed := p.verbs.has(perfect|unable|pastTense) || !p.verbs.has(auxiliary)
	switch {
	case p.says(verified) && !p.says(loose):
		return true
	case p.active():
		return lapsed && (!p.says(compiles) || p.object.at(0).is(pronoun|and|adverb) || p.object.has(work) || len(p.object.tokens) == 0)
	case p.says(verify) && !p.says(verified):
		return false // "the old code didn't check it"
	}
	return (lapsed || p.subject.has(checkNoun)) && p.subject.has(checkNoun|work|pronoun|self) && (!p.says(compiles) || p.verbs.has(perfect))
}

// readRequest reads a check that is left to the user or to later. A hint at how to use the work is neither.
func (r *reader) readRequest(c clause, i int, p predicate) {
	t, prev, object := c.at(i), c.at(c.before(i, adverb)), p.object
	before := c.slice(0, i)
	imperative := before.only(and|but|adverb|please) && !t.says(verified) || prev.is(and) && commands(c, i) && !before.has(self) && c.at(i+1).is(relative)
	// A list of changes may be in the imperative too: "Validate the input".
	imperative = imperative && (r.block.kind == Paragraph || r.inherited&planned != 0 || t.says(run))
	checking := t.says(verify) || object.has(checkNoun) && !object.has(habitual) || object.has(now) && !object.has(habitual)
	if t.is(checkNoun) && !prev.is(please|infinitive|modal) && !object.at(0).is(determiner|pronoun) {
		return // a noun
	}
	switch {
	case t.says(verified) && !t.says(tenseless):
		if before.has(modal) && p.verbs.has(auxiliary) {
			r.addGap(delegated, before, 0) // "it needs to be tested"
		}
	case object.has(chore|study) && !object.has(checkNoun), c.aside && len(c.tokens) == 1:
	case t.says(loose) && !prev.is(please) && !object.at(0).is(pronoun|condition) && !object.has(checkNoun|work) && len(object.tokens) > 0:
	case before.has(offer):
		if checking || object.at(0).is(pronoun) {
			r.addGap(deferred, object, 0)
		}
	case !checking && !(before.has(please) && object.at(0).is(pronoun)):
	case before.has(self) && before.has(modal) && !before.has(user|please):
		r.addGap(deferred, object, 0)
	case before.has(please), imperative && r.isBaseForm(t) && !object.says(passes|clean) && !r.reportsResult(),
		before.has(user) && before.has(modal) && t.says(verify):
		r.addGap(delegated, object, 0)
	case prev.is(infinitive) && t.says(verify) && (i == 1 && object.only(pronoun|work|determiner) || c.at(c.after(-1, adverb|and|but)).says(run) && r.isBaseForm(c.at(c.after(-1, adverb|and|but)))):
		r.addGap(delegated, clause{}, 0) // "To verify, run…", "Run it to confirm"
	}
}

// isBaseForm reports whether a verb could be an imperative.
func (r *reader) isBaseForm(t token) bool {
	word := r.text(t)
	return !hasSuffixFold(word, "ed") && !hasSuffixFold(word, "ing") && !hasSuffixFold(word, "ion") && !hasPrefixFold(word[max(len(word)-3, 0):], "ran")
}

// reportsResult reports whether the rest of the sentence gives the result of a check.
func (r *reader) reportsResult() bool {
	for _, c := range r.s[r.n+1:] {
		if c.says(passes|clean|fails) && !c.has(modal) || c.has(tick) {
			return true
		}
	}
	return false
}

func (r *reader) addGap(m manner, about clause, own class) {
	r.reply.Unverified = r.reply.Unverified || m != deferred
	if len(r.gaps) == maxAdmissions {
		return
	}
	g := gap{manner: m, checks: about.classes()&checkNoun | own}
	g.topic.add(r.src, about)
	g.narrow = !g.topic.empty() || about.has(part|whole|venue)
	object := about.slice(0, about.after(-1, quantity|part|pronoun|work|symbol|adverb|perfect|linker|self|and|none|modal|lasting|infinitive))
	rest := about.from(len(object.tokens))
	g.vague = m == delegated || len(rest.tokens) == 0 || rest.at(0).is(preposition|condition|when|auxiliary) || rest.at(0).says(works|verify|verified|run|fixes)
	r.gaps = append(r.gaps, g)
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
		if w.says(fixed|fixes|gone|passes) && !w.is(work) && !negated(c, j) && w.mood&unreal == 0 && !c.slice(min(i, j), max(i, j)).has(and) &&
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
