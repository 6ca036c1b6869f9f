package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
