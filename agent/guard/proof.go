package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"stopgate/agent/plan"
	"stopgate/agent/shell"
)

// ProofFaults lists the proofs of a plan that could not show whether their step is done.
func (s Sealed) ProofFaults() (faults []string) {
	for _, proof := range s.Proofs {
		var fault string
		switch {
		case s.prose(proof):
		case proof.Flaw == plan.NoCommand:
			fault = namesNoCommand
		case proof.Flaw == plan.CutShort:
			fault = "is cut short by a backtick. Use $(…) inside it, or put it between double backticks"
		default:
			fault = commandFault(proof.Command)
		}
		if shown := proof.Command; fault != "" {
			if proof.Flaw != plan.Sound {
				shown = proof.Written
			}
			faults = append(faults, fmt.Sprintf("Line %d: the proof %s %s.", proof.Line, quote(shown), fault))
		}
	}
	return faults
}

// prose reports whether "proof:" only ends a phrase, as in "Add social proof: two quotes".
func (s Sealed) prose(proof plan.Proof) bool {
	if proof.Flaw != plan.NoCommand || strings.HasPrefix(proof.Written, "`") || proof.Line > len(s.lines) {
		return false
	}
	before, _, found := strings.Cut(strings.ToLower(s.lines[proof.Line-1]), " proof")
	last, _ := utf8.DecodeLastRuneInString(before)
	return found && unicode.IsLetter(last)
}

const namesNoCommand = "names no command. Write one in backticks, or drop \"Proof:\" from a step that only a person can check"

func commandFault(line string) string {
	if word := placeholderIn(line); word != "" {
		return "holds the placeholder " + quote(word) + ". Put the real value in"
	}
	commands, err := shell.Parse(line, "")
	if err != nil {
		return "cannot be run: " + strings.TrimPrefix(err.Error(), "parse command line: ")
	}
	first := slices.IndexFunc(commands, func(c shell.Command) bool { return c.Name() != "" })
	if first < 0 || !isProgram(commands[first].Words) {
		return namesNoCommand
	}
	var reported shell.Set
	for i := range commands {
		if commands[i].Decides && !cannotFail(&commands[i]) {
			reported = reported.Union(commands[i].Reports)
		}
	}
	decided := false
	for i := range commands {
		c := &commands[i]
		switch {
		case cannotFail(c), c.Name() == "false" && !c.Decides, c.MoreArgs && strings.HasSuffix(c.Text, "+"):
		case c.Decides || reported.Has(i):
			decided = true
		case shell.Follow(commands, i).To == shell.Captured:
		case c.Negated && !c.Condition && strings.HasPrefix(strings.TrimLeft(line, " ({"), "!"):
			return `starts with "!", which also passes when the command itself breaks. Say what must hold, as in: test -z "$(grep x file)"`
		case c.Condition:
			decided = decided || strings.Contains(line, "exit ") || slices.ContainsFunc(commands, func(c shell.Command) bool { return c.Name() == "false" })
		case c.Negated && i == len(commands)-1:
			decided = true
		case c.Background && !strings.HasSuffix(strings.TrimSpace(line), "&") && slices.ContainsFunc(commands[i:], func(c shell.Command) bool { return c.Decides && !cannotFail(&c) }):
			// a server for the check that follows
		default:
			return "hides the exit status of " + quote(c.Text) + " " + hiddenBy(commands, i)
		}
	}
	if !decided {
		return "cannot fail. Use a command that exits non-zero while the step is not done"
	}
	return ""
}

func hiddenBy(commands []shell.Command, i int) string {
	switch c := &commands[i]; {
	case c.Background:
		return `behind "&". Run it in the foreground`
	case c.Stdout.To == shell.Piped:
		return `behind a pipe. Drop the pipe, or start with "set -o pipefail;"`
	case slices.ContainsFunc(commands[i:], func(later shell.Command) bool { return later.Unless.Has(i) }):
		return `behind "||". Drop what follows it`
	}
	return `behind what follows it. Join the commands with "&&", or drop the rest`
}

