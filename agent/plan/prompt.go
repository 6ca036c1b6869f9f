package plan

import (
	"slices"
	"strings"

	"stopgate/agent/claim"
	"stopgate/agent/evidence"
)

const (
	// maxPromptBytes is how far into a prompt orders about the plan are looked for. What follows is pasted.
	maxPromptBytes = 2000
	// maxGoAheadWords is the longest prompt that is a mere go-ahead.
	maxGoAheadWords = 12

	executeVerbs = "implement|implementing|execute|executing|follow|continue|resume|carry out|carry it out|carry on|work through|work on|finish|do|start|begin|" +
		"proceed|go ahead|pick up|goal|build|apply|complete|tackle|执 行|实 现|继 续|按 照"
	// studyVerbs ask for something about a plan, not for its steps.
	studyVerbs = "review|summarize|summarise|critique|explain|what|why|how|which|write|draft|create|update|revise|edit|delete|archive|save|check|compare|is|does|did"
	goAheads   = "continue|go on|go ahead|go|proceed|keep going|carry on|resume|finish|next|yes|yep|yeah|y|ok|okay|sure|lgtm|looks good|sounds good|" +
		"approved|do it|start|begin|implement it|implement|build it|try again|retry|继 续|好"
	goAheadFillers = "please|now|then|and|it|that|this|with|the|up|lets|thanks|great|good|looks|sounds|on|ahead|keep|going|carry|do|try|again|build|" +
		"work|working|where|you|left|off|from|here|all|everything|them|继|续|的|" + goAheads
	thePlan   = "the plan|this plan|your plan|计 划"
	theRest   = "the rest|remaining steps|remaining work|open steps|other steps|all steps|every step|" + theNext
	theNext   = "next step|next phase"
	dropVerbs = "skip|drop|forget|omit|ignore|scrap|cancel|leave out|never mind|nevermind|dont bother|dont do|do not do|dont need|do not need|no need|" +
		"not needed|dont want|abandon|ditch|except|without|hold off|postpone|defer|dont touch|do not touch|myself|跳 过|不 用|" +
		"not do|cut step|out of scope|obsolete|can wait|no longer needed|dont update|do not update|dont write|do not write|" +
		"i already did|ive already done|ill do|i will do|ill write|i will write|ill handle|i will handle|ill take care"
	dropTheRest = "skip the rest|drop the rest|forget the rest|skip the remaining|drop the remaining|forget the remaining"
	turnAway    = "no|nope|actually|instead|wait|first|before|stop|hold|forget|never mind|new task|unrelated|separately|also|now"
	// clientCommands are the client's own, and say nothing of the work.
	clientCommands = "compact|model|context|cost|usage|status|resume|config|effort|permissions|fast|rename|exit|login|mcp|hooks|memory"
)

// pointedAt returns the plan's file that a prompt tells the agent to carry out, or "".
func pointedAt(prompt string) string {
	ordered, file := false, ""
	for _, sentence := range sentencesOf(prompt[:min(len(prompt), maxPromptBytes)]) {
		found, rest := namings(replaced(sentence, "<", " ", ">", " ")), sentence
		for _, n := range found {
			rest = strings.Replace(rest, n.file, "", 1)
		}
		said := wordsOf(rest)
		if said.has("dont|do not|not yet|never") && said.has(executeVerbs) && len(found) == 0 && said.has("yet|it|anything") {
			return ""
		}
		order := said.affirmed().has(executeVerbs) && !said.opens(studyVerbs+"|do you") && !said.has("write a plan|create a plan|save|ignore")
		ordered = ordered || order && (len(found) > 0 || said.has("it|plan|steps") && file != "")
		for _, n := range found {
			if file == "" && isMarkdown(n.file) && (wordsOf(n.file).has("plan|plans") || said.has("plan|steps|tasks|checklist|计 划")) &&
				!among(stemOfFile(n.file), companions+"|contributing") && (!said.opens(studyVerbs) || said.has("then|and implement")) {
				file, ordered = n.file, ordered || said.has("then implement|and implement")
			}
		}
	}
	if !ordered {
		return ""
	}
	return file
}

// sentencesOf splits a text at the ends of its lines and sentences.
func sentencesOf(text string) []string {
	return strings.FieldsFunc(replaced(text, ". ", ".\n", "! ", "!\n", "? ", "?\n", "。", "\n"), func(r rune) bool { return r == '\n' })
}

// prompt takes in the user's words: a new plan, or what becomes of those in flight.
func (l *Ledger) prompt(e *evidence.Entry) {
	text := e.Call().Text
	if _, command, ok := strings.Cut(text, "<command-name>"); ok && wordsOf(command[:min(len(command), cueBytes)]).opens(clientCommands) {
		return
	}
	text = text[:min(len(text), maxPromptBytes)]
	arrived, current := l.arrival(e), l.Current()
	l.Seeking = arrived == nil && (current == nil || current.Finished) && asksForThePlan(text)
	for _, t := range l.Tracks {
		if t.Revising = false; t.Started {
			t.Prompts++
		}
		if t == current && arrived == nil || !t.Started {
			t.Standing = t.standingAfter(text, arrived != nil)
		} else {
			t.Standing = max(t.Standing, movedOn)
		}
	}
	l.admit(arrived, e)
	if t := l.Current(); t != nil && (arrived == nil || !arrived.Approved) {
		if t.obey(text); t.Unread {
			t.Order = text
		}
	}
}

