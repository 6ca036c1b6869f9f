package claim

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
