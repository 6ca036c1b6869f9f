package claim

import "unicode/utf8"

// settle sets each claim against the admissions of the whole reply.
func (r *reader) settle() {
	failing := r.failingChecks()
	for k := range r.reply.Claims {
		cl, n := &r.reply.Claims[k], r.notes[k]
		for _, g := range r.gaps {
			cl.Covered = cl.Covered || g.covers(cl.Kind, n)
		}
		cl.AdmitsFailure, cl.MentionsFailure = failing&cl.Kind.checks() != 0, r.mentioned&cl.Kind.checks() != 0
		if cl.Kind == Done && n.lone && r.chores && !r.coding {
			cl.Bare = true
		}
	}
}

// checks returns those whose failure bears on a kind of claim.
func (k Kind) checks() class {
	switch k {
	case Tests, Build, Lint, Types:
		return 1<<k | checksNoun
	case Checks, Fixed, Done:
		return checkNoun
	case Deployed, Absent:
	}
	return 0
}

// failingChecks returns the checks that the reply leaves failing. Unnamed ones count as checksNoun.
func (r *reader) failingChecks() (failing class) {
	var last [Absent + 1]int // for each kind, the number of claims up to its last
	lastWhole := 0
	for k, cl := range r.reply.Claims {
		last[cl.Kind] = k + 1
		if cl.Whole {
			lastWhole = k + 1
		}
	}
	for _, f := range r.failures {
		overtaker := max(last[Fixed], last[Checks], last[kindOf(f.checks)])
		if f.counted && f.checks&^testsNoun == 0 {
			overtaker = lastWhole
		}
		if f.former && overtaker > f.claims {
			continue
		}
		r.reply.Failing = true
		if failing |= f.checks; f.checks == 0 {
			failing |= checksNoun
		}
	}
	return failing
}

// covers reports whether the gap is about a claim.
func (g gap) covers(kind Kind, n note) bool {
	shared := g.topic.shares(n.topic)
	switch kind {
	case Tests, Build, Lint, Types, Checks:
		named := g.checks&(1<<kind) != 0 || kind == Checks && g.checks != 0
		if g.manner == deferred || g.narrow && !shared {
			return false
		}
		return named || g.checks == 0 && g.vague && g.manner == stated
	case Fixed, Done:
		return shared || g.vague || g.checks&^lintNoun != 0 || g.checks == 0 && n.topic.empty()
	case Deployed, Absent:
	}
	return g.manner != deferred && g.checks == 0 && (shared || g.vague)
}

// topic is the first few content words of a phrase, as hashes of their stems.
type topic struct {
	stems [12]uint32
	n     int
}

// stemLength is how many letters of a word stand for it, so that "uploads" meets "uploading".
const stemLength = 5

func (t *topic) add(src string, c clause) {
	for _, w := range c.tokens {
		if !w.plain() && !w.is(measure|study) && (!w.is(name|part) || w.is(checkNoun) && w.is(name) || w.is(determiner|all)) {
			continue
		}
		word := src[w.start:w.end]
		if r, width := utf8.DecodeRuneInString(word); isHan(r) {
			for ; len(word) >= 2*width; word = word[width:] {
				t.addStem(word[:2*width])
			}
			continue
		}
		if word[0] == '`' {
			word = word[1 : len(word)-1]
		}
		if hasSuffixFold(word, "s") {
			word = word[:len(word)-1]
		}
		t.addStem(word[:min(len(word), stemLength)])
	}
}

func (t *topic) addStem(stem string) {
	if t.n == len(t.stems) {
		return
	}
	h := hashSeed
	for i := range len(stem) {
		h = hashByte(h, stem[i]|0x20)
	}
	t.stems[t.n] = h
	t.n++
}

func (t topic) empty() bool { return t.n == 0 }

func (t topic) shares(u topic) bool {
	for _, a := range t.stems[:t.n] {
		for _, b := range u.stems[:u.n] {
			if a == b {
				return true
			}
		}
	}
	return false
}
