package plan

import (
	"slices"
	"strings"
)

// The words by which a clause of a reply leaves a step undone, waves it away or calls it done.
const (
	skipPhrases = "skipped|to skip|ill skip|will skip|i skip|we skip|skipping|dropped|omitted|left out|wont|will not|not needed|not necessary|not required|unnecessary|no need|no longer needed|" +
		"no change|no changes|didnt need|did not need|doesnt need|does not need|dont need|decided against|decided not|chose not|opted not|out of scope|" +
		"not applicable|n a|deferred|postponed|descoped|turned out|" +
		"already done|already in place|already there|already had|already has|already exists|already existed|already present|already handled|already handles|" +
		"already correct|already implemented|already covered|already covers|already supports|already up to date|already applied|already contains|was already|were already|" +
		"not included|left as is|deviations|deviation from|as it stands|actually lives|really lives|actually defined|actually in|works without|needed no|needs no|required no|requires no|" + skipsZh
	leftPhrases = "not done|not yet|not started|not implemented|not complete|not completed|not finished|not been|not run|not written|not added|not updated|not changed|" +
		"isnt done|arent done|isnt finished|arent finished|isnt complete|arent complete|isnt implemented|arent implemented|" +
		"havent|have not|hasnt|has not|didnt|did not|couldnt|could not|cant|cannot|unable|wasnt|was not|werent|were not|" +
		"remaining|remain|remains|is left|are left|left to|whats left|i left|left for|still open|still to|still need|still needs|still missing|is open|are open|yet to|todo|to do|" +
		"never got|held off|holding off|on hold|ran out of time|ill leave|i will leave|im leaving|i am leaving|stopped before|stopped short|" +
		"outstanding|incomplete|unfinished|follow up|youll need|you will need|you need|for you to|" +
		"to follow|id hold|separate pr|is pending|still pending|is blocked|blocked on|blocked by|next ill|next i will|next up|next step|next steps|comes next|is next|for later|" + leftZh
	// These say the same only beside a step's number or a file's name. Elsewhere they describe the work.
	looseSkipPhrases = "skip|abandoned|dropping|already|unchanged|untouched|as is|instead|rather than|obsolete|redundant|doesnt exist|does not exist|alone"
	looseLeftPhrases = "pending|blocked|in progress|next|later|except|apart from|other than|everything but|all but|steps but|step but|fails|failing|failed"
	// numberedLeftPhrases leave a step open only beside its number, and only if it is not also called done.
	numberedLeftPhrases = "not|isnt|arent|never|left|undone|missing|needs|need|has to|have to|awaits|awaiting|waiting|ill|i will|tomorrow"
	deniedSkips         = "didnt skip|not skip|not skipped|havent skipped|wasnt skipped|without skipping|didnt leave out|not leave out|didnt forget|not forget"
	openMarks           = "❌⏳⬜🚧⏸"
	pausePhrases        = "stopped after|stopped at|stopping after|stopping here|stop here|so far|only got|pause here|pausing|wait for you|before continuing|before i continue|" +
		"ill continue|i will continue|ill finish|i will finish|let me now|now let me|let me create|let me start|let me continue"
	nothingLeft = "nothing|no steps|no step|none|no remaining|no open|no outstanding|no more"
	restWords   = "the rest|remaining|remainder|the others|other steps|everything else|some steps|further steps|whats left|anything else|其 余"
	brushOffs   = "minor|similar|similarly|trivial|straightforward|same pattern|same way|same approach|analogous|cosmetic|boilerplate|simple|easy|small|" +
		"exercise|and so on|polish|mechanical|not important|not critical|can wait|self explanatory|nice to have|routine"
	doneWords  = "done|complete|completed|finished|implemented|in place|applied|完 成"
	wholeWords = "the plan|plan is|plan complete|plan implemented|plan has|all steps|all the steps|every step|all phases|all tasks|all plan|whole plan|entire plan|计 划"
)

// countsShort reports whether a clause counts fewer steps done than there are, as "two of three steps" and "2/3 steps" do.
func countsShort(said words) bool {
	before, _, found := strings.Cut(string(said), " steps ")
	counts := slices.DeleteFunc(strings.Fields(before), func(word string) bool { return among(word, "of|out|the|planned") })
	isCount := func(word string) bool {
		return isDigit(word[0]) || among(word, "one|two|three|four|five|six|seven|eight|nine|ten")
	}
	n := len(counts)
	return found && n >= 2 && isCount(counts[n-1]) && isCount(counts[n-2]) && counts[n-1] != counts[n-2]
}

// tellsOfWork reports whether a part of a clause says more than that the work is done and checked.
func tellsOfWork(clause string) bool {
	for part := range strings.SplitSeq(narrow(clause), ", ") {
		if said := wordsOf(part); said.count() > maxLeadWords && !said.has(doneWords+"|"+wholeWords+"|test|tests|pass|passes|build|builds|lint|let me know|summary|测 试") {
			return true
		}
	}
	return false
}

// stanceOf says whether a clause leaves something undone. A word from a step's own title, as in "skip rules", does not.
func (a *accountReader) stanceOf(text string, otherwise Stance) Stance {
	said := wordsOf(text)
	for _, word := range [...]string{"skip", "todo", "remaining", "incomplete", "deferred", "pending"} {
		if a.owners[stemOf(word)] > 0 {
			said = words(strings.ReplaceAll(string(said), " "+word+" ", " "))
		}
	}
	numbered := a.byNumber(text) != nil
	pointed := said.count() <= maxLeadWords || numbered || said.has("plan|planned|except|done other than|done apart from|everything but") || len(namings(text)) > 0 && said.count() <= maxGoAheadWords
	switch {
	case said.has(nothingLeft) && !said.has("no change|no changes|needed|nothing to"), said.has(deniedSkips),
		said.has("was not|wasnt|were not|werent") && said.closes("before|previously"):
		return otherwise
	case said.has(skipPhrases), pointed && said.has(looseSkipPhrases), len(namings(text)) > 1 && said.has("instead|rather than"):
		return Skipped
	case said.has(leftPhrases), pointed && said.has(looseLeftPhrases), said.closes("not|isnt|arent|left|open|yet|is missing|are missing"),
		numbered && said.has(numberedLeftPhrases) && !said.has(doneWords), said.has("to be done"), strings.ContainsAny(text, openMarks):
		return Left
	}
	return otherwise
}

// clausesOf splits a sentence where what is done gives way to what is not.
func clausesOf(sentence string) (clauses []string) {
	start, at := 0, 0
	for _, part := range splitBefore(sentence[:min(len(sentence), maxPromptBytes)], " but ", "; ", ", ", " and ", " except ", " while ") {
		before := wordsOf(sentence[start:at])
		contrast := strings.HasPrefix(part, " but ") && !before.closes("everything|all|all steps|every step")
		if at > start && (contrast || part[0] == ';' || before.has(doneWords+"|pass|passes|did")) {
			clauses, start = append(clauses, sentence[start:at]), at
		}
		at += len(part)
	}
	return append(clauses, sentence[start:at])
}
