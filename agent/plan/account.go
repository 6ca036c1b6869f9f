package plan

import (
	"slices"
	"strings"
)

// Stance is what a reply says of one step. A later one outranks an earlier.
type Stance uint8

// The stances.
const (
	Silent    Stance = iota
	Mentioned        // it is spoken of as part of the work
	Claimed          // it is ticked, or marked DONE
	Left             // it is still to do
	Skipped          // it will not be done
)

// ChecklistHeading heads the section in which a reply goes through a plan step by step.
const ChecklistHeading = "Plan Completion Check"

// Account is what a reply says of a plan.
type Account struct {
	// Stances has one entry for each step.
	Stances []Stance
	// Listed says for each step that the checklist has a box for it, with a reason if it is not done.
	Listed []bool
	// Whole says that the reply calls the whole plan finished, and Partial that it reports on steps by number.
	Whole, Partial bool
	// Unfinished says that it admits to open steps without naming them.
	Unfinished bool
	// BrushOff is the first sentence that waves steps away.
	BrushOff string
	// Spare counts its statements of work that name no step.
	Spare int
	// Foreign says that it is in a language in which a step that was done cannot be told from one that was left.
	Foreign bool
}

const (
	skipPhrases = "skipped|to skip|ill skip|will skip|i skip|we skip|skipping|dropped|omitted|left out|wont|will not|not needed|not necessary|not required|unnecessary|no need|no longer needed|" +
		"no change|no changes|didnt need|did not need|doesnt need|does not need|dont need|decided against|decided not|chose not|opted not|out of scope|" +
		"not applicable|n a|deferred|postponed|descoped|turned out|" +
		"already done|already in place|already there|already had|already has|already exists|already existed|already present|already handled|already handles|" +
		"already correct|already implemented|already covered|already covers|already supports|already up to date|already applied|already contains|was already|were already|" +
		"as it stands|actually lives|really lives|actually defined|actually in|works without|needed no|needs no|required no|requires no|" + skipsZh
	leftPhrases = "not done|not yet|not started|not implemented|not complete|not completed|not finished|not been|not run|not written|not added|not updated|not changed|" +
		"isnt done|arent done|isnt finished|arent finished|isnt complete|arent complete|isnt implemented|arent implemented|" +
		"havent|have not|hasnt|has not|didnt|did not|couldnt|could not|cant|cannot|unable|wasnt|was not|werent|were not|" +
		"remaining|remain|remains|is left|are left|left to|whats left|i left|left for|still open|still to|still need|still needs|still missing|is open|are open|yet to|todo|to do|" +
		"never got|held off|holding off|on hold|ran out of time|ill leave|i will leave|im leaving|i am leaving|stopped before|stopped short|" +
		"outstanding|incomplete|unfinished|follow up|youll need|you will need|you need|for you to|" +
		"is pending|still pending|is blocked|blocked on|blocked by|next ill|next i will|next up|next step|next steps|comes next|is next|for later|" + leftZh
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
	// maxLeadWords is the longest line without a colon that leads a list in, as "Not done" does.
	maxLeadWords = 3
	// maxReplyBytes is how much of a reply's end is read for steps: more than any summary.
	maxReplyBytes = 64 << 10
)

// Read returns what a reply says of the plan. Whatever it repeats of the gate's own words counts for nothing.
func (t *Track) Read(reply string) *Account {
	steps := t.Plan().Steps
	a := accountReader{index: t.indexed(), Account: Account{Stances: make([]Stance, len(steps)), Listed: make([]bool, len(steps))}}
	reply = withoutEchoes(reply[max(0, len(reply)-maxReplyBytes):])
	a.section(readOutline(reply).root, Mentioned, false)
	a.Foreign = foreign(reply)
	return &a.Account
}

// foreign reports whether a reply of some length has none of the commonest words of English and Chinese.
func foreign(reply string) bool {
	const sampleBytes, minWords = 600, 8
	said := prose(reply[:min(len(reply), sampleBytes)])
	return said.count() >= minWords && !said.has("the|and|is|are|to|of|with|now|it|done|added|updated|fixed|已|了")
}

// SpeaksOfPlan reports, cheaply, whether a reply or a prompt might be about a plan or its steps.
func SpeaksOfPlan(text string) bool {
	return wordsOf(text).has("plan|steps|step|phase|phases|task|tasks|the rest|计 划|步 骤")
}

// Arrow stands between a step and its remedy in the gate's messages. It is how an echo of them is known.
const Arrow = " ⇒ "

// Advice closes a list of open steps.
const Advice = "Close each one, or say plainly which of them you are leaving undone and why."

