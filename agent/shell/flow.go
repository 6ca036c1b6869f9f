package shell

import "strings"

// A Flow says what becomes of a command's standard output on its way through
// the pipeline.
type Flow struct {
	// To is where it ends up; never Piped.
	To Sink
	// Path is a file that receives it, by a redirect or through tee.
	Path string
	// Keep holds the patterns of the searches that it must match to get through.
	Keep []string
	// Head and Tail say that only its start or its end gets through.
	Head, Tail bool
	// Counted says that only a number of lines gets through.
	Counted bool
	// Altered says that some other program drops or rewrites lines.
	Altered bool
}

// Whole reports whether the line shows all of the output.
func (f *Flow) Whole() bool {
	return f.To == Shown && len(f.Keep) == 0 && !f.Head && !f.Tail && !f.Counted && !f.Altered
}

// Follow traces the standard output of commands[i] to the end of its pipeline.
func Follow(commands []Command, i int) Flow {
	var flow Flow
	c := &commands[i]
	for c.Stdout.To == Piped && c.Pipe != 0 {
		c = &commands[c.Pipe]
		flow.Through(c)
	}
	switch flow.To = c.Stdout.To; {
	case flow.To == Piped:
		flow.To = Discarded
	case flow.To == File:
		flow.Path = c.Stdout.Path
	case flow.To == Shown && c.Fed && IsSearch(c.Name()) && Flag(c.Args(), 'q', "--quiet"):
		flow.To = Discarded
	}
	return flow
}

// Through adds the effect of one filter to the flow.
func (f *Flow) Through(filter *Command) {
	args := filter.Args()
	switch name := filter.Name(); {
	case name == "head":
		f.Head = true
	case name == "tail":
		f.Tail = true
	case name == "wc":
		f.Counted = true
	case name == "tee":
		if files := Operands(args, ""); len(files) > 0 {
			f.Path = Resolve(filter.Dir, files[0])
		}
	case IsSearch(name):
		f.Counted = f.Counted || Flag(args, 'c', "--count")
		if Flag(args, 'v', "--invert-match") {
			f.Altered = true
		} else {
			patterns, _ := SearchOperands(args)
			f.Keep = append(f.Keep, patterns...)
		}
	case !OneOf(name, "cat less more tr col ts"):
		f.Altered = true
	}
}

// IsSearch reports whether a program takes grep's arguments.
func IsSearch(name string) bool { return OneOf(name, "grep egrep fgrep ggrep ugrep rg ag ack findstr") }

// SearchOperands splits the arguments of grep and its like into the patterns and
// the files to search.
func SearchOperands(args []string) (patterns, files []string) {
	for i := 1; i < len(args); i++ {
		if OneOf(args[i-1], "-e --regexp") {
			patterns = append(patterns, args[i])
		}
	}
	files = Operands(args, "-e --regexp -f -A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir --max-count --context")
	if patterns == nil && len(files) > 0 {
		return files[:1], files[1:]
	}
	return patterns, files
}

// Operands returns the arguments that are neither flags nor the values of the
// flags listed in valued.
func Operands(args []string, valued string) []string {
	var operands []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return append(operands, args[i+1:]...)
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
		case OneOf(arg, valued):
			i++
		}
	}
	return operands
}

// Flag reports whether args hold a one-letter flag, alone or in a cluster, or
// its long form.
func Flag(args []string, letter byte, long string) bool {
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); name == long && long != "" {
			return true
		}
		if len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.IndexByte(arg, letter) > 0 {
			return true
		}
	}
	return false
}
