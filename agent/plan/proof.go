package plan

import (
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/shell"
)

// Flaw is what is wrong with the way a proof is written. What its command does is not judged here.
type Flaw uint8

// The flaws.
const (
	Sound     Flaw = iota
	NoCommand      // "Proof:" is followed by prose, by empty backticks or by nothing
	CutShort       // a backtick ends the command early, or none ends it
)

// Proof is what follows "Proof:".
type Proof struct {
	Command string
	// Written is the rest of the line after the label.
	Written string
	Flaw    Flaw
	// Line counts from 1.
	Line int

	runnable bool
}

// Runnable reports whether the proof is sound, and a command that a shell would accept.
func (p Proof) Runnable() bool { return p.runnable }

func newProof(command, written string, flaw Flaw, line int) Proof {
	commands, err := shell.Parse(command, "")
	return Proof{Command: command, Written: written, Flaw: flaw, Line: line, runnable: flaw == Sound && err == nil && len(commands) > 0}
}

// cutProof splits a line at a "Proof:" that stands outside code.
func cutProof(text string) (before, after string, found bool) {
	if !strings.Contains(text, "roof") && !strings.Contains(text, "ROOF") {
		return text, "", false
	}
	const label = "proof"
	for at := 0; at+len(label) < len(text); at++ {
		if text[at] == '`' {
			s, _ := spanAt(text, at)
			at = s.end - 1
			continue
		}
		if !strings.EqualFold(text[at:at+len(label)], label) || at > 0 && (isLetter(text[at-1]) || text[at-1] == '-') {
			continue
		}
		rest := strings.TrimLeft(text[at+len(label):], "sS*_ ")
		for _, colon := range [...]string{":", "："} {
			if rest, ok := strings.CutPrefix(rest, colon); ok {
				return strings.TrimRight(text[:at], " *_(—–-|"), strings.TrimLeft(rest, " \t*_"), true
			}
		}
	}
	return text, "", false
}

func isProofLine(text string) bool {
	before, _, found := cutProof(text)
	return found && before == ""
}

// proofsOf reads the proofs in a node's own line. Its command may stand in the node that follows.
func proofsOf(n, next *node) (proofs []Proof) {
	_, written, found := cutProof(n.raw)
	if !found || n.kind == code {
		return nil
	}
	if written == "" && next != nil {
		if next.kind == code && next.text != "" {
			return []Proof{newProof(strings.TrimPrefix(next.text, "$ "), next.text, Sound, n.first+1)}
		} else if strings.HasPrefix(next.text, "`") {
			written = next.raw[strings.IndexByte(next.raw, '`'):]
		}
	}
	proof, rest := Proof{Written: written, Line: n.first + 1, Flaw: NoCommand}, written
	for len(proofs) < maxProofsInLine {
		open := strings.IndexByte(rest, '`')
		if open < 0 || !wordsOf(rest[:open]).only("run|and|then|proof") {
			break
		}
		s, closed := spanAt(rest, open)
		rest, proof.Command, proof.Flaw = rest[s.end:], s.code, Sound
		switch {
		case s.code == "":
			proof.Flaw = NoCommand
		case !closed, rest != "" && (!strings.ContainsAny(rest[:1], " \t.,;:)*_|") && rest[0] < 0x80 || strings.Count(rest, "`")%2 == 1):
			proof.Flaw, rest = CutShort, ""
		}
		proofs = append(proofs, newProof(proof.Command, written, proof.Flaw, proof.Line))
	}
	if proofs == nil {
		return []Proof{proof}
	}
	return proofs
}

// maxProofsInLine is more than anyone lists after one label.
const maxProofsInLine = 16

// checkKinds are the checks that a plan can ask for by naming a command. Starting the program is left to people.
const checkKinds = check.Test | check.Build | check.Lint | check.Types

// checksIn returns the test, build, lint and type-check commands in a line or a block of code.
func checksIn(n *node) (commands []string) {
	candidates := strings.Split(n.text, "\n")
	if n.kind != code {
		candidates = nil
		for _, s := range spans(n.text) {
			candidates = append(candidates, s.code)
		}
	}
	for _, candidate := range candidates {
		if !strings.Contains(candidate, " ") && !among(candidate, "pytest|make|tsc|jest|vitest|mypy|rspec|tox|ctest|phpunit") || strings.Contains(candidate, "<") {
			continue
		}
		for _, step := range check.Read(candidate, "", check.Options{}) {
			if step.Role == check.Check && step.Kinds&checkKinds != 0 && !slices.Contains(commands, step.Text) {
				commands = append(commands, step.Text)
			}
		}
	}
	return commands
}

// The checks that a step can ask for in words, as in "Run the tests".
const (
	theTests  = "the test suite"
	theLinter = "the linter"
	theBuild  = "the build"
)

// maxCheckWords is the longest title that is such a request and no more.
const maxCheckWords = 10

func checksInWords(title words) (checks []string) {
	if !title.opens("run|rerun|re run") || title.count() > maxCheckWords {
		return nil
	}
	for _, c := range [...][2]string{{theTests, "tests|test suite"}, {theLinter, "lint|linter|linters"}, {theBuild, "build"}} {
		if title.has(c[1]) {
			checks = append(checks, c[0])
		}
	}
	return checks
}

func checkInWords(name string) check.Kind {
	switch name {
	case theTests:
		return check.Test
	case theLinter:
		return check.Lint
	case theBuild:
		return check.Build | check.Types
	}
	return 0
}
