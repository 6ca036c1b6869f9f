// Package shell reads a command line into the simple commands that it would
// run. It runs nothing and touches no file.
package shell

import (
	"errors"
	"iter"
	"math/bits"
	"path"
	"slices"
	"strings"
)

const (
	// MaxSize is the longest command line that is read, in bytes. A heredoc
	// that holds a whole source file stays far below it.
	MaxSize = 512 << 10
	// MaxCommands is the most simple commands that a line may hold.
	MaxCommands = 512
	// MaxDepth is the deepest nesting of groups, substitutions, function calls
	// and inner shells.
	MaxDepth = 32
)

// ErrTooLarge reports a line beyond MaxSize, MaxCommands or MaxDepth.
var ErrTooLarge = errors.New("command line is too long or too deeply nested")

// StatusWord stands in a word where the line expands an exit status.
const StatusWord = "$?"

// A Command is one simple command. Commands refer to each other by their
// position in the slice that Parse returned.
type Command struct {
	// Words are the program and its arguments, unquoted, without the launchers
	// (env, sudo, timeout, npx, docker exec…) in front. An expansion whose value
	// the line does not show stays as written. A bare redirect has no words.
	Words []string
	// Text is the command as written, launchers included, without redirects.
	Text string
	// Dir is the working directory, as Resolve gives it.
	Dir string
	// Input is the body of a heredoc or here-string, and InputFile the file
	// named after "<".
	Input, InputFile string
	// Stdout and Stderr say where the two streams go first. Follow traces
	// them further.
	Stdout, Stderr Stream
	// Pipe is the command that reads a Piped stream, or 0 if there is none.
	Pipe int

	// Needs holds commands that succeeded if this one ran, and Unless commands
	// of which one failed if it ran. Reports holds those whose joint status
	// StatusWord stands for.
	Needs, Unless, Reports Set
	// Decides says that the line fails if this command does. A pipe, ";", "||",
	// "!" and "&" take that away; pipefail, set -e and "|| exit" give it back.
	Decides bool
	// Conditional says that the command sits in a branch or a loop that may be
	// passed over although the line succeeds.
	Conditional bool
	// Background says that the line does not wait for the command.
	Background bool
	// Fed says that standard input is a pipe.
	Fed bool
	// MoreArgs says that xargs or find adds arguments which the line does not show.
	MoreArgs bool
	// Remote says that the command runs in a container or on another host, so
	// its paths are not this machine's.
	Remote bool
	// Negated says that a "!" turns its status round, and Condition that an "if" or a loop tests it.
	Negated, Condition bool

	env *binding
}

// A binding is a variable that the line set, and those that it set before.
type binding struct {
	name, value string
	earlier     *binding
}

// Getenv returns the value that the line gives a variable, in front of the command or earlier on.
func (c *Command) Getenv(name string) (value string, set bool) {
	for b := c.env; b != nil; b = b.earlier {
		if b.name == name {
			return b.value, true
		}
	}
	return "", false
}

// Name returns the program's name without its directory or a Windows suffix.
func (c *Command) Name() string {
	if len(c.Words) == 0 {
		return ""
	}
	return Base(c.Words[0])
}

// Args returns the words after the program.
func (c *Command) Args() []string {
	if len(c.Words) == 0 {
		return nil
	}
	return c.Words[1:]
}

// Same reports whether two commands run one program with the same arguments,
// however they are quoted, launched or redirected.
func (c *Command) Same(other *Command) bool {
	return c.Name() == other.Name() && slices.Equal(c.Args(), other.Args())
}

// A Sink is a place where output goes.
type Sink uint8

// The sinks.
const (
	Shown     Sink = iota // the line's own output
	Piped                 // another command
	File                  // Stream.Path
	Discarded             // /dev/null and its like
	Captured              // a command substitution
)

// A Stream is the destination of standard output or standard error.
type Stream struct {
	To     Sink
	Append bool
	Path   string
}

// A Set holds positions of commands. The zero value is empty.
type Set [MaxCommands / 64]uint64

// With returns s with position i added.
func (s Set) With(i int) Set {
	s[i/64] |= 1 << (i % 64)
	return s
}

// Has reports whether s holds position i.
func (s Set) Has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }

// Union returns the positions in either set.
func (s Set) Union(t Set) Set {
	for i := range s {
		s[i] |= t[i]
	}
	return s
}

// All yields the positions in rising order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Base returns a program's name without its directory, a package version
// ("tsc@5") or a Windows suffix.
func Base(program string) string {
	name := program[strings.LastIndexAny(program, `/\`)+1:]
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	if dot := len(name) - 4; dot > 0 && name[dot] == '.' && OneOf(strings.ToLower(name[dot:]), ".exe .cmd .bat") {
		return strings.ToLower(name[:dot])
	}
	return name
}

// Resolve returns name as a clean slash path, joined to dir unless it is
// absolute or starts with "~" or an unknown variable.
func Resolve(dir, name string) string {
	if HasDrive(dir) || HasDrive(name) || strings.HasPrefix(name, `.\`) {
		dir, name = strings.ReplaceAll(dir, `\`, "/"), strings.ReplaceAll(name, `\`, "/")
	}
	if name != "" && (name[0] == '/' || name[0] == '~' || name[0] == '$' || HasDrive(name)) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// HasDrive reports whether a path starts with a Windows drive.
func HasDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

// OneOf reports whether word is among the space-separated words of list. Tables
// keep their word lists in such constants, which cost nothing at start.
func OneOf(word, list string) bool {
	if word == "" {
		return false
	}
	for from := 0; ; {
		at := strings.Index(list[from:], word)
		if at < 0 {
			return false
		}
		at += from
		end := at + len(word)
		if (at == 0 || list[at-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
		from = at + 1
	}
}
