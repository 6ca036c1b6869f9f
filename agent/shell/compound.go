package shell

import "mvdan.cc/sh/v3/syntax"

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
	in.tested, in.condition = true, true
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
