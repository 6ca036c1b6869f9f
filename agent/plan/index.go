package plan

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"stopgate/agent/check"
)

// index finds a plan's steps by what a text or an edit calls them.
type index struct {
	steps []Step
	keys  map[string]bool
	// stems holds each step's telling words, and owners how many steps have a word, or after a backtick a symbol.
	stems  [][]string
	owners map[string]int
	// files holds every file that the plan names, by its name in lower case without an extension.
	files    map[string][]string
	patterns []string
	commands []check.Step
}

func (t *Track) indexed() *index {
	if t.index != nil {
		return t.index
	}
	x := &index{steps: t.Plan().Steps, keys: map[string]bool{}, owners: map[string]int{}, files: map[string][]string{}}
	for i := range x.steps {
		s := &x.steps[i]
		x.keys[s.Key()] = true
		x.stems = append(x.stems, s.stems)
		for _, stem := range x.stems[i] {
			if s.Origin != Verification {
				x.owners[stem]++
			}
		}
		for _, symbol := range s.symbols {
			if s.Origin == Work {
				x.owners["`"+symbol]++
			}
		}
		for _, file := range slices.Concat(s.Files, s.Mentions) {
			if strings.ContainsAny(file, "*<{") {
				x.patterns = append(x.patterns, file)
			} else {
				x.files[stemOfFile(file)] = append(x.files[stemOfFile(file)], file)
			}
		}
	}
	t.index = x
	return x
}

// titleWords returns a title's words without the folders and extensions of its files, which many steps share.
func titleWords(title string) words {
	for _, n := range namings(title) {
		title = strings.Replace(title, n.file, stemOfFile(n.file), 1)
	}
	return wordsOf(title)
}

// stemOfFile returns a file's name in lower case, without its extension or the serial number of a migration.
func stemOfFile(file string) string {
	name := strings.ToLower(path.Base(file))
	if name == "agents.md" {
		return "claude" // One is often a link to the other.
	} else if rest := strings.TrimLeft(name, "0123456789_-"); name != "" && isDigit(name[0]) && len(rest) > len(path.Ext(name)) && !isDigit(name[len(name)-len(rest)-1]) {
		name = rest
	}
	if stem := strings.TrimSuffix(name, path.Ext(name)); stem != "" {
		return stem
	}
	return name
}

// names reports whether the plan names the file at a resolved path, or one like it.
func (t *Track) names(file string) bool {
	x := t.indexed()
	return len(x.files[stemOfFile(file)]) > 0 || among(stemOfFile(file), "index|__init__|mod") && len(x.files[stemOfFile(path.Dir(file))]) > 0 ||
		slices.ContainsFunc(x.patterns, func(pattern string) bool { return fitsPattern(pattern, file) })
}

// fitsPattern compares the fixed ends of a name such as "<timestamp>_users.sql" or "*.go".
func fitsPattern(pattern, file string) bool {
	pattern, file = path.Base(pattern), path.Base(file)
	first, last := strings.IndexAny(pattern, "*<{"), strings.LastIndexAny(pattern, "*>}")
	return strings.HasPrefix(file, pattern[:max(0, first)]) && strings.HasSuffix(file, pattern[last+1:])
}

// commonStems are in most replies, whatever was done.
const commonStems = "test|pass|done|comple|check|run|work|verif|chang|updat|implem|add"

// byWords returns the steps that a text names by a file or by words of their titles.
func (x *index) byWords(text string) (steps []int) {
	said, files := titleWords(text), namings(text)
	docs := said.has("docs|documentation|文 档") && x.owners[stemOf("docs")]+x.owners[stemOf("documentation")] == 0
	for i, stems := range x.stems {
		telling, common := 0, 0
		for _, stem := range stems {
			switch {
			case said.shares([]string{stem}) == 0:
			case among(stem, commonStems):
				common++
			case x.owners[stem] <= 1:
				telling += 2
			default:
				telling++
			}
		}
		if telling >= 2 || telling > 0 && common > 0 || len(stems) > 0 && telling+common >= len(stems) ||
			docs && slices.ContainsFunc(x.steps[i].Files, isMarkdown) ||
			slices.ContainsFunc(files, func(n naming) bool {
				return slices.ContainsFunc(x.steps[i].Files, func(file string) bool { return sameFile(file, n.file) })
			}) {
			steps = append(steps, i)
		}
	}
	return steps
}

// closest returns the step whose title a text repeats best, or nothing.
func (x *index) closest(text string) (step []int) {
	said, best := wordsOf(text), 0
	for _, i := range x.byWords(text) {
		if score := 1 + said.shares(x.stems[i]); score > best {
			step, best = []int{i}, score
		}
	}
	return step
}

