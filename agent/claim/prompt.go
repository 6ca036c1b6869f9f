package claim

import "slices"

// openingBlocks is how far into a prompt a confirmation is looked for.
// Further on, "it works" belongs to a specification or to something pasted.
const openingBlocks = 2

// vouches reports whether a claim in a prompt is the user's own report, not an order such as "keep the tests green".
func (r *reader) vouches(cl Claim, c clause) bool {
	if cl.Kind > Fixed || cl.Bare || cl.Implied || r.blocks > openingBlocks || r.block.kind != Paragraph {
		return false
	}
	for i, t := range c.tokens {
		if t.says(result|gone) && !t.is(checkNoun) {
			break
		}
		if t.plain() && c.at(i+1).is(quantity|pronoun) || t.is(relative) && i > 0 && c.at(i-1).plain() || t.says(finish) && i == 0 && !t.is(work) {
			return false
		}
	}
	return true
}

// Waives reports whether a prompt tells the agent to leave its work unchecked: "don't run anything", "I'll test it myself".
func Waives(userPrompt string) (waived bool) {
	var w walker
	w.walk(userPrompt, func(s []clause) {
		waived = waived || w.blocks <= openingBlocks && slices.ContainsFunc(s, waives)
	})
	return waived
}

func waives(c clause) bool {
	i := c.after(-1, please|adverb|and|but)
	if c.at(i).is(self) && c.at(i+1).is(modal) && c.at(i+2).says(verify) {
		i++
	} else if !c.at(i).says(spares) {
		return false
	}
	rest := c.from(c.after(i, infinitive))
	if verb := rest.at(0); verb.says(run|verify|compiles) && verb.form != sForm {
		return rest.from(1).only(pronoun | determiner | checkNoun | adverb | and)
	}
	return rest.only(determiner|checkNoun) && rest.last().is(checkNoun) && !rest.has(pronoun) // "skip the tests"
}
