package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxStatements bounds the walk, which loops and functions could
	// otherwise make exponential without producing a command.
	maxStatements = 16 * MaxCommands
	// maxUnrolled is the longest "for" list whose body is read once per item.
	maxUnrolled = 24
)

// Parse returns the simple commands of a Bash or Zsh line that starts in dir,
// in the order in which they start. It fails on bad syntax and with ErrTooLarge.
func Parse(line, dir string) ([]Command, error) {
	r := reader{state: state{dir: Resolve(dir, "")}}
	return r.finish(r.posix(line, scope{}))
}

// A reader collects commands while it walks a line.
type reader struct {
	state
	commands    []Command
	source      string
	functions   []function
	last        Set // what $? stands for
	firstStage  Set // what ${PIPESTATUS[0]} stands for
	substituted Set // the status of the latest command substitution
	negated     Set // the status that the latest "!" turned round
	reported    Set // the statuses that the current command's words expand
	fatal       Set // commands whose failure ends the line with an error
	statements  int
	expanded    int // bytes that variables have put into words
	err         error
}

// A state is what a subshell cannot change for its parent.
type state struct {
	dir, previousDir  string
	variables         []variable // the latest entry for a name wins
	env               *binding
	arguments         []string
	errexit, pipefail bool
}

type function struct {
	name, source string
	body         *syntax.Stmt
}

// A scope is what the commands of a statement inherit from around it.
type scope struct {
	stdout, stderr   Stream
	input, inputFile string
	outerText        string // stands for the text of commands that run elsewhere
	needs, unless    Set
	depth            int

	conditional, background, fed, moreArgs, remote bool
	negated, condition                             bool
	tested                                         bool // set -e does not apply
}

func (r *reader) finish(status Set) ([]Command, error) {
	if r.err != nil {
		return nil, r.err
	}
	for i := range status.Union(r.fatal).All() {
		r.commands[i].Decides = true
	}
	return r.commands, nil
}

// posix reads a whole script. Like every method that walks, it returns the
// commands whose failure would make the walked part fail.
func (r *reader) posix(script string, in scope) Set {
	if tooLarge(script) {
		r.err = ErrTooLarge
		return Set{}
	}
	if words := plainWords(script); words != nil && r.functions == nil {
		return r.run(words, strings.Trim(script, " "), in)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		var zshErr error
		if file, zshErr = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(script), ""); zshErr != nil {
			r.err = fmt.Errorf("parse command line: %w", err)
			return Set{}
		}
	}
	outer := r.source
	r.source = script
	status := r.list(file.Stmts, in)
	r.source = outer
	return status
}

// plainWords splits a script that is one command with no syntax in it, and
// returns nil for any other. Starting the parser is most of the cost of such a
// line in a new process.
func plainWords(script string) []string {
	for i := range len(script) {
		if !isWordByte(script[i]) && strings.IndexByte(" -./:=@,+", script[i]) < 0 {
			return nil
		}
	}
	const reserved = "if then elif else fi for select while until do done case esac function time coproc let export local declare readonly typeset nameref"
	words := strings.Fields(script)
	if len(words) == 0 || strings.Contains(words[0], "=") || OneOf(words[0], reserved) {
		return nil
	}
	return words
}

// tooLarge also refuses runs of open brackets, on which the parser would
// recurse before the walk could count the depth. Quoted text may be unbalanced,
// so the bound is loose.
func tooLarge(script string) bool {
	const maxOpen = 64 * MaxDepth
	if len(script) > MaxSize {
		return true
	}
	open := 0
	for i := 0; i < len(script) && open <= maxOpen; i++ {
		switch script[i] {
		case '(', '{':
			open++
		case ')', '}':
			open = max(open-1, 0)
		}
	}
	return open > maxOpen
}

// enter counts one more level of nesting, and reports whether to go on.
func (r *reader) enter(in *scope) bool {
	if in.depth++; in.depth > MaxDepth {
		r.err = ErrTooLarge
	}
	return r.err == nil
}

func (r *reader) list(stmts []*syntax.Stmt, in scope) Set {
	var status Set
	if !r.enter(&in) {
		return status
	}
	for _, stmt := range stmts {
		status = r.statement(stmt, in)
		if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); r.errexit && !in.tested && (!ok || chain.Op != syntax.AndStmt) {
			r.fatal = r.fatal.Union(status)
		}
	}
	return status
}

func (r *reader) statement(stmt *syntax.Stmt, in scope) Set {
	if r.statements++; r.statements > maxStatements {
		r.err = ErrTooLarge
	}
	if r.err != nil {
		return Set{}
	}
	in.background = in.background || stmt.Background || stmt.Disown
	in.negated = in.negated || stmt.Negated
	in.tested = in.tested || stmt.Negated || stmt.Background
	for _, redirect := range stmt.Redirs {
		r.redirect(redirect, &in)
	}
	status := r.command(stmt.Cmd, in)
	if stmt.Negated || stmt.Background || stmt.Disown {
		r.negated, status = status, Set{}
	}
	r.last = status
	return status
}

func (r *reader) command(cmd syntax.Command, in scope) Set {
	switch cmd := cmd.(type) {
	case nil:
		return r.add(nil, "", in)
	case *syntax.CallExpr:
		return r.call(cmd, in)
	case *syntax.BinaryCmd:
		return r.binary(cmd, in)
	case *syntax.Block:
		return r.list(cmd.Stmts, in)
	case *syntax.Subshell:
		return r.subshell(func() Set { return r.list(cmd.Stmts, in) })
	case *syntax.IfClause:
		return r.branch(cmd, in)
	case *syntax.ForClause:
		return r.loop(cmd, in)
	case *syntax.WhileClause:
		r.condition(cmd.Cond, in)
		in.conditional = true
		r.list(cmd.Do, in)
	case *syntax.CaseClause:
		in.conditional = true
		for _, item := range cmd.Items {
			r.list(item.Stmts, in)
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return r.statement(cmd.Stmt, in)
		}
	case *syntax.DeclClause:
		r.assign(cmd.Args, in)
	case *syntax.TestClause:
		syntax.Walk(cmd, func(node syntax.Node) bool {
			word, ok := node.(*syntax.Word)
			if ok {
				r.word(word, in)
			}
			return !ok
		})
		return r.add([]string{"test"}, r.text(cmd), in)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			r.functions = append(r.functions, function{cmd.Name.Value, r.source, cmd.Body})
		}
	}
	return Set{}
}

// subshell walks with a state of its own, in which an exit ends only that walk.
func (r *reader) subshell(walk func() Set) Set {
	outer, fatal := r.state, r.fatal
	status := walk()
	for i := range r.fatal.All() {
		if !fatal.Has(i) {
			status = status.With(i)
		}
	}
	r.state, r.fatal = outer, fatal
	return status
}

func (r *reader) text(node syntax.Node) string {
	from, to := node.Pos().Offset(), node.End().Offset()
	if from > to || to > uint(len(r.source)) {
		return ""
	}
	return r.source[from:to]
}