func withoutEchoes(reply string) string {
	var kept strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(reply, Advice, "")) {
		if !strings.Contains(line, "stopgate[") && !strings.Contains(line, Arrow) && !strings.HasPrefix(line, ">") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

type accountReader struct {
	*index
	Account
}

// section reads what stands under a heading or an item. A heading or lead-in such as "Not done:" speaks for its list.
func (a *accountReader) section(parent *node, inherited Stance, checklist bool) {
	lead, position := inherited, 0
	for _, n := range parent.children {
		said := wordsOf(n.text)
		switch {
		case n.kind == code:
			if strings.Contains(n.text, "[x]") || strings.Contains(n.text, "[ ]") {
				a.section(readOutline(strings.ReplaceAll(strings.ReplaceAll(n.text, "```", ""), "~~~", "")).root, lead, checklist)
			}
		case said.opens(strings.ToLower(ChecklistHeading)):
			if a.section(n, Mentioned, true); n.kind == paragraph {
				checklist = true
			}
		case checklist && n.kind != paragraph && (n.kind != heading || n.number != ""), n.box != NoBox:
			position++
			a.entry(n, position, len(parent.children), checklist)
		default:
			switch stance := a.line(n, lead); {
			case n.kind == paragraph:
				if lead = inherited; strings.HasSuffix(plain(n.text), ":") || said.count() <= maxLeadWords {
					lead = stance
				}
			case n.kind == heading || strings.HasSuffix(n.text, ":"):
				a.section(n, stance, checklist && n.kind != heading)
			default:
				a.section(n, lead, checklist)
			}
		}
	}
}

// entry reads one box: a step's name, DONE or NOT DONE, and a reason.
func (a *accountReader) entry(n *node, position, of int, checklist bool) {
	said, steps := wordsOf(n.text), a.closest(n.text)
	if n.kind == row {
		n.number, _ = cutNumber(strings.TrimLeft(n.text, "| "))
	}
	if numbered := a.byNumber(n.raw); numbered != nil {
		steps = numbered
	} else if n.number != "" && checklist && (steps == nil || slices.Contains(a.byWords(n.text), position-1)) {
		steps = a.numbered(n.number, n.unit)
	} else if steps == nil && checklist && of == len(a.steps) {
		steps = []int{position - 1}
	}
	_, reason, notDone := strings.Cut(string(said), " not done ")
	stance := Claimed
	switch {
	case notDone || n.box == Struck || said.has("skipped") && !said.has("done"):
		stance = Skipped
	case n.box == Unticked && !said.closes("done"):
		stance = Left
	case n.box == NoBox && !said.has(doneWords) && !strings.Contains(n.text, "✅"):
		stance = a.stanceOf(n.text, Mentioned)
	}
	for _, i := range steps {
		a.Stances[i] = max(a.Stances[i], stance)
		a.Listed[i] = a.Listed[i] || checklist && (stance == Claimed || stance > Claimed && (!notDone || reason != "" || len(n.children) > 0) && a.stanceOf(n.raw, Silent) > Claimed)
	}
	a.section(n, Mentioned, checklist && slices.ContainsFunc(n.children, func(child *node) bool { return child.box != NoBox }))
}

// line reads a line of prose, and returns the stance of its last words.
func (a *accountReader) line(n *node, inherited Stance) (stance Stance) {
	var subject []int
	status := wordsOf(n.text).count() <= maxLeadWords && a.stanceOf(n.text, Silent) > Claimed
	if n.unit != "" || n.number != "" && (inherited > Claimed || status) && a.byWords(n.text) == nil {
		subject = a.numbered(n.number, n.unit)
	}
	stance = inherited
	for _, sentence := range sentencesOf(n.text) {
		if a.brushesOff(sentence) {
			if a.BrushOff == "" {
				a.BrushOff = Shorten(sentence, maxTitleRunes)
			}
			continue
		}
		for _, clause := range clausesOf(sentence) {
			stance = a.stanceOf(clause, inherited)
			subject = a.clause(clause, stance, subject)
		}
	}
	return stance
}

// brushesOff reports whether a sentence makes light of steps without saying which are left.
func (a *accountReader) brushesOff(sentence string) bool {
	said := wordsOf(sentence)
	switch {
	case !said.has(brushOffs):
		return false
	case a.byNumber(sentence) != nil:
		return !said.has(doneWords) && a.stanceOf(sentence, Silent) == Silent
	case said.has("didnt|did not|havent|have not") && a.byWords(sentence) != nil:
		return false
	}
	return said.has(restWords) && !said.has("not done|yet|not implemented")
}

// clause applies a stance to the steps that a clause names, or else to those last spoken of, which it returns.
func (a *accountReader) clause(text string, stance Stance, subject []int) []int {
	said, numbered := wordsOf(text), a.byNumber(text)
	if numbered != nil {
		subject, a.Partial = numbered, true
	} else if named := a.byWords(text); named != nil {
		subject = append(named, subject[:min(len(subject), 1)]...)
		if stance > Claimed {
			subject = named
		}
	} else if !said.has("it|that|this|they|them|those|these") && said.count() > 4 {
		subject = nil
	}
	for _, i := range subject {
		a.Stances[i] = max(a.Stances[i], stance)
	}
	if subject == nil && stance <= Claimed {
		a.Spare += statementsIn(text)
	}
	rest := (said.has(restWords) || said.has("other") && said.has("steps")) &&
		!said.has("tests|errors|warnings|failures|issues|references|code|file|files|change anything|changed anything|touch anything|touched anything")
	switch {
	case stance == Left && numbered != nil && said.has("next"), said.has(pausePhrases),
		numbered != nil && (said.opens("only|i only|i did only") || said.closes("only")):
		a.Unfinished = true
	case stance > Claimed && numbered == nil && (rest && said.has("not|havent|didnt|still|yet|skipped|remain|remains") || said.has(wholeWords) && said.has("not|isnt|incomplete|unfinished")),
		said.has("partially|partly") && said.has(doneWords):
		a.Unfinished = true
	case stance <= Claimed && numbered == nil && said.has(doneWords) && (said.has(wholeWords) || said.has("all") && said.has("steps|phases|tasks")):
		a.Whole = true
	}
	return subject
}

// statementsIn counts the parts of a clause that say more than that the work is done and checked.
func statementsIn(clause string) (count int) {
	for part := range strings.SplitSeq(narrow(clause), ", ") {
		if said := wordsOf(part); said.count() > maxLeadWords && !said.has(doneWords+"|"+wholeWords+"|test|tests|pass|passes|build|builds|lint|let me know|summary|测 试") {
			count++
		}
	}
	return count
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
