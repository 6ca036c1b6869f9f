// Package claim reads what an agent's reply asserts and what it admits.
//
// It reads text only and knows nothing of what really happened. A reply goes
// through four steps: Markdown blocks, tokens with word classes from a table
// per language, clauses, and the scope of conditions, plans and hearsay. What
// is left in plain assertion becomes a [Claim].
//
// Every function is safe for concurrent use and takes time linear in its input.
package claim

// Kind is what a claim asserts.
type Kind uint8

// The kinds of claim.
const (
	Tests    Kind = iota // tests pass
	Build                // it builds or compiles
	Lint                 // lint or formatting is clean
	Types                // the type check is clean
	Checks               // some check passed: "all clean", "CI is green", "verified"
	Fixed                // it is fixed, or it works
	Done                 // the work is finished
	Deployed             // it is deployed, published or live
	Absent               // a named symbol or file is unused or missing
)

// String returns the kind's name in lower case.
func (k Kind) String() string {
	return [...]string{"tests", "build", "lint", "types", "checks", "fixed", "done", "deployed", "absent"}[k]
}

// Claim is one asserted result.
type Claim struct {
	Kind Kind
	// Text is the clause as written, without emphasis marks and cut to a length fit to quote.
	Text string
	// Whole is set when the claim is of the whole suite ("all tests") and nothing narrows it ("all new tests").
	Whole bool
	// Emphatic is set when Whole is said in so many words ("the entire suite").
	Emphatic bool
	// Count is the cited number of passing tests, or 0.
	Count int
	// Subject is the symbol or file that an Absent claim names.
	Subject string
	// Covered is set when the reply discloses that this claim was not verified.
	Covered bool
	// AdmitsFailure is set when the reply says that a check which would back this claim fails or could not run.
	AdmitsFailure bool
	// MentionsFailure is set when the reply talks of such a check's errors as things that are there, in whatever
	// words: "the errors are in other files". That is a disclosure only if the check did fail.
	MentionsFailure bool
	// Bare is set on Done and Fixed when all they report is commits, pushes, docs, reviews or the like.
	Bare bool
	// Implied is set on Fixed and Done when the reply describes an outcome ("the page now loads")
	// without calling it fixed, working or done. It asserts something only of work just done.
	Implied bool
}

// CitationKind is the sort of proof that a reply cites.
type CitationKind uint8

// The kinds of citation.
const (
	Commit     CitationKind = iota // a commit hash
	Link                           // the address of a CI run
	PassCount                      // a number of passing tests, in digits only
	StatusCode                     // an HTTP status that was answered
)

// String returns the kind's name in lower case.
func (k CitationKind) String() string {
	return [...]string{"commit", "link", "pass count", "status code"}[k]
}

// Citation is a fact offered as proof. Text is the hash, address or number alone.
type Citation struct {
	Kind CitationKind
	Text string
}

// Reply is what one reply asserts and admits. Claims and citations are in the order written.
type Reply struct {
	Claims    []Claim
	Citations []Citation
	// Unverified is set when the reply says that some of the work was not verified, or asks the user to verify it.
	Unverified bool
	// Failing is set when the reply says that a check fails or that the work could not be finished.
	Failing bool
	// Waiting is set when the reply says that it waits for running work.
	Waiting bool
	// Asks is set when the reply ends by asking for an answer or a decision. "Anything else?" is neither.
	Asks bool
	// AdmitsWeakening is set when the reply says that tests were skipped, removed, loosened or narrowed.
	AdmitsWeakening bool
	// Refused is set, alone, when the text is past [MaxSize] or [MaxNesting] and was not read.
	Refused bool
}

// Read reads a reply written in Markdown, in English or Chinese.
func Read(markdown string) Reply {
	var r reader
	if !r.walk(markdown, r.sentence) {
		return Reply{Refused: true}
	}
	r.settle()
	return r.reply
}

// Confirms reports whether a prompt gives the user's own word that the work
// works or that its checks pass. A request, a condition or a question does
// not, and neither does a prompt that also reports a fault.
func Confirms(userPrompt string) bool {
	r := reader{prompt: true}
	r.walk(userPrompt, r.sentence)
	return r.confirmed && !r.complained
}
