// Package handoff moves an approved plan into a fresh client, and remembers which session came from which.
package handoff

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"stopgate/agent/plan"
)

// MaxGoal is the longest goal that the client takes, in UTF-16 units as it counts them.
const MaxGoal = 4000

const (
	goalCommand = "/goal "
	// maxTitleRunes and minTitleRunes bound a step's line. Below the second it would no longer tell which step is meant.
	maxTitleRunes, minTitleRunes = 400, 24
)

// Prompt returns the fresh client's first prompt. It is a goal, unless the plan
// has no proof: nothing could then show the goal met, and the client would never stop.
func Prompt(path string, p *plan.Plan) (string, error) {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return "", fmt.Errorf("the plan's path %q holds a control character", path)
	}
	head := "Implement the approved plan in " + path + " from start to end. Read that file first."
	if !slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return slices.ContainsFunc(s.Proofs, plan.Proof.Runnable) }) {
		return head, nil
	}
	head = goalCommand + head + " Its steps:\n"
	const tail = "Run each step's proof as written, then `stopgate plan tally`. The goal is done when the latest tally ends `VERDICT: ALL DONE`"
	// Titles are cut first, and steps left out only when that is not enough.
	for runes, shown := maxTitleRunes, len(p.Steps); shown >= 0; {
		var steps strings.Builder
		for _, step := range p.Steps[:shown] {
			fmt.Fprintf(&steps, "%s. %s\n", step.Number, plan.Shorten(inert(step.Title), runes))
		}
		if left := len(p.Steps) - shown; left > 0 {
			fmt.Fprintf(&steps, "And %d more, which are in the file.\n", left)
		}
		goal := head + steps.String() + tail
		switch excess := len(utf16.Encode([]rune(goal))) - MaxGoal; {
		case excess <= 0:
			return goal, nil
		case runes > minTitleRunes:
			runes = max(minTitleRunes, runes*3/4)
		default:
			shown -= 1 + excess/(3*minTitleRunes)
		}
	}
	return "", fmt.Errorf("the plan's path is too long for a goal of %d characters", MaxGoal)
}

// inert keeps a title from driving a terminal, or from making the client attach a file as "@path" would.
func inert(title string) string {
	title = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, " "+title)
	return strings.TrimSpace(strings.ReplaceAll(title, " @", ` \@`))
}
