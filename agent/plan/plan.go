// Package plan reads a plan's steps and counts them against a session's evidence.
//
// [Parse] is the one reader. A [Ledger] follows a session's plans through its
// history, and [Track.Tally] says how each step stands. The package does no I/O.
package plan

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	// MaxSize is the longest plan that is read, in bytes: ten times the longest that agents write.
	MaxSize = 512 << 10
	// MaxLines is the most lines that it may have, for the same reason. Each heading takes some work to judge.
	MaxLines = 10_000
	// MaxSteps is the most steps that a plan may have. Every edit is compared with each of them.
	MaxSteps = 500
)

// Plan is what a Markdown text asks to be done.
type Plan struct {
	// Title is the first heading, if that is no step.
	Title string
	// Steps are in the order written, but those of a Verification section come last.
	Steps []Step
	// Sections are all the headings, in order.
	Sections []Section
	// Proofs are all the proofs, those outside any step too.
	Proofs []Proof
}

// Section is a heading with all that stands under it.
type Section struct {
	Heading string
	// Level is 1 to 6, or 7 for a line in bold or a label that serves as a heading.
	Level int
	// Line counts from 1.
	Line int
	Text string
}

// Origin says where in a plan a step was found.
type Origin uint8

// The origins.
const (
	Work         Origin = iota // a task-list item, a numbered item or a step's heading
	FileList                   // an entry under "Files to modify" that no other step covers
	Verification               // an item of the Verification section
)

// Box is the state of a step's checkbox.
type Box uint8

// The states of a checkbox.
const (
	NoBox Box = iota
	Unticked
	Ticked
	Struck // crossed out, or marked as skipped
)

// Step is one thing to do. A heading or item that only groups other steps is none.
type Step struct {
	// Number is unique in the plan: the author's where possible ("3", "2.1"), with "F" or "V" before it for the other origins.
	Number string
	// Title is the first line, without its number, box and proof.
	Title string
	// Text is the step in full, as written.
	Text string
	// Line counts from 1.
	Line int
	// Depth is the number of steps or groups around it, and Group the number of the outermost.
	Depth  int
	Group  string
	Origin Origin
	Box    Box
	Proofs []Proof
	// Checks are the test, build, lint and type-check commands that it asks for without calling them proofs.
	Checks []string
	// Files are those that it says to change, as written. Mentions are the other files that it may mean to.
	Files, Mentions []string
	// Manual says that only a person can do it, and Optional that the plan leaves it to judgement.
	Manual, Optional bool

	// These are worked out once, with the plan.
	key, adds      string
	stems, symbols []string
}

// Parse reads a plan. Text that holds no steps gives a plan without any. It fails only past the limits.
func Parse(markdown string) (*Plan, error) {
	if len(markdown) > MaxSize {
		return nil, fmt.Errorf("the plan is larger than %d KiB", MaxSize>>10)
	}
	r := reader{outline: readOutline(markdown)}
	if len(r.lines) > MaxLines {
		return nil, fmt.Errorf("the plan has more than %d lines", MaxLines)
	}
	r.read()
	if len(r.plan.Steps) > MaxSteps {
		return nil, fmt.Errorf("the plan has more than %d steps", MaxSteps)
	}
	// Steps of one title, such as "Tests" in each phase, are told apart by their order.
	seen := map[string]int{}
	for i := range r.plan.Steps {
		s := &r.plan.Steps[i]
		title := strings.TrimSpace(string(wordsOf(s.Title)))
		s.key, s.stems, s.symbols = title+"#"+strconv.Itoa(seen[title]), titleWords(s.Title).stems(), symbolsIn(s.Text)
		s.adds = s.nameAdded()
		seen[title]++
	}
	return &r.plan, nil
}

// Section returns the first section whose heading holds one of the phrases, in any letter case, or nil.
func (p *Plan) Section(phrases ...string) *Section {
	for i := range p.Sections {
		for _, phrase := range phrases {
			if strings.Contains(string(wordsOf(p.Sections[i].Heading)), string(wordsOf(phrase))) {
				return &p.Sections[i]
			}
		}
	}
	return nil
}

// SectionIn is [Plan.Section] for notes, whose steps do not matter. It reads their first [MaxSize] bytes.
func SectionIn(markdown string, phrases ...string) *Section {
	r := reader{outline: readOutline(markdown[:min(len(markdown), MaxSize)])}
	r.index()
	return r.plan.Section(phrases...)
}

// maxTitleRunes keeps a step's name to one line of a message.
const maxTitleRunes = 110

// Name returns the step as messages call it: its number and title.
func (s *Step) Name() string {
	return "step " + s.Number + " (" + Shorten(s.Title, maxTitleRunes) + ")"
}

// Key identifies a step across versions of its plan.
func (s *Step) Key() string { return s.key }

// Shorten cuts a text to at most the given number of characters, and marks the cut.
func Shorten(text string, runes int) string {
	if len(text) <= runes || len([]rune(text)) <= runes {
		return text
	}
	return string([]rune(text)[:max(0, runes-1)]) + "…"
}
