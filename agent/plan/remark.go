package plan

import (
	"path"
	"slices"
	"strings"
)

// There is no end to the ways of saying why a file was left alone, but few of saying that it was changed.
// So a reply that brings up a step's unchanged file without claiming the change is taken to explain it.
const (
	claimWords = doneWords + "|changes|added|updated|created|modified|edited|changed|fixed|wrote|written|rewrote|rewritten|removed|deleted|renamed|moved|replaced|" +
		"refactored|extracted|extended|documented|described|raised|bumped|wired|registered|exposed|adjusted|converted|migrated|made|covered|finish|" + changeVerbsZh
	doubtWords = "no|not|never|minus|reverted|denied|refused|generated|read only|没|未|不|除 了|稍 后|需 要"
	// maxRemarks is more clauses than a summary has.
	maxRemarks = 400
)

// remark is a clause that claims nothing, and the steps that it names by number.
type remark struct {
	said  words
	steps []int
}

// remarksOn reports whether a clause does not claim what it speaks of. An entry of a list or a table, or a file's name as a label, claims it by being there.
func remarksOn(clause string, entry bool) bool {
	said := prose(clause)
	if !entry && leadsWithFile(clause) {
		label, _, _ := strings.Cut(plain(clause), " ")
		rest := strings.TrimLeft(plain(clause)[len(label):], " ")
		entry = rest == "" || strings.HasSuffix(label, ":") || strings.IndexAny(rest, ":(-–—") == 0
	}
	if strings.HasSuffix(clause, "?") || said.has(deniedSkips) || said.has("now") && !said.opens("no") && !said.closes("now") {
		return false
	}
	return said.has(doubtWords) && !said.has("no longer") || !entry && !said.has(claimWords)
}

// explains reports whether one of the reply's remarks names a step by its number, or one of the files that it has not changed.
func (a *Account) explains(step int, unchanged []string) bool {
	return slices.ContainsFunc(a.remarks, func(r remark) bool {
		return slices.Contains(r.steps, step) || slices.ContainsFunc(unchanged, func(file string) bool {
			name := path.Base(file)
			// README.md is called "the README", but main.go is not every "main".
			if stem := strings.TrimSuffix(name, path.Ext(name)); stem != "" && stem == strings.ToUpper(stem) {
				name = stem
			}
			return strings.Contains(string(r.said), string(wordsOf(name)))
		})
	})
}
