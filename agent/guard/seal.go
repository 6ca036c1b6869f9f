package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"stopgate/agent/evidence"
	"stopgate/agent/plan"
	"stopgate/agent/shell"
)

// Choice is how the user wants the plan built.
type Choice string

// The choices. The zero value is neither.
const (
	Watch    Choice = "watch"
	WalkAway Choice = "walk away"
)

// choiceIn returns the one choice that a text names, or else the one that it starts with and then denies the other.
func choiceIn(text string) Choice {
	words := plainWords(text)
	watch := max(strings.Index(words, " watch "), strings.Index(words, " watching "), strings.Index(words, " watches "))
	walk := max(strings.Index(words, " walk away "), strings.Index(words, " walkaway "), strings.Index(words, " walking away "), strings.Index(words, " walks away "))
	denied := func(at int) bool {
		before := strings.Fields(words[max(0, at-len(" rather than to")):max(0, at)])
		return at < 0 || slices.ContainsFunc(before, func(word string) bool { return shell.OneOf(word, "not no t than without instead") })
	}
	switch {
	case denied(watch) == denied(walk):
		return ""
	case denied(walk):
		return Watch
	}
	return WalkAway
}

// plainWords returns a text's words in lower case, with one space around each.
func plainWords(text string) string {
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
}

// Answered returns the user's answer to the last of the boxes that offered both choices, and whether one did.
func Answered(boxes []evidence.Box, answers map[string]string) (choice Choice, offered bool) {
	for _, box := range slices.Backward(boxes) {
		offers := func(choice Choice) bool {
			return slices.ContainsFunc(box.Options, func(option evidence.Option) bool { return choiceIn(option.Label) == choice })
		}
		if offers(Watch) && offers(WalkAway) {
			return choiceIn(answers[box.Text]), true
		}
	}
	return "", false
}

// Sealed is a plan with its text, which may or may not bear the seal.
type Sealed struct {
	*plan.Plan
	lines []string
}

// ReadPlan reads a plan's text. It fails only past the limits of package plan.
func ReadPlan(text string) (Sealed, error) {
	p, err := plan.Parse(text)
	if err != nil {
		return Sealed{}, err
	}
	return Sealed{p, strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")}, nil
}

// parts returns what stands under each heading, or after each label such as "Intent:", that holds one of the phrases.
func (s Sealed) parts(phrases ...string) (parts []string) {
	names := func(text string) bool {
		words := plainWords(text)
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, " "+phrase+" ") })
	}
	for _, section := range s.Sections {
		if names(section.Heading) && (section.Heading != s.Title || strings.Count(section.Heading, " ") < 2) {
			_, inline, _ := strings.Cut(section.Heading, ":")
			_, body, _ := strings.Cut(section.Text, "\n")
			if !strings.Contains(s.lines[min(section.Line, len(s.lines))-1], strings.TrimSpace(strings.TrimSuffix(section.Text, body))) {
				body = section.Text
			}
			parts = append(parts, inline+"\n"+body)
		}
	}
	for i, line := range s.lines {
		label, rest, colon := strings.Cut(line, ":")
		bold := strings.HasPrefix(line, "**")
		if (colon || bold) && len(label) < maxLabelBytes && !strings.HasPrefix(line, "#") && names(label) && len(parts) < maxParts {
			end := i + 1
			for end < len(s.lines) && strings.Trim(rest, "* ") == "" && !strings.HasPrefix(s.lines[end], "#") && (end == i+1 || strings.TrimSpace(s.lines[end]) != "") {
				end++
			}
			parts = append(parts, rest+"\n"+strings.Join(s.lines[i+1:end], "\n"))
		}
	}
	return parts
}

const (
	// maxLabelBytes is the longest start of a line that is taken for a label.
	maxLabelBytes = 40
	// maxParts keeps a plan full of labels linear.
	maxParts = 16
)

// Choice returns what the plan's watch-or-walk-away line says.
func (s Sealed) Choice() Choice {
	for _, part := range s.parts("watch or walk away", "execution", "hand off", "handoff", "build", "building", "mode", "run", "attendance", "supervision", "choice") {
		line, _, _ := strings.Cut(strings.TrimLeft(part, "*_ \t\n"), "\n")
		// "Walk away: nobody needs to watch" is decided by how it starts.
		for _, text := range []string{line[:strings.IndexAny(line+".", ".,:;(—")], line} {
			if choice := choiceIn(text); choice != "" && !strings.Contains(text, "`") || choice != "" && len(text) < maxLabelBytes/2 {
				return choice
			}
		}
	}
	for _, line := range s.lines {
		if words := strings.TrimSpace(plainWords(line)); words == string(Watch) || words == string(WalkAway) {
			return Choice(words)
		}
	}
	return ""
}

