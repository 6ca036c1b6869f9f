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