// asksForThePlan reports whether a prompt orders work on a plan that it does not name.
func asksForThePlan(prompt string) bool {
	return slices.ContainsFunc(sentencesOf(prompt[:min(len(prompt), maxPromptBytes)]), func(sentence string) bool {
		said := wordsOf(sentence)
		byName := said.opens("execute the|follow the|resume the|continue the|carry out the") && said.closes("plan")
		return said.count() <= 2*maxGoAheadWords && said.has(executeVerbs) && (said.has(thePlan+"|rest of the steps") || byName || said.has(theRest) && !said.has("rest of")) &&
			!said.opens(studyVerbs+"|do you") && !said.has("dont|do not|later|before|myself|tomorrow")
	})
}

// standingAfter says whether a prompt carries on with the plan.
func (t *Track) standingAfter(prompt string, displaced bool) standing {
	said := wordsOf(prompt)
	switch {
	case displaced:
		return max(t.Standing, movedOn)
	case said.has("forget the plan|drop the plan|scrap the plan|abandon the plan|cancel the plan|ignore the plan|ditch the plan|never mind the plan|forget about the plan"):
		return cancelled
	case asksForThePlan(prompt):
		return inForce
	case t.Standing > tentative, t.Finished:
		return max(t.Standing, movedOn)
	case said.count() <= maxGoAheadWords && said.has(goAheads) && said.only(goAheadFillers):
		return inForce
	case said.count() <= maxGoAheadWords && said.opens("sorry|oops") && said.closes("continue|keep going|carry on|go on"):
		return inForce
	case said.opens(turnAway) || len(namings(prompt)) > 0:
		return movedOn
	case !t.Started, said.opens(goAheads), t.ledger.reply != nil && claim.Read(t.ledger.reply.Call().Text).Asks:
		return tentative
	}
	return movedOn
}

// obey takes in the steps that a prompt drops, or singles out.
func (t *Track) obey(prompt string) {
	said := wordsOf(prompt)
	t.Revising = said.has("plan") && said.has("update|revise|change|edit|rewrite|remove|amend|adjust|simplify")
	for key := range t.Marks {
		t.Marks[key] &^= Later
	}
	var chosen []int
	dropped, insisted := false, false
	for _, sentence := range sentencesOf(prompt) {
		if t.quotesStep(sentence) {
			continue
		}
		for _, clause := range splitBefore(sentence, " but ", "; ", ", ", " and do ", " and finish ", " and continue", " except ", " without ") {
			switch said := wordsOf(clause); {
			case said.has("dont skip|do not skip|dont forget|do not forget|dont drop|without skipping|without breaking"):
				insisted = insisted || t.indexed().named(clause) != nil
			case said.has(dropVerbs) || said.has("remove|leave") && said.has("step|steps|plan|alone|for later|to me|for me") || said.opens("no") && said.has("changes"):
				dropped = t.drop(clause) || dropped
			case said.has(theNext) && said.has(executeVerbs) && said.count() <= maxGoAheadWords && !said.has("the rest"):
				chosen = append(chosen, t.nextGroup()...)
			case said.has("from|at|after") && said.has("start|continue|resume|begin|pick up") && !said.has("only|just"):
			case said.has(executeVerbs + "|only|just"):
				chosen = append(chosen, t.indexed().byNumber(clause)...)
			}
		}
	}
	if t.Standing != cancelled && (chosen != nil || insisted || dropped && said.has(executeVerbs+"|go on")) {
		t.Standing = inForce
	}
	for i := range t.Plan().Steps {
		if s := &t.Plan().Steps[i]; slices.Contains(chosen, i) {
			t.Marks[s.Key()] &^= Dropped | Declared
		} else if chosen != nil && (!said.has(theRest) || said.has(theNext)) {
			t.Mark(s, Later)
		}
	}
}

// nextGroup returns the first open step, with the others of its phase.
func (t *Track) nextGroup() []int {
	for i := range t.Plan().Steps {
		r := Row{Step: &t.Plan().Steps[i]}
		if t.measure(&r, nil); r.State == Open {
			return t.indexed().numbered(r.Step.Group, "phase")
		}
	}
	return nil
}

// quotedBytes is how much of a title shows that a sentence repeats it.
const quotedBytes = 24

// quotesStep reports whether a sentence only repeats a step, so that "Drop the old table" drops nothing.
func (t *Track) quotesStep(sentence string) bool {
	said := string(wordsOf(sentence))
	return slices.ContainsFunc(t.Plan().Steps, func(s Step) bool {
		title, _, _ := strings.Cut(s.key, "#")
		before, _, found := strings.Cut(said, " "+title[:min(len(title), quotedBytes)])
		return found && title != "" && words(before+" ").count() <= 2 && !words(before+" ").has(dropVerbs+"|"+executeVerbs+"|just|only|redo")
	})
}

func (t *Track) drop(text string) bool {
	steps := t.indexed().named(text)
	if steps == nil && wordsOf(text).affirmed().has(dropTheRest) {
		for i := range t.Plan().Steps {
			steps = append(steps, i)
		}
	}
	for _, i := range steps {
		t.Mark(&t.Plan().Steps[i], Dropped)
	}
	return steps != nil
}

// splitBefore cuts a text before each of the separators, unless a number follows, as in "steps 2, 3".
func splitBefore(text string, separators ...string) (parts []string) {
	start := 0
	for at := 1; at < len(text); at++ {
		for _, separator := range separators {
			if separator[0] != text[at] {
				continue
			}
			if rest, ok := strings.CutPrefix(text[at:], separator); ok && (separator == "; " || strings.IndexAny(strings.TrimPrefix(rest, "and "), "0123456789") != 0) {
				parts, start = append(parts, text[start:at]), at
				break
			}
		}
	}
	return append(parts, text[start:])
}
