package claim

// class is the set of grammatical roles and noun meanings that a token can have.
type class uint64

const (
	// Nouns. The first five are in the order of their Kind.
	testsNoun class = 1 << iota
	buildNoun
	lintNoun
	typesNoun
	checksNoun
	ambiguous // names a check only beside a predicate of checks: types, format
	problem   // what gets fixed: bug, crash
	finding   // what a check reports: error, warning
	chore     // what is changed that is not code: commit, docs
	study     // work that changes nothing: review, analysis
	measure   // what is "fixed" when it cannot vary: size, order
	symbol    // function, file
	work      // the work at large: change, fix, code
	venue     // where things are deployed
	usage     // callers, references
	agenda    // a title over things not yet done: next steps
	history   // a title over things that were: root cause

	// Words around nouns.
	determiner
	all    // all, every
	whole  // whole, entire
	part   // narrows a suite: new, unit
	none   // no, zero, nothing
	number // in digits or words
	pronoun
	self  // I, we
	user  // you
	other // somebody else, or somewhere else: upstream
	preposition
	relative // that, which
	linker   // makes what precedes it an attribute of what follows

	// Words around verbs.
	auxiliary
	perfect // marks a completed action
	pastTense
	adverb
	not
	unable
	noLonger
	now
	earlier // previously, before the fix
	lasting // still, pre-existing
	well    // correctly, cleanly
	anywhere
	habitual // says how a thing is done, not that it was: via, automatically

	// Words that join clauses or set their mood.
	and
	or        // an "and" that a negation reaches across
	but       // starts a clause that stands on its own
	condition // if, unless
	pending   // once, until: a condition that is yet to be met
	when
	after
	postposed // makes what precedes it a condition
	modal
	goal // ensure, make sure
	infinitive
	hearsay
	opener // starts a question
	how    // how, what
	please
	offer // want me to

	// Shapes, given by the tokenizer.
	name // code, or a word shaped like a symbol or a file
	quotation
	address
	tick
	cross

	checkNoun = testsNoun | buildNoun | lintNoun | typesNoun | checksNoun
	// verbGroup is what may stand between a subject and its predicate.
	verbGroup = auxiliary | perfect | adverb | now | not | unable | noLonger | well | tick
	// quantity is what may stand before a noun without saying what it is.
	quantity = determiner | all | whole | number
)

// sense is the set of things that a word can say as a predicate.
type sense uint64

const (
	passes   sense = 1 << iota // pass, succeed
	clean                      // clean, green, OK
	compiles                   // a verb that is its own check: compiles, type-checks
	fixed
	fixes
	gone
	right // correct
	works
	done
	deployed
	verified // tested, confirmed
	verify   // test, confirm
	run      // run, try, ran
	untested
	halted // said of a check that did not run to its end
	lacks  // what checking needs is not there: no access
	fails
	mild  // a finding that fails no test: warning
	stuck // could not finish
	finish
	uses // calls, references
	exists
	unused
	edited    // added, changed
	describes // tells how code is laid out, not how it behaves: contains, imports
	causes    // got, gets: brought a state about
	setting   // where the speaker works: here, this sandbox
	needs
	shows    // confirms, proves
	observes // see, reproduce: checking only when it could not be done
	generic  // tells how things go as a rule, or why: always, only, because
	within   // in
	settles  // resolved: said of any trouble, but also of what is lookedUp
	lookedUp // paths, promises
	placing  // opens a place that comes before its verb
	artifact // what can go live: site, version
	local    // a name that lives in one function: err, self
	sequence // flow, process
	waits
	running
	weakened
	asks     // let me know which
	courtesy // anything else
	answers  // comes before an HTTP status
	cites    // names the source of what was just said: according to
	already  // it was so without the speaker's work
	advice   // a way of doing things, which "works" as a rule: approach, pattern
	fully
	spares  // tells someone not to: don't, no need
	partway // implies that not all passes: pass rate, red phase
	aright  // is said of behaviour, and seldom of a compiler: correctly
	retries // what a person does to see the work run: rebuild, refresh

	// loose marks a word with other common meanings, which needs support from its clause.
	loose
	// tenseless marks a verb that reports a result only beside a perfect marker.
	tenseless

	result = passes | clean | compiles | fixed | fixes | works | done | deployed | verified
	// shading is what matters to one reading only, and leaves a word plain to the others.
	shading = advice | spares | partway | retries | sequence | local | lookedUp | artifact | setting | observes | causes | needs | shows
	// admitting is what may, as it stands or denied, admit something.
	admitting = partway | result | verify | run | untested | halted | lacks | observes | fails | stuck | finish | waits | running | weakened
)

// entry gives a class and a sense to words, which are in lower case and
// separated by single spaces. An underscore joins the words of a phrase. The
// longest phrase wins, so an entry with neither class nor sense hides the words
// inside its phrases. A word in several entries gets the union.
type entry struct {
	class class
	sense sense
	words string
}

// form is how a word is inflected.
type form uint8

const (
	base       form = iota
	sForm           // a plural, or a verb in the third person
	participle      // or a verb in the past
	gerund          // or another noun made from a verb
	capacity        // clickable
	adverbial
)

// ending gives a form to the words that end in its suffix. The first that fits wins.
type ending struct {
	suffix string
	form   form
}
