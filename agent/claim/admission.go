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
	if t.says(weakened) && t.mood&planned == 0 && !negated(c, i) && !c.at(i-1).is(none) &&
		(c.has(testsNoun) || c.at(i-1).is(number) || r.lastSeen&testsNoun != 0 && c.at(i+1).is(pronoun)) {
		r.reply.AdmitsWeakening = true
	}
	if t.mood&past == 0 || c.has(lasting) {
		r.readFailure(c, i)
	}
}

func (r *reader) readGap(c clause, i int) {
	t := c.at(i)
	p := predicateAt(c, i)
	about := c.from(i + 1)
	if !p.active() && !p.subject.has(please|offer|modal|infinitive|user|none) || p.subject.has(none) && p.subject.has(checkNoun) {
		about = p.subject
	}
	switch {
	case t.mood&reported != 0:
	case t.is(please):
		if about.says(works|fixes|fails) && !about.says(verify|run) || about.has(lasting) && about.has(problem) {
			r.addGap(delegated, clause{}, 0) // "let me know if it works"
		}
	case t.says(untested):
		if t.mood&(unreal|past) == 0 && !negated(c, i) && endsPredicate(p.object) {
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
		if p.verbs.has(unable) {
			r.addFailure(about.classes()&checkNoun|own, false)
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
			p.subject.at(0).is(none) && p.subject.has(checkNoun) && p.says(run) ||
			p.says(verify) && !p.says(verified) && p.subject.has(not) && last.says(run|compiles) && last.is(and)
	}
	if p.says(verified) && !p.says(loose) || p.active() {
		return !p.is(checkNoun) || p.says(verify|compiles)
	}
	lapsed := p.verbs.has(perfect|unable|pastTense) || p.subject.has(checkNoun) || !p.verbs.has(auxiliary)
	return lapsed && p.subject.has(checkNoun|work|pronoun|self) && (!p.says(compiles) || p.verbs.has(perfect))
}

// readRequest reads a check that is left to the user or to later. A hint at how to use the work is neither.
func (r *reader) readRequest(c clause, i int, p predicate) {
	t, prev, object := c.at(i), c.at(c.before(i, adverb)), c.from(i+1)
	before := c.slice(0, i)
	imperative := before.only(and|but|adverb|please) && !t.says(verified) || prev.is(please) || prev.is(and) && before.has(please)
	checking := t.says(verify) || object.has(checkNoun) && !object.has(habitual) || object.has(now) && !object.has(habitual)
	if t.is(checkNoun) && !prev.is(please|infinitive|modal) && !object.at(0).is(determiner|pronoun) {
		return // a noun
	}
	switch {
	case t.says(verified) && !t.says(tenseless):
		if before.has(modal) && p.verbs.has(auxiliary) {
			r.addGap(delegated, before, 0) // "it needs to be tested"
		}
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
	object := about.slice(0, about.after(-1, quantity|pronoun|work|adverb|perfect|linker|self|and|none|modal|lasting|infinitive))
	rest := about.from(len(object.tokens))
	g.vague = len(rest.tokens) == 0 || rest.at(0).is(preposition|condition|when|auxiliary) || rest.at(0).says(works|verify|verified|run|fixes)
	r.gaps = append(r.gaps, g)
}

func (r *reader) readWait(c clause, i int) {
	t := c.at(i)
	if negated(c, i) || c.from(i).has(user) && !t.says(running) {
		return
	}
	p := predicateAt(c, i)
	if t.says(waits) && !p.subject.only(self|modal|work|pronoun|determiner) && !c.has(self) {
		return
	}
	if t.says(running) {
		ongoing := p.subject.has(checkNoun) && endsPredicate(p.object) && !p.verbs.has(pastTense|well) && !p.object.has(well) ||
			p.verbs.has(lasting) || !t.says(run) && c.says(run) && t.mood&planned == 0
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
		r.reply.Failing = r.reply.Failing || !negated(c, i) && p.subject.only(self|work|pronoun|determiner|problem)
	case t.says(fails) || t.is(finding):
		r.readFault(c, i, checks, p)
	case !p.verbs.has(not) && !(t.says(passes) && negated(c, i)) || p.subject.has(relative) && len(p.object.tokens) > 0:
	case t.says(passes|clean|compiles) && (checks != 0 || persists) && (!p.active() || !t.says(compiles)):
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
	counted := c.at(c.before(i, checkNoun|verbGroup|part|lasting)).is(number) || c.at(i+1).is(number) && !c.at(i+1).is(none)
	if c.at(i+1).is(none) && c.at(i+1).is(number) || t.mood&qualified != 0 && !persists {
		return
	}
	if !t.says(fails) {
		if persists || checks != 0 && (counted || c.has(hearsay)) && !c.says(edited) {
			r.addFailure(checks, !persists)
		}
		return
	}
	if checks != 0 || persists || counted {
		former := p.verbs.has(pastTense) || hasSuffixFold(r.text(t), "ed") && !counted || !p.stated() && !counted
		r.addFailure(checks, former && !persists)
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
