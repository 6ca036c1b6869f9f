package claim

import (
	"slices"
	"strconv"
	"strings"
)

// maxCitations is how many citations are kept of one reply.
const maxCitations = 64

// readCitations reads the proofs that the current sentence offers.
func (r *reader) readCitations() {
	var around class
	for _, c := range r.s {
		around |= c.classes()
	}
	claims := r.reply.Claims[r.first:]
	for _, cl := range claims {
		if cl.Count > 0 {
			r.cite(PassCount, strconv.Itoa(cl.Count))
		}
	}
	for _, c := range r.s {
		for i, t := range c.tokens {
			if t.mood&(unreal|past) != 0 || t.known {
				continue
			}
			text := strings.Trim(r.text(t), "`")
			switch {
			case t.is(address):
				if isRunLink(text) {
					r.cite(Link, text)
				}
			case isHash(text) && around&other == 0 && (around&chore != 0 || len(claims) > 0):
				r.cite(Commit, text)
			case isSuccessStatus(text) && r.answersWith(c, i):
				r.cite(StatusCode, text[:len("200")])
			}
		}
	}
}

func (r *reader) cite(kind CitationKind, text string) {
	if c := (Citation{kind, text}); len(r.reply.Citations) < maxCitations && !slices.Contains(r.reply.Citations, c) {
		r.reply.Citations = append(r.reply.Citations, c)
	}
}

// isHash accepts the lengths at which git prints a commit, which leaves out most other hexadecimal ids.
func isHash(s string) bool {
	return (7 <= len(s) && len(s) <= 10 || len(s) == 40) && strings.Trim(s, "0123456789abcdef") == "" &&
		strings.ContainsAny(s, "abcdef") && strings.ContainsAny(s, "0123456789")
}

func isRunLink(url string) bool {
	for _, part := range [...]string{"/actions/runs/", "/pipelines/", "/jobs/", "/job/", "/builds/", "/_build/"} {
		if strings.Contains(url, part) {
			return true
		}
	}
	return false
}

func isSuccessStatus(s string) bool {
	s = strings.TrimSuffix(s, " OK")
	return len(s) == len("200") && strings.HasPrefix(s, "20") && isDigit(s[2])
}

// answersWith tells "returned 200" and "200 OK" from "200 lines".
func (r *reader) answersWith(c clause, i int) bool {
	next := c.at(i + 1)
	return next.says(clean) || c.at(i).is(name) && len(r.text(c.at(i))) > len("`200`") ||
		c.slice(i-2, i).says(answers) && (endsPredicate(c.from(i+1)) || next.says(answers))
}