// SealFaults lists what the plan itself lacks. Whether its choice is the user's is for [Sealed.ChoiceFault].
func (s Sealed) SealFaults() (faults []string) {
	if !slices.ContainsFunc(s.parts("intent"), saysSomething) {
		faults = append(faults, `There is no confirmed intent. Add a section "Intent" with what the user confirmed: who it is for, why, and what it is not.`)
	}
	if !slices.ContainsFunc(s.Steps, func(step plan.Step) bool { return step.Origin == plan.Work }) {
		faults = append(faults, "There are no steps. Write them as a numbered list.")
	}
	for _, step := range s.Steps {
		if step.Origin == plan.Work && !step.Manual && !slices.ContainsFunc(step.Proofs, func(proof plan.Proof) bool { return !s.prose(proof) }) {
			faults = append(faults, fmt.Sprintf("Line %d: %s has no proof. End it with Proof: `command`.", step.Line, step.Name()))
		}
	}
	faults = append(faults, s.fromZeroFaults()...)
	if s.Choice() == "" {
		faults = append(faults, `There is no watch-or-walk-away line. Add "Execution: watch" or "Execution: walk away", as the user chose.`)
	}
	return faults
}

func saysSomething(text string) bool {
	words := strings.TrimSpace(plainWords(text))
	return words != "" && !shell.OneOf(words, "tbd todo none")
}

// ChoiceFault compares the plan's line with the user's recorded answer.
func (s Sealed) ChoiceFault(answer Choice) string {
	switch written := s.Choice(); {
	case answer == "":
		return `The user has not chosen between watching and walking away. Ask in a question box with the two labels "Watch" and "Walk away".`
	case written != "" && written != answer:
		return fmt.Sprintf("The plan says %q, but the user chose %q.", written, answer)
	}
	return ""
}

func (s Sealed) fromZeroFaults() (faults []string) {
	const verdicts = "keep, replace or remove"
	parts := s.parts("from zero")
	if len(parts) == 0 {
		return []string{`There is no "From zero" section. Say what you would build from the objective alone, then ` + verdicts + " for each piece that the plan touches."}
	}
	// Each list item or row with its wrapped and nested lines, and each line of prose.
	var pieces []string
	open := false // the last piece has no verdict yet
	for line := range strings.Lines(strings.Join(parts, "\n")) {
		if last := len(pieces) - 1; open && (line[0] == ' ' || line[0] == '\t') && len(pieces[last]) < maxPieceBytes {
			pieces[last] += line
		} else {
			pieces = append(pieces, line)
		}
		open = !hasVerdict(line)
	}
	var judged strings.Builder
	grouped := false // under a line such as "### Replace" or "Keep:"
	for _, piece := range pieces {
		if words := strings.Fields(plainWords(piece)); strings.HasPrefix(piece, "#") || len(words) == 1 && !strings.Contains(piece, "`") {
			grouped = hasVerdict(piece)
		}
		if grouped || hasVerdict(piece) {
			judged.WriteString(piece)
		} else if item := strings.TrimLeft(piece, "-*+|0123456789.) "); item != piece && strings.HasPrefix(item, "`") {
			faults = append(faults, fmt.Sprintf(`"From zero" does not say %s for %s.`, verdicts, quote(strings.TrimSpace(item))))
			judged.WriteString(piece)
		}
	}
	if judged.Len() == 0 {
		return []string{`"From zero" does not say ` + verdicts + " for any piece."}
	}
	named := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(judged.String()), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`'\"|,:;()[]*", r) }) {
		word = strings.TrimPrefix(strings.TrimRight(word, "./"), "./")
		if named[word] = true; path.Ext(word) != "" {
			named[path.Base(word)] = true
		}
	}
	for _, step := range s.Steps {
		for _, file := range step.Files {
			if key := strings.ToLower(file); !covered(key, named) && !evidence.IsTest(file) && evidence.ClassOf(file) != evidence.Inert {
				named[key] = true
				faults = append(faults, fmt.Sprintf(`"From zero" does not say %s for %s, which step %s changes.`, verdicts, file, step.Number))
			}
		}
	}
	return faults
}

// maxPieceBytes is a long list item.
const maxPieceBytes = 2000

// hasVerdict also takes "new", for a piece that does not exist yet.
func hasVerdict(text string) bool {
	return slices.ContainsFunc(strings.Fields(plainWords(text)), func(word string) bool {
		return shell.OneOf(word, "keep keeps kept replace replaces replaced remove removes removed new")
	})
}

// covered reports whether a file is named by its path, its name, its stem or a folder that holds it.
func covered(file string, named map[string]bool) bool {
	base := path.Base(file)
	if named[base] || named[strings.TrimSuffix(base, path.Ext(base))] {
		return true
	}
	for file = path.Clean(file); file != "." && file != "/"; file = path.Dir(file) {
		if named[file] {
			return true
		}
	}
	return false
}
