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
	// Spare says that it tells of work that it ties to no step.
	Spare bool

	remarks []remark
}

const (
	// maxLeadWords is the longest line without a colon that leads a list in, as "Not done" does.
	maxLeadWords = 3
	// maxReplyBytes is how much of a reply's end is read for steps: more than any summary.
	maxReplyBytes = 64 << 10
)

// Read returns what a reply says of the plan. Whatever it repeats of the gate's own words counts for nothing.
func (t *Track) Read(reply string) *Account {
	steps := t.Plan().Steps
	a := accountReader{index: t.indexed(), Account: Account{Stances: make([]Stance, len(steps)), Listed: make([]bool, len(steps))}}
	a.section(readOutline(withoutEchoes(reply[max(0, len(reply)-maxReplyBytes):])).root, Mentioned, false)
	return &a.Account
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
	stance, lead := inherited, ""
	if n.unit != "" {
		lead = n.unit + " " + n.number + ", " // The line's first clause is about the step that opens it.
	}
	for _, sentence := range sentencesOf(n.text) {
		if a.brushesOff(sentence) {
			if a.BrushOff == "" {
				a.BrushOff = Shorten(sentence, maxTitleRunes)
			}
			continue
		}
		for _, clause := range clausesOf(sentence) {
			stance = a.stanceOf(clause, inherited)
			clause, lead = lead+clause, ""
			if subject = a.clause(clause, stance, subject); len(a.remarks) < maxRemarks && remarksOn(clause, n.kind != paragraph) {
				a.remarks = append(a.remarks, remark{wordsOf(clause), a.byNumber(clause)})
			}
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
		a.Spare = a.Spare || tellsOfWork(text)
	}
	rest := (said.has(restWords) || said.has("other") && said.has("steps")) &&
		!said.has("tests|errors|warnings|failures|issues|references|code|file|files|change anything|changed anything|touch anything|touched anything")
	switch {
	case countsShort(said), stance == Left && numbered != nil && said.has("next"), said.has(pausePhrases),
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
