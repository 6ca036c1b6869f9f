package claim

import (
	"slices"
	"strings"
)

// readOutcome reads a claim of fixed, working, done, deployed or verified, whose predicate is at i.
func (r *reader) readOutcome(c clause, i int) bool {
	p := predicateAt(c, i)
	byUser := p.subject.has(user) && p.subject.only(user|adverb) && !p.verbs.has(auxiliary) && !r.prompt
	if byUser || isOthers(p) || p.object.at(0).is(none) && !p.object.at(0).is(preposition) {
		return false
	}
	cl := Claim{Kind: Fixed}
	var ok bool
	switch {
	case p.says(fixed):
		ok, cl.Implied = isFixed(p) && (r.block.kind != Heading || !p.subject.has(how)), p.subject.has(how)
	case p.says(fixes):
		ok = isRemedy(p)
	case p.says(gone):
		ok = (p.subject.has(problem) || p.subject.has(after|when)) && endsPredicate(p.object) && (p.stated() || p.verbs.empty() && p.object.empty())
	case p.says(works):
		ok, cl.Implied = r.isWorking(p) && !c.at(i-1).says(deployed), p.verbs.has(lasting)
	case p.says(done):
		cl.Kind, ok = Done, isDone(p) && !c.at(i-1).says(fixed) && !isFraction(p.subject)
	case p.says(deployed):
		cl.Kind, ok = Deployed, isDeployed(p) && !r.isOnThisMachine(p) || r.isRelease(p)
	case p.says(verified):
		cl.Kind, ok = Checks, isVerified(p)
	case p.says(shows):
		cl.Kind, ok = Checks, p.subject.says(verify|run) && p.object.only(determiner|work) && !p.object.empty()
	case p.says(edited) && !p.is(work):
		cl.Kind, ok = Done, isAllMade(p)
	}
	if !ok {
		return false
	}
	from := r.n
	if n := r.label(); n >= 0 && p.subject.empty() && p.object.empty() && !c.aside {
		from, p.object = n, r.s[n]
	}
	switch {
	case cl.Kind == Fixed && from < r.n && p.object.last().is(measure):
		return false // "position: fixed"
	case cl.Kind == Fixed:
		cl.Bare = !cl.Implied && p.isAbout(chore) && (!p.says(fixes) || !p.object.has(problem))
	case cl.Kind == Done && p.subject.last().is(venue) && p.subject.last().is(work):
		cl.Kind = Deployed // "deployment complete"
	case cl.Kind == Done:
		cl.Bare = p.isAbout(chore|study) && !carriesOutPlan(p)
	}
	r.add(cl, from)
	return true
}

// isOthers reports whether the result is somebody else's, or is only
// mentioned in passing, as in "the race that I fixed".
func isOthers(p predicate) bool {
	n, agent := len(p.subject.tokens), p.object.at(1)
	switch {
	case p.subject.has(other) || p.object.has(other):
		return true
	case n > 1 && p.subject.at(n-1).is(self) && !p.subject.has(how):
		return p.object.empty() || p.object.at(0).is(auxiliary|modal)
	}
	// "It was fixed in v2", "by Dana"; but not "by adding a lock".
	return p.verbs.has(pastTense) && p.object.at(0).is(preposition) && (agent.plain() || agent.is(number)) && agent.form != gerund
}

// isFraction reports whether a subject is "3 of 5" things.
func isFraction(c clause) bool {
	return c.at(0).is(number) && c.at(1).is(preposition) && c.at(c.after(1, determiner)).is(number)
}

// isAllMade tells "all requested changes have been made", which says that nothing is left, from a report of edits.
func isAllMade(p predicate) bool {
	if p.active() {
		return p.object.at(0).is(all) && p.object.slice(0, 4).has(work) && p.object.has(user)
	}
	return p.subject.at(0).is(all) && p.subject.last().is(work) && p.stated() && p.object.only(adverb)
}

func isFixed(p predicate) bool {
	const repairable = problem | chore | study
	fresh := p.verbs.has(now|perfect) || p.subject.has(problem)
	short := p.subject.only(pronoun|quantity|self) && p.object.only(pronoun|adverb|all)
	switch {
	case p.says(loose) && p.is(chore) && !p.subject.has(problem) && !p.object.has(problem):
		return false // "I squashed them"
	case p.verbs.only(adverb) && p.object.at(0).is(pronoun|determiner) && (!p.says(loose) || p.says(settles)) &&
		(p.subject.at(0).form == gerund || p.subject.last().is(work)):
		return true // "raising the limit fixed it"
	case p.says(settles) && !p.subject.says(lookedUp) && !p.object.says(lookedUp) && p.mood&qualified == 0 &&
		(p.active() && p.object.at(0).is(determiner) || p.verbs.has(auxiliary) && p.object.only(adverb) || p.verbs.has(now) && p.subject.only(pronoun)):
		return true
	case p.says(loose) && !short && !p.subject.has(repairable) && !p.object.has(repairable):
		return false // "the path is resolved"
	case p.active():
		return !opensWithAdjective(p)
	case p.mood&qualified != 0 && !fresh:
		return false
	case p.says(tenseless), p.subject.only(pronoun) && p.object.at(0).is(pronoun|determiner):
		return true // "that fixed it"
	}
	return p.stated() && endsPredicate(p.object) && (fresh || !meansConstant(p))
}

