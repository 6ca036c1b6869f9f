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

func (r *reader) binary(cmd *syntax.BinaryCmd, in scope) Set {
	left := in
	left.tested = true
	switch cmd.Op {
	case syntax.AndStmt:
		status := r.statement(cmd.X, left)
		in.needs = in.needs.Union(status)
		return status.Union(r.statement(cmd.Y, in))
	case syntax.OrStmt:
		in.unless, in.conditional = r.statement(cmd.X, left), true
		return r.fallback(in.unless, r.statement(cmd.Y, in))
	}
	left.stdout = Stream{To: Piped}
	if cmd.Op == syntax.PipeAll {
		left.stderr = left.stdout
	}
	start := len(r.commands)
	first := r.subshell(func() Set { return r.statement(cmd.X, left) })
	if inner, ok := cmd.X.Cmd.(*syntax.BinaryCmd); !ok || inner.Op != syntax.Pipe && inner.Op != syntax.PipeAll {
		r.firstStage = first
	}
	middle := len(r.commands)
	in.fed, in.input, in.inputFile = true, "", ""
	status := r.subshell(func() Set { return r.statement(cmd.Y, in) })
	r.connect(start, middle)
	if r.pipefail {
		return status.Union(first)
	}
	return status
}

// fallback returns the status of "left || right", which keeps the left side's
// failure only if the right side ends in "false".
func (r *reader) fallback(left, right Set) Set {
	for i := range right.All() {
		if r.commands[i].Name() == "false" {
			return left
		}
	}
	return right
}

// connect pipes the commands from start into the stage that begins at middle.
func (r *reader) connect(start, middle int) {
	reader := middle
	for reader < len(r.commands) && !r.commands[reader].Fed {
		reader++
	}
	for i := start; i < middle && reader < len(r.commands); i++ {
		if c := &r.commands[i]; c.Pipe == 0 && (c.Stdout.To == Piped || c.Stderr.To == Piped) {
			c.Pipe = reader
		}
	}
}

func (r *reader) condition(stmts []*syntax.Stmt, in scope) Set {
	in.tested = true
	return r.list(stmts, in)
}

func (r *reader) branch(clause *syntax.IfClause, in scope) Set {
	var status Set
	for ; clause != nil; clause = clause.Else {
		test := r.condition(clause.Cond, in)
		in.conditional = true
		then := in
		if len(clause.Cond) == 1 && clause.Cond[0].Negated {
			then.unless = r.negated
			in.needs = in.needs.Union(r.negated)
		} else {
			then.needs = then.needs.Union(test)
			in.unless = test
		}
		status = status.Union(r.list(clause.Then, then))
	}
	return status
}

// loop reads the body once for each item of a short list, so that the paths it
// names are known. Otherwise it reads it once, with the variable unknown.
func (r *reader) loop(clause *syntax.ForClause, in scope) Set {
	each, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		return r.list(clause.Do, in)
	}
	items := r.words(each.Items, in)
	if len(items) == 0 || len(items) > maxUnrolled {
		items = []string{"$" + each.Name.Value}
	}
	var status Set
	for i, item := range items {
		if i > 0 && len(r.commands) > MaxCommands/2 {
			break
		}
		r.set(each.Name.Value, item)
		status = r.list(clause.Do, in)
	}
	return status
}

func (r *reader) redirect(redirect *syntax.Redirect, in *scope) {
	if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
		in.input = r.heredoc(redirect.Hdoc, *in)
		return
	}
	target, fd := r.word(redirect.Word, *in), "1"
	if redirect.N != nil {
		fd = redirect.N.Value
	}
	switch op := redirect.Op.String(); {
	case op == "<<<":
		in.input = target
	case op == "<":
		in.inputFile = Resolve(r.dir, target)
	case op == ">&" && OneOf(target, "1 2 -"):
		r.send(in, fd, "&"+target, false)
	case op == ">&" && redirect.N == nil && len(target) > 1, op[0] == '&':
		r.send(in, "*", target, strings.Contains(op, ">>"))
	case op[0] == '>' && op != ">&":
		r.send(in, fd, target, strings.Contains(op, ">>"))
	}
}

// send points stream fd ("1", "2", or "*" for both) at a file or another stream.
func (r *reader) send(in *scope, fd, target string, appends bool) {
	var stream Stream
	switch {
	case OneOf(target, "&1 /dev/stdout"):
		stream = in.stdout
	case OneOf(target, "&2 /dev/stderr /dev/tty"):
		stream = in.stderr
	case OneOf(target, "&- /dev/null $null NUL nul"):
		stream.To = Discarded
	case strings.HasPrefix(target, ">("):
		stream.To = Shown
	default:
		stream = Stream{To: File, Append: appends, Path: Resolve(r.dir, target)}
	}
	if fd == "1" || fd == "*" {
		in.stdout = stream
	}
	if fd == "2" || fd == "*" {
		in.stderr = stream
	}
}

func (r *reader) text(node syntax.Node) string {
	from, to := node.Pos().Offset(), node.End().Offset()
	if from > to || to > uint(len(r.source)) {
		return ""
	}
	return r.source[from:to]
}