// cannotFail reports whether a command succeeds whatever the state of the work.
func cannotFail(c *shell.Command) bool {
	args := c.Args()
	switch name := c.Name(); name {
	case "ls", "cat", "head", "tail", "wc", "tee", "sort":
		return name == "tee" || len(shell.Operands(args, "-n -c")) == 0 && c.InputFile == "" && !slices.Contains(args, "-c") || c.Fed && name != "sort"
	case "find":
		return (slices.Contains(args, "-name") || slices.Contains(args, ".")) && !strings.Contains(c.Text, " -exec") && c.Pipe == 0
	case "git":
		return len(args) > 0 && shell.OneOf(args[0], "status log diff branch") && c.Pipe == 0 &&
			!slices.ContainsFunc(args, func(arg string) bool { return shell.OneOf(arg, "--exit-code --quiet --check") })
	case "test", "[":
		// Without a file or an expansion, it only compares what the line itself says.
		return !strings.ContainsAny(c.Text, "$`") && !slices.ContainsFunc(strings.Fields(c.Text), func(word string) bool {
			return len(word) > 1 && word[0] == '-' && !shell.OneOf(word, "-n -z -eq -ne -lt -le -gt -ge -a -o")
		})
	default:
		return name == "" || shell.OneOf(name, "true : echo printf pwd date sleep whoami cd pushd popd yes kill trap") && (name != "kill" || !c.Decides) ||
			slices.Contains(args, "--exit-zero")
	}
}

// isProgram tells a command's first word from prose, a file's name or a test's.
func isProgram(words []string) bool {
	first := words[0]
	const prose = "manual manually verify check see ensure confirm run none n/a na tbd todo visual visually inspect review the a an all it its " +
		"tests works same should look click user no not covered fixme"
	switch ext := path.Ext(first); {
	case shell.OneOf(strings.ToLower(strings.TrimSuffix(first, ":")), prose), first == "-":
		return false
	case len(words) > 1 && shell.OneOf(words[len(words)-1], "passes succeeds works compiles exists"):
		return len(words) > 2
	case strings.HasPrefix(first, "./") || strings.HasPrefix(first, "/") || shell.OneOf(ext, ".sh .bash .py .rb .ps1 .js .mjs .php") && strings.Contains(first, "/"):
		return true
	case ext != "" && shell.OneOf(ext[1:], fileTypes):
		return false
	}
	return len(words) > 1 || !strings.HasPrefix(first, "Test") && !strings.HasPrefix(first, "test_") || strings.Contains(first, "-")
}

// placeholderIn returns a part of a line that its author left to be filled in. What stands in quotes may be a pattern to search for.
func placeholderIn(line string) string {
	var quote rune
	searches := strings.Contains(line, "grep")
	for i, r := range line {
		rest := line[i:min(len(line), i+maxQuoteRunes)]
		starts := i == 0 || line[i-1] == ' '
		word, _, _ := strings.Cut(rest, " ")
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case r == '<':
			name, _, closed := strings.Cut(rest[1:], ">")
			if lower := strings.ToLower(name); closed && isLabel(name) && (quote == 0 || strings.HasPrefix(lower, "your") || strings.HasPrefix(lower, "insert")) {
				return "<" + name + ">"
			}
		case strings.HasPrefix(rest, "YOUR_") && (starts || !isWordByte(line[i-1]) && line[i-1] != '_') && !searches:
			return word
		case quote != 0:
		case strings.HasPrefix(rest, "path/to/"), r == '…', starts && shell.OneOf(word, "... ??? TBD") && !searches:
			return word
		case starts && len(word) > 2 && shell.OneOf(word[:1]+word[len(word)-1:], "{} []") && isLabel(strings.Trim(word, "{}[]")) && !strings.Contains(word, "."):
			return word
		}
	}
	return ""
}

// isLabel tells the name in "<your url>" from what stands between two redirects.
func isLabel(name string) bool {
	return name != "" && unicode.IsLetter(rune(name[0])) && !strings.HasSuffix(name, " ") && !strings.HasSuffix(name, " 2") &&
		!strings.ContainsFunc(name, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" -_./", r)
		})
}