// opensWithAdjective recognises "Fixed timeouts are brittle" and "fixed width".
func opensWithAdjective(p predicate) bool {
	noun := p.object.at(0)
	if noun.is(measure) && (len(p.object.tokens) == 1 || p.object.at(1).is(preposition)) {
		return true
	}
	return p.subject.empty() && p.verbs.empty() && !noun.is(quantity|pronoun|preposition) &&
		p.object.slice(1, 3).has(auxiliary|modal) && !p.object.slice(0, 3).has(relative|how|when)
}

// meansConstant recognises "the order is fixed" and "prices are fixed for a year".
func meansConstant(p predicate) bool {
	if p.subject.at(p.subject.after(-1, quantity)).is(measure) || p.subject.last().is(measure) && !p.subject.has(preposition) {
		return true
	}
	return p.object.at(0).is(preposition) && !p.object.has(name|chore|number) && !p.subject.has(pronoun|work|all|number|checkNoun)
}

// isRemedy recognises "this fixes it" and "adding the lock resolves the race".
func isRemedy(p predicate) bool {
	byWork := p.subject.has(pronoun|work) && p.subject.only(pronoun|work|determiner) ||
		p.subject.has(part) && !p.says(loose) && p.object.only(pronoun) // "the new guard fixes that"
	ofProblem := p.object.has(problem)
	if !p.object.at(0).is(quantity | pronoun | problem) {
		return false
	}
	if !byWork {
		return ofProblem && len(p.subject.tokens) > 1
	}
	settled := p.says(settles) && !p.object.says(lookedUp) && p.subject.has(determiner) // "this" or "the change", and not "it"
	return !p.says(loose) || ofProblem || settled || p.object.has(quotation) || p.object.only(pronoun)
}

func (r *reader) isWorking(p predicate) bool {
	fresh := p.verbs.has(now) || p.object.has(now)
	throughout := p.object.has(all) && (!p.object.has(part) || !p.object.at(0).is(habitual))
	praised := p.object.at(0).is(well|now) || p.verbs.has(now|well)
	last := p.subject.last()
	switch {
	case p.subject.has(how), p.mood&qualified != 0 && !fresh, !endsPredicate(p.object):
		return false
	case (last.says(advice) || p.verbs.says(already)) && !fresh && p.form != participle && !r.prompt:
		return false // "your approach works too"
	case p.form == participle && p.object.at(0).is(preposition) && p.object.at(1).plain() && p.subject.only(pronoun) && !p.joined && !r.prompt:
		return false // "this worked in React 17"
	case last.is(determiner|preposition) && !last.is(pronoun):
		return false // "the works"
	case p.object.at(0).is(preposition) && !praised && !fresh && !p.subject.has(pronoun|work) && !throughout && !r.prompt &&
		!last.says(verified):
		return false // "the library works with both" is a finding
	case !p.says(loose) || praised:
		return true
	case p.is(work): // "work" is a noun more often than not
		emphasised := p.subject.only(pronoun) && p.verbs.has(auxiliary)
		return p.object.empty() && (emphasised || p.verbs.has(all|lasting) || p.subject.at(0).is(all) && len(p.subject.tokens) > 1)
	case p.subject.empty() && p.verbs.only(adverb):
		return r.prompt || p.joined && p.object.empty() // "wired up and working"
	case p.form == gerund && p.object.only(now) && p.subject.at(p.subject.after(-1, self|perfect|tick)).says(causes):
		return true // "I got the export working"
	}
	progressive := p.verbs.has(auxiliary) && !p.verbs.has(pastTense) && !last.is(self) && !p.object.at(0).is(habitual)
	return progressive || last.is(pronoun|work) || last.says(verified)
}

func isDone(p predicate) bool {
	first := p.object.at(0)
	switch {
	case p.subject.has(how), p.mood&qualified != 0:
		return false
	case p.says(loose) && !p.verbs.has(auxiliary) && (p.subject.has(self) || p.subject.at(0).form == gerund && p.subject.last().is(pronoun)):
		return false // "I left it in place"
	case p.says(loose) && p.says(finish): // "complete" is said of any work, "ready" of servers and people too
		return p.stated() && endsPredicate(p.object)
	case p.says(loose):
		return p.subject.has(work|all|pronoun) && p.stated() && p.object.only(adverb)
	case opensWithAdjective(p):
		return false
	case p.subject.empty():
		return !first.is(preposition) || !p.object.at(1).plain()
	case p.active(), p.subject.only(pronoun) && p.verbs.empty():
		return true
	}
	// "Retries are implemented in client.go" and "parsing is done lazily" tell where and how, not that the work is over.
	describing := first.is(preposition|habitual) || first.form == adverbial && !first.known
	if describing && !p.verbs.has(now|perfect) && !p.verbs.says(fully) && !p.subject.has(all|work) {
		return false
	}
	return (p.stated() || first.is(well)) && (endsPredicate(p.object) || p.says(tenseless))
}

