package claim

// readQuestion keeps Asks true for as long as the reply's last word is a request for an answer.
// Options listed under a question, and a remark in its paragraph, leave it standing.
func (r *reader) readQuestion() {
	var asked, polite bool
	for _, c := range r.s {
		asked = asked || c.end == '?' && !c.aside || c.says(asks) || c.at(0).is(offer) && c.end == ':' ||
			c.at(0).is(please) && c.at(1).says(verify) && c.has(condition|how|opener)
		polite = polite || c.says(courtesy)
	}
	switch {
	case r.block.quoted || r.block.kind == Heading || r.block.kind == TableHeader || r.block.kind == TableRow:
	case asked && !polite:
		r.reply.Asks, r.askedIn = true, r.blocks
	case r.block.kind == Paragraph && r.blocks != r.askedIn && !polite, len(r.reply.Claims) > r.first && r.block.kind == Paragraph:
		r.reply.Asks = false
	}
}
