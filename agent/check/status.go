package check

import (
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// A trial works out how the commands of one line ended. It cuts the output at
// the texts that the line's own echoes print, gives each signal to the command
// that fits it, and then reasons along the line's "&&" and "||".
type trial struct {
	result   Result
	commands []shell.Command
	lines    []string // the output; a line that an echo printed is emptied
	runs     []run    // one for each command

	succeeded shell.Set   // known to have exited with 0, if they ran
	suspects  []shell.Set // of each, at least one command failed
	banners   int
	// troubledBefore counts the lines before each that speak of failure. It is
	// filled on first use.
	troubledBefore []int
}

// A run is what is known of one command.
type run struct {
	step      *Step
	flow      shell.Flow
	from, to  int  // its output lies within these lines
	calm      int  // an error before this line did not stop it
	marked    bool // it is an echo whose text was found
	blamed    bool // it exited with an error
	skipped   bool // a command that it needed failed
	ended     bool // its closing summary was seen
	crowded   bool // a command that prints files shares its lines
	announced Kind // the kinds of the tools that a task said it would run
	doubted   bool // it is one of several, of which one failed
	exit      int  // its status, if blamed and known
	seen      sightings
}

// findEchoes locates what the line's echoes printed. Those lines are no tool's
// word, they bound the output of the commands between them, and they tell which
// branches were taken.
func (t *trial) findEchoes() {
	from, open := 0, 0
	for i := range t.commands {
		c, r := &t.commands[i], &t.runs[i]
		r.from, r.to = from, len(t.lines)
		text := strings.TrimSpace(printed(c))
		if text == "" || r.flow.To != shell.Shown {
			continue
		}
		at, status := t.findText(text, from, c.Conditional || c.Needs != shell.Set{})
		if at < 0 {
			t.missEcho(i, text)
			continue
		}
		for ; open < i; open++ {
			t.runs[open].to = at
		}
		from, r.marked = at+1, true
		t.succeeded = t.succeeded.Union(c.Needs)
		if c.Unless != (shell.Set{}) {
			t.suspects = append(t.suspects, c.Unless)
		}
		if status == "0" || status == "True" {
			t.succeeded = t.succeeded.Union(c.Reports)
		} else if status != "" {
			t.suspects = append(t.suspects, c.Reports)
		}
	}
}

// findText finds and empties the lines of an echo's text. It returns where they
// start, or -1, and what stood in place of an exit status. An echo that depends
// on a check comes after the check's own "OK" or "FAIL", so late takes the last
// of several lines that are alike.
func (t *trial) findText(text string, from int, late bool) (at int, status string) {
	first, more, _ := strings.Cut(text, "\n")
	first = strings.TrimSpace(first)
	prefix, unknown, open := first, "", false
	if cut := strings.IndexAny(first, "$%`"); cut >= 0 {
		prefix, unknown, open = first[:cut], first[cut:], true
	}
	reports := strings.HasPrefix(unknown, shell.StatusWord)
	if open && !reports && len(strings.TrimSpace(prefix)) < 3 {
		return -1, ""
	}
	at = -1
	for i := from; i < len(t.lines); i++ {
		rest, ok := strings.CutPrefix(t.lines[i], prefix)
		switch {
		case !ok && t.lines[i] != strings.TrimSpace(prefix), t.lines[i] == "", !open && rest != "":
			continue
		case reports:
			value := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
			if shell.OneOf(rest, "True False") {
				value = rest
			}
			if prefix == "" && (value == "" || len(unknown) == len(shell.StatusWord) && value != rest) {
				continue
			}
			status = value
		}
		if at = i; !late || !shell.OneOf(first, "OK PASS FAIL") {
			break
		}
	}
	if at < 0 {
		return at, ""
	}
	t.lines[at] = ""
	next := at + 1
	for line := range strings.Lines(more) {
		if line = strings.TrimSpace(line); next < len(t.lines) && line == t.lines[next] {
			t.lines[next] = ""
			next++
		}
	}
	return at, status
}

// maxUncut is the size up to which no client shortens an output, so that what
// is not in it was not printed.
const maxUncut = 4000

// missEcho draws the conclusion from an echo that did not print.
func (t *trial) missEcho(i int, text string) {
	c := &t.commands[i]
	if len(t.result.Output) > maxUncut || t.result.Background || !t.runs[i].flow.Whole() || strings.ContainsAny(text, "$%`\\") || strings.Contains(t.result.Output, text) {
		return
	}
	switch none := (shell.Set{}); {
	case c.Unless != none && c.Needs == none && !t.result.Failed:
		t.succeeded = t.succeeded.Union(c.Unless)
	case c.Needs != none && !c.Conditional:
		t.suspects = append(t.suspects, c.Needs)
	}
}

// reason settles which commands succeeded, which failed and which never ran.
func (t *trial) reason() {
	var deciders shell.Set
	for i := range t.commands {
		c := &t.commands[i]
		if c.Decides {
			deciders = deciders.With(i)
		}
		if t.runs[i].seen.spoke {
			t.succeeded = t.succeeded.Union(c.Needs)
		}
	}
	switch {
	case t.result.Failed:
		t.blame(deciders, t.result.Exit)
	case !t.result.Background:
		t.succeeded = t.succeeded.Union(deciders)
	}
	for _, suspects := range t.suspects {
		t.blame(suspects, 0)
	}
	for i := range t.commands {
		r := &t.runs[i]
		for need := range t.commands[i].Needs.All() {
			if before := &t.runs[need]; !r.seen.spoke && !r.marked && (before.skipped || before.blamed || !t.succeeded.Has(need) && before.seen.failure.sense == fails) {
				r.skipped = true
			}
		}
	}
}

// blame picks the command that failed, where the output or elimination tells.
func (t *trial) blame(suspects shell.Set, exit int) {
	var left []int
	searched := t.first(slices.Collect(suspects.All()), func(i int) bool { return t.runs[i].step.Role == Lookup }) >= 0
	for i := range suspects.All() {
		if t.runs[i].blamed {
			return
		}
		if searched && t.wouldHaveSpoken(i) {
			t.succeeded = t.succeeded.With(i)
		}
		if !t.succeeded.Has(i) && (t.canFail(i) || t.complains(i)) {
			left = append(left, i)
		}
	}
	culprit := t.first(left, func(i int) bool { s := &t.runs[i].seen; return s.failed() || s.missing != "" || t.complains(i) })
	if culprit < 0 {
		// A check that reported success is at fault only if nothing else can be.
		var silent []int
		for _, i := range left {
			if t.runs[i].seen.success == "" {
				silent = append(silent, i)
			}
		}
		if len(silent) > 0 {
			left = silent
		}
		if len(left) == 1 || t.first(left, func(i int) bool { return t.runs[i].step.Role != Check }) < 0 {
			culprit = t.first(left, func(i int) bool { return t.runs[i].seen.failure.sense != nothing })
			if culprit < 0 && len(left) > 0 {
				culprit = left[len(left)-1]
				if len(left) > 1 {
					// One of several checks failed, and none may count as passed.
					t.runs[culprit].blamed, t.runs[culprit].exit = true, exit
					t.doubt(left)
					return
				}
			}
		}
	}
	if culprit < 0 {
		t.doubt(left)
		return
	}
	t.runs[culprit].blamed, t.runs[culprit].exit = true, exit
	t.succeeded = t.succeeded.Union(t.commands[culprit].Needs)
}

// wouldHaveSpoken reports whether a command is a compiler or linter that printed nothing. Unlike a search, those do not fail in silence.
func (t *trial) wouldHaveSpoken(i int) bool {
	r := &t.runs[i]
	return r.step.Role == Check && r.diagnoses() && r.flow.Whole() && !t.hasOutput(r) && t.commands[i].Stderr.To == shell.Shown
}

func (t *trial) doubt(commands []int) {
	for _, i := range commands {
		t.runs[i].doubted = true
	}
}

func (t *trial) first(commands []int, test func(int) bool) int {
	for _, i := range commands {
		if test(i) {
			return i
		}
	}
	return -1
}

// canFail reports whether a command may fail without saying so.
func (t *trial) canFail(i int) bool {
	return !shell.OneOf(t.commands[i].Name(), "cd pushd popd echo printf true : tail head cat tee sort uniq wc cut tr sed sleep mkdir rm cp mv ls pwd date chmod touch source .")
}

// complains reports whether the output holds an error in the command's own name,
// such as "cd: no such directory".
func (t *trial) complains(i int) bool {
	r, name := &t.runs[i], t.commands[i].Name()
	if r.step.Role == Check || name == "" {
		return false
	}
	for _, line := range t.lines[max(r.from, r.to-complaintLines):r.to] {
		if at := strings.Index(line, name+":"); at == 0 || at > 0 && name == "cd" && (line[at-1] == ' ' || line[at-1] == ':') {
			return true
		}
		if name == "git" && (strings.HasPrefix(line, "fatal: ") || strings.HasPrefix(line, "error: pathspec") || strings.HasPrefix(line, "CONFLICT")) {
			return true
		}
	}
	return false
}

// complaintLines is how near the end of its output a failing command's last words are.
const complaintLines = 8