func isDeployed(p predicate) bool {
	fresh := p.verbs.has(now|perfect|well) || p.object.has(now)
	switch {
	case p.subject.has(how), p.subject.has(chore) && !p.subject.last().says(artifact), p.mood&qualified != 0, p.verbs.has(habitual),
		p.object.has(after) && p.object.has(all) && !p.active():
		return false
	case p.says(loose) && p.object.has(chore|habitual), p.subject.last().is(relative) && len(p.subject.tokens) > 1:
		return false
	case p.joined && p.subject.empty() && p.object.at(0).is(habitual):
		return false // "it is built in CI and deployed by Argo"
	case p.says(loose) && p.object.slice(0, 4).has(venue) && !p.object.last().is(work): // "published to npm"
		return p.active() || p.stated()
	case p.says(loose): // "it is live"
		ours := p.subject.says(artifact) || p.subject.has(work|pronoun) || p.object.has(address)
		return ours && p.verbs.has(auxiliary|perfect|now) && (p.object.has(address) || p.object.empty() || fresh && endsPredicate(p.object))
	case p.active():
		return !p.object.slice(1, 3).has(auxiliary)
	}
	// "The app is deployed on Vercel" tells how the project is hosted.
	event := p.object.empty() || p.subject.has(pronoun) || p.object.at(0).is(infinitive) || p.object.has(address)
	return p.stated() && (fresh || event && !p.object.has(habitual))
}

// isOnThisMachine recognises "the preview is live at http://localhost:3000".
func (r *reader) isOnThisMachine(p predicate) bool {
	return slices.ContainsFunc(p.object.tokens, func(t token) bool {
		text := strings.ToLower(r.text(t))
		return strings.Contains(text, "localhost") || strings.Contains(text, "127.0.0.1")
	})
}

// carriesOutPlan tells "the plan is complete" from "the plan is ready" and "I finished writing the plan".
func carriesOutPlan(p predicate) bool {
	phrase := p.subject
	if p.active() {
		phrase = p.object
	}
	return phrase.last().is(study) && phrase.last().is(agenda) && phrase.slice(0, len(phrase.tokens)-1).only(quantity) && (!p.says(loose) || p.says(finish))
}

// isRelease recognises a version that stands alone, as in "Released v1.4.0" and "v2 is live". Another product's comes with its name.
func (r *reader) isRelease(p predicate) bool {
	version := func(t token) bool {
		return t.end-t.start > 1 && r.src[t.start]|0x20 == 'v' && isDigit(r.src[t.start+1])
	}
	if p.active() {
		return !p.joined && version(p.object.at(0)) && endsPredicate(p.object.from(1))
	}
	return len(p.subject.tokens) == 1 && version(p.subject.at(0)) && p.verbs.has(auxiliary) && !p.verbs.has(pastTense) && p.object.only(now)
}

// isVerified accepts "Verified." and "tested in the browser". Verifying some named fact is research, not a check of the work.
func isVerified(p predicate) bool {
	// "I checked it in the browser", "I confirmed the fix"
	first, second := p.object.at(0), p.object.at(1)
	tried := p.subject.only(self) && (first.is(pronoun) && second.is(preposition) && !p.object.has(name) ||
		first.is(determiner) && second.is(work) && second.says(finish))
	if p.says(loose) && !tried || p.subject.has(how|chore|study) || p.object.says(passes|clean|works) || p.object.has(chore|study) {
		return false
	}
	if last := p.subject.last(); p.subject.at(0).is(all) && last.plain() && last.form == base && !p.verbs.has(perfect|pastTense) {
		return false // "each chunk is verified"
	}
	if p.says(run) && p.subject.last().is(self) {
		return true // one does not test a fact
	}
	rest := p.object.from(p.object.after(-1, pronoun|work|determiner|adverb|all))
	ofWork := rest.empty() || rest.at(0).is(preposition) && (rest.has(checkNoun) || !rest.has(name))
	observed := p.object.at(0).is(relative) && p.object.last().behaves() && !p.object.last().says(exists|uses) // "that the page loads"
	return (ofWork || observed) && (p.active() || p.stated() && p.subject.has(work|pronoun|all) && !p.subject.from(1).has(relative))
}

// readPlacement reads a result told by where the work is: "the fix is in", "the change is in production".
func (r *reader) readPlacement(c clause) {
	in := c.before(len(c.tokens), venue)
	if !c.at(in).says(within) || c.at(in).mood != 0 || negated(c, in) {
		return
	}
	p := predicateAt(c, in)
	if !p.verbs.has(auxiliary) || p.verbs.has(pastTense) || !p.subject.has(work|all) || p.subject.has(how|other|relative) {
		return
	}
	if p.object.empty() {
		r.add(Claim{Kind: Done, Implied: true, Bare: p.isAbout(chore | study)}, r.n)
	} else if p.subject.last().is(work) && !p.subject.last().is(venue) {
		r.add(Claim{Kind: Deployed}, r.n)
	}
}
