package evidence

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/check"
)

// toolFacts judges a tool that the client does not define, such as an MCP
// server's, by the words of its name and by its output.
func (l *Log) toolFacts(e *Entry) []*Fact {
	call := e.Call()
	name := call.Tool
	if name == "WebFetch" {
		return fetchFacts(e)
	}
	if !strings.HasPrefix(name, "mcp__") {
		return nil
	}
	server, action, _ := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	words := NameWords(action)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	fact := &Fact{Role: Check, Entry: e, Step: check.Step{Text: name, Tool: name, Dir: call.Dir}}
	switch {
	case WritesFile(e):
		return []*Fact{l.edit(e, fact.Step, call.Path, nil)}
	case has("bash", "shell", "terminal", "command", "exec", "process") && call.Command != "":
		return l.commandFacts(e, call.Command)
	case has("close", "resize", "install", "tabs", "stop"):
		return nil
	case has("deploy", "deployment", "deployments", "publish", "release"):
		fact.Step.Kinds = check.Deploy
	case has("test", "tests") && has("run", "execute") || len(words) > 0 && (words[0] == "test" || words[0] == "tests") && !has("connection"):
		fact.Step.Kinds = check.Test
	case has("build", "compile"):
		fact.Step.Kinds = check.Build | check.Types
	case has("lint", "analyze", "diagnostics", "typecheck", "problems"):
		fact.Step.Kinds = check.Lint | check.Types
	case has("run", "exec", "execute", "eval", "evaluate", "bash", "shell", "command", "terminal", "checks", "pipeline", "workflow"):
		fact.Step.Kinds, fact.Step.Vague = check.Run, true
	case has("pull", "commit") && ContainsAny(name+call.Text, "status", "check_runs"):
		fact.Step.Kinds, fact.Step.Vague = check.Run, true
		if output := e.Result().Output; strings.Contains(output, `"success"`) && !ContainsAny(output, `"failure"`, `"pending"`, `"in_progress"`, `"queued"`) {
			fact.Verdict.Outcome = check.Passed
		}
		return []*Fact{fact}
	case has("docs", "documentation", "pull", "issue", "issues", "merge"):
		return nil
	case has("migration", "invoke", "launch", "browser", "navigate", "screenshot", "snapshot", "click", "fetch", "request", "query", "curl", "http", "console", "simulator",
		"reload", "restart", "runtime", "play", "tap", "render"),
		strings.Contains(server, "chrome"), strings.Contains(server, "playwright"), strings.Contains(server, "browser"), strings.Contains(server, "preview"):
		// What comes back is a page or a record, which may speak of any failure but its own.
		if fact.Step.Kinds = check.Run; e.Answered {
			fact.Verdict.Outcome = check.Passed
		}
		return []*Fact{fact}
	case has("search", "find", "grep", "read", "references", "symbol", "symbols", "list"):
		fact.Role = Lookup
		return []*Fact{fact}
	case strings.Contains(path.Base(l.Root()), server):
		fact.Role = Opaque // the project is this server
		return []*Fact{fact}
	default:
		return nil
	}
	output := e.Result().Output
	if fact.Verdict = check.Sniff(output); fact.Verdict.Outcome == check.Unknown && e.Answered && (fact.Step.Vague || !reportsTrouble(output)) {
		fact.Verdict.Outcome = check.Passed
	}
	return []*Fact{fact}
}

// reportsTrouble reports whether a tool that builds, tests or lints answered with an error, in words or as JSON.
func reportsTrouble(output string) bool {
	bare := strings.ToLower(strings.ReplaceAll(output, " ", ""))
	return ContainsAny(bare, `"severity":"error"`, `"success":false`, `"issuccess":false`, "❌", "buildfailed", "testfailed")
}

// fetchFacts takes the fetching of a URL as a run of the code, unless it is plainly reading matter.
func fetchFacts(e *Entry) []*Fact {
	_, url, _ := strings.Cut(e.Call().Text, "://")
	url, _, _ = strings.Cut(url, `"`)
	host, _, _ := strings.Cut(url, "/")
	if strings.Contains(url, "/docs") || hasAnyPrefix(host, "docs.", "developer.", "pkg.go.dev", "stackoverflow.", "raw.", "www.npmjs.", "pypi.") ||
		host == "github.com" && !strings.Contains(url, "/actions/") {
		return nil
	}
	step := check.Step{Text: "fetch " + url, Tool: "fetch", Kinds: check.Run}
	return []*Fact{{Role: Check, Entry: e, Step: step, Verdict: check.Verdict{Outcome: check.Passed}}}
}

// WritesFile reports whether a tool that the client does not define changes the file at its call's Path.
func WritesFile(e *Entry) bool {
	return e.Kind == Tool && e.Call().Path != "" && slices.ContainsFunc(NameWords(e.Call().Tool), func(word string) bool {
		switch word {
		case "write", "edit", "create", "replace", "insert", "patch", "append", "delete", "move", "rename":
			return true
		}
		return false
	})
}

// NameWords splits a tool's name, in snake, kebab or camel case, into lower-case words.
func NameWords(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		gap := i == len(name) || name[i] == '_' || name[i] == '-' || name[i] == '.'
		if !gap && (i == 0 || name[i] < 'A' || name[i] > 'Z' || name[i-1] < 'a') {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if start = i; gap {
			start++
		}
	}
	return words
}