// byNumber returns the steps that a text names by number: "step 3", "steps 2-4 and 7", "phase 2", "the last step", "3 remains".
func (x *index) byNumber(text string) (steps []int) {
	tokens := numberTokens(text)
	listing, unit := false, ""
	for i, token := range tokens {
		next := tokens[min(i+1, len(tokens)-1)]
		switch singular := strings.TrimSuffix(token, "s"); {
		case token == "#" || among(singular, "step|phase|task|part|stage|item|milestone|étape|骤"):
			listing, unit = true, singular
		case listing && among(token, "and|or|,|&|-|to|through|和"):
		case listing && (isDigit(token[0]) || len(token) > 1 && isDigit(token[1]) || len(token) == 1 && unit == "phase" || x.lettered(token)):
			steps = append(steps, x.numbered(token, unit)...)
			if among(next, "-|to|through") && i+2 < len(tokens) {
				steps = append(steps, x.between(token, tokens[i+2], unit)...)
			}
		case isDigit(token[0]) && (i == 0 && among(next, "is|isn't|remains") || i == 1 && len(tokens) == 2 && among(tokens[0], "skip|drop")):
			steps = append(steps, x.numbered(token, "")...)
		default:
			if listing = false; among(next, "step|phase|task|item") {
				steps = append(steps, x.ordinal(token, next)...)
			}
		}
	}
	return steps
}

// lettered reports whether a word is the letter or the Roman numeral of a step.
func (x *index) lettered(word string) bool {
	return slices.ContainsFunc(x.steps, func(s Step) bool { return strings.EqualFold(s.Group, word) })
}

// numberTokens splits a text into words, numbers such as "2.1", and the marks that join numbers.
func numberTokens(text string) []string {
	text = replaced(strings.ToLower(text), "–", " - ", "-", " - ", ",", " , ", "、", " , ", "#", " # ", "&", " & ", "/", " , ", "步骤", " 骤 ", "和", " 和 ", "第", " step ")
	var tokens []string
	spelled := strings.Fields("one two three four five six seven eight nine ten")
	for token := range strings.FieldsSeq(text) {
		if number, _ := cutNumber(token); number != "" {
			token = number
		} else if number, rest := cutChineseNumber(token); number > 0 && (strings.HasPrefix(rest, "步") || len(tokens) > 0 && tokens[len(tokens)-1] == "骤") {
			token = strconv.Itoa(number)
		}
		if token = strings.Trim(token, "*_`.:;()[]!?\""); token == "" {
			continue
		}
		if n := slices.Index(spelled, token); n >= 0 && len(tokens) > 0 && among(tokens[len(tokens)-1], "step|steps|phase|phases|and") {
			token = strconv.Itoa(n + 1)
		}
		tokens = append(tokens, token)
	}
	return tokens
}

// numbered returns the step of a number, or the steps that it groups.
func (x *index) numbered(number, unit string) (steps []int) {
	grouped := among(unit, "phase|stage|milestone|part")
	for i := range x.steps {
		s := &x.steps[i]
		if strings.EqualFold(s.Group, number) && grouped || !grouped && (strings.EqualFold(s.Number, number) || strings.HasPrefix(s.Number, number+".")) {
			steps = append(steps, i)
		}
	}
	return steps
}

func (x *index) between(first, last, unit string) (steps []int) {
	from, _ := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	for n := from + 1; n < min(to, MaxSteps); n++ {
		steps = append(steps, x.numbered(strconv.Itoa(n), unit)...)
	}
	return steps
}

func (x *index) ordinal(word, unit string) []int {
	if among(word, "last|final") {
		for _, s := range slices.Backward(x.steps) {
			if s.Origin == Work {
				return x.numbered(s.Group, "phase")
			}
		}
	}
	position := slices.Index(strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth"), word)
	if position < 0 {
		return nil
	}
	return x.numbered(strconv.Itoa(position+1), unit)
}

// named returns the steps that a text names, by number if it gives any.
func (x *index) named(text string) []int {
	if steps := x.byNumber(text); steps != nil {
		return steps
	}
	return x.byWords(text)
}

// checks returns the commands that the steps ask for without calling them proofs.
func (x *index) checks() []check.Step {
	if x.commands == nil {
		x.commands = []check.Step{}
		for i := range x.steps {
			for _, command := range x.steps[i].Checks {
				if kinds := checkInWords(command); kinds != 0 {
					x.commands = append(x.commands, check.Step{Text: command, Tool: command, Kinds: kinds})
					continue
				}
				for _, step := range check.Read(command, "", check.Options{}) {
					step.Text = command
					x.commands = append(x.commands, step)
				}
			}
		}
	}
	return x.commands
}
