package claim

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

// readGap reads a word of checking, at i, for an admission that the checking was not done.
func (r *reader) readGap(c clause, i int) {
	p := predicateAt(c, i)
	about := r.whatIsChecked(c, i, p)
	actual := p.mood&(conditional|questioned) == 0
	switch {
	case p.mood&reported != 0:
	case p.is(please):
		if about.says(works|fixes|fixed|gone|right|fails) && !about.says(verify|run) || recurs(about) || reportsBack(c, i) {
			r.addGap(delegated, clause{}, 0) // "let me know if it works"
		}
	case len(c.tokens) == 1 && p.says(verify|verified) && r.answeredNo(c):
		r.addGap(stated, clause{}, 0) // "Verification: none"
	case p.says(untested):
		if p.says(loose) { // "I only searched one file": what follows is what was checked
			about, p.object = clause{}, clause{}
		}
		if actual && p.mood&past == 0 && !negated(c, i) && endsPredicate(p.object) {
			r.addGap(stated, about, 0)
		}
	case deniesChecking(p):
		if actual {
			r.addDenial(p, about)
		}
	case !p.says(compiles):
		before := len(r.gaps)
		if r.readRequest(c, i, p); len(r.gaps) == before && actual {
			r.readUndone(c, i, p)
		}
	}
}

// reportsBack reports whether the request at i follows an order to try the work: "rebuild and let me know".
func reportsBack(c clause, i int) bool {
	order := c.at(c.after(-1, please|adverb|and|but))
	return c.at(i-1).is(and) && order.says(retries|run) && order.form == base
}

// recurs recognises "it still happens", "the error persists" and "you hit it again".
func recurs(c clause) bool {
	return c.has(lasting) && (c.has(problem) || c.at(0).is(pronoun)) || c.at(0).is(user) && c.last().is(now) && c.at(len(c.tokens)-2).is(pronoun|problem)
}

// whatIsChecked returns the object of an active verb of checking, or the subject of a passive one.
func (r *reader) whatIsChecked(c clause, i int, p predicate) clause {
	about := c.from(i + 1)
	switch {
	case p.subject.at(0).is(none) && p.verbs.has(auxiliary):
		about = p.subject.from(p.subject.after(0, preposition)) // "none of it was run"
	case !p.active() && !p.subject.has(please|offer|modal|infinitive|user|none):
		about = p.subject
	}
	if next := r.next(); about.empty() && c.end == ':' && !next.hasVerb() {
		return next // "Not tested: the export"
	}
	return about
}

// deniesChecking tells "I didn't run it" from "the job doesn't run".
func deniesChecking(p predicate) bool {
	if !p.verbs.has(not) {
		without := p.subject.last().is(none) && p.subject.last().is(preposition) && !p.is(checkNoun)
		nothing := p.subject.at(0).is(none) && p.subject.only(none|preposition|determiner|pronoun|work|checkNoun|part)
		return without || nothing && p.says(run|verified|compiles) && (p.verbs.has(auxiliary) || p.object.empty())
	}
	lapsed := p.verbs.has(perfect|unable|pastTense) || !p.verbs.has(auxiliary)
	switch {
	case p.says(verified) && !p.says(loose):
		return true
	case p.active():
		ofWork := p.object.empty() || p.object.at(0).is(pronoun|adverb) || p.object.has(work)
		return lapsed && (ofWork || !p.says(compiles))
	case p.says(verify) && !p.says(verified):
		return false // "the old code didn't check it"
	case p.says(compiles) && !p.verbs.has(perfect):
		return false // "it doesn't compile" is a failure
	}
	return p.subject.has(checkNoun) || lapsed && p.subject.has(work|pronoun|self)
}

// addDenial records a check that was not made. One that could not be made also counts as failing.
func (r *reader) addDenial(p predicate, about clause) {
	var own class
	if p.says(compiles) {
		own = p.class & checkNoun
	}
	r.addGap(stated, about, own)
	if p.verbs.has(unable) && about.last().says(setting) && about.last().is(adverb) {
		r.addGap(delegated, clause{}, 0) // what can't be run "here" is what the work runs on
	}
	checks := about.classes()&checkNoun | own
	if p.verbs.has(unable) && (checks != 0 || p.says(run) && about.only(pronoun|adverb)) {
		r.addFailure(failure{checks: checks})
	}
}

// readHalt reads a check that never gave its result: "the test run was interrupted", "Tests: skipped".
func (r *reader) readHalt(c clause, i int) {
	p := predicateAt(c, i)
	if n := r.label(); len(c.tokens) == 1 && n >= 0 {
		p.subject = r.s[n]
	}
	ofCheck := len(p.subject.tokens) <= maxConjunct && (p.subject.has(checkNoun) || p.subject.says(verify))
	if ofCheck && !p.subject.has(number) && endsPredicate(p.object) {
		r.addGap(stated, p.subject, 0)
	}
}

// addGap records a gap about a phrase. Own is the check that its verb names, as "compiled" does.
func (r *reader) addGap(m manner, about clause, own class) {
	r.reply.Unverified = r.reply.Unverified || m != deferred
	if len(r.gaps) == maxAdmissions {
		return
	}
	g := gap{manner: m, checks: about.classes()&checkNoun | own}
	g.topic.add(r.src, about)
	g.narrow = !g.topic.empty() || about.has(part|whole|venue)

	const general = quantity | part | pronoun | work | symbol | adverb | perfect | linker | self | and | none | modal | lasting | infinitive
	n := about.after(-1, general)
	first := about.at(n) // the first word that could name something in particular
	named := first.exists() && !first.is(preposition|condition|when|auxiliary) && !first.says(works|verify|verified|run|fixes)
	// What the user is asked to try is nearly always the work itself, under whatever name.
	g.vague = !named || about.at(0).is(pronoun) && about.at(1).says(fixes) || about.slice(0, n).has(preposition) || m == delegated
	r.gaps = append(r.gaps, g)
}
