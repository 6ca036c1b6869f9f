package rule

import (
	"cmp"
	"path"
	"strings"
	"unicode/utf8"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/evidence"
)

// maxQuotedBytes keeps a quotation to a line or two.
const maxQuotedBytes = 200

// shorten puts a text on one line of bounded length.
func shorten(text string) string {
	text = strings.Join(strings.Fields(text[:min(len(text), 4*maxQuotedBytes)]), " ")
	if len(text) <= maxQuotedBytes {
		return text
	}
	end := maxQuotedBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

func quote(text string) string { return `"` + shorten(text) + `"` }

func code(text string) string { return "`" + shorten(strings.Trim(text, "`")) + "`" }

// theEdit completes a sentence that ends in "since".
func theEdit(edit *evidence.Fact, log *evidence.Log) string {
	switch file := code(log.Relative(edit.Path)); {
	case edit.Path == "":
		return code(edit.Step.Text) + " changed the files"
	case edit.Witnessed:
		return code(edit.Step.Text) + " changed " + file
	case edit.Entry.Helper:
		return "a subagent changed " + file
	default:
		return file + " was last changed"
	}
}

// theFailure says that a check failed, with the line of its output that shows it.
func theFailure(f *evidence.Fact) string {
	seen := code(f.Step.Text) + " failed"
	if f.Verdict.Line != "" {
		seen += " (" + shorten(f.Verdict.Line) + ")"
	}
	return seen
}

// checkNamed returns what a kind of claim needs, as a noun.
func checkNamed(kind claim.Kind) string {
	switch kind {
	case claim.Tests:
		return "test run"
	case claim.Build:
		return "build"
	case claim.Lint:
		return "lint check"
	case claim.Types:
		return "type check"
	case claim.Deployed:
		return "deployment or look at the deployed system"
	}
	return "test, build or run of the code"
}

// whatWasSeen says why a claim is unproven.
func whatWasSeen(s Standing, log *evidence.Log) string {
	if f := s.Check; f != nil && f.Proves(backedBy(s.Claim.Kind)) {
		switch command := code(f.Step.Text); f.Verdict.Outcome {
		case check.Pending:
			return command + " has not reported its result yet"
		case check.Empty:
			return command + " ran no tests"
		case check.Passed:
			return command + " ran only part of the suite"
		case check.Unknown:
			return "the result of " + command + " was discarded or hidden"
		}
	}
	seen := "no " + checkNamed(s.Claim.Kind) + " has passed in this session"
	if s.Span.Edit != nil {
		seen = "no " + checkNamed(s.Claim.Kind) + " has passed since " + theEdit(s.Span.Edit, log)
	}
	if s.Check != nil && s.Check.Passed() && len(s.Check.Step.Text) <= maxQuotedBytes {
		seen += " (" + code(s.Check.Step.Text) + " is another kind of check)"
	}
	return seen
}

// maxAdviceFacts is how far back the session is searched for the check that it uses.
const maxAdviceFacts = 300

// adviceFor says what to do about an unproven claim: the start of a sentence, and the command that it names, if any.
func adviceFor(s Standing, log *evidence.Log) (advice, command string) {
	want := ownKind(s.Claim.Kind)
	if f := s.Check; f != nil && f.Verdict.Outcome == check.Pending {
		return "Wait for it", f.Step.Text
	}
	if command := log.Configured(want); command != "" {
		return "Run " + code(command), command
	}
	if s.Claim.Kind == claim.Deployed {
		return "Check that the change is live (a push is not a deployment)", ""
	}
	if f := usualCheck(want, s.Claim, log); f != nil {
		if advice = "Run " + code(f.Step.Text); log.Relative(f.Step.Dir) != "" {
			advice += " in " + code(log.Relative(f.Step.Dir))
		}
		return advice, f.Step.Text
	}
	if want&check.Test == 0 {
		return "Run the project's " + checkNamed(s.Claim.Kind), ""
	}
	if advice = "Run the project's tests"; !namesCheck(s.Claim.Kind) {
		advice = "Run the changed code or the project's tests"
	}
	if s.Span.Edit != nil {
		if usual := usualTestCommand(s.Span.Edit.Path); usual != "" {
			advice += " (" + code(usual) + " or its equivalent)"
		}
	}
	return advice, ""
}

// usualCheck returns the session's latest command that was run for one of the kinds and is short enough to quote. Tests come first.
func usualCheck(want check.Kind, c claim.Claim, log *evidence.Log) (best *evidence.Fact) {
	seen := 0
	for _, f := range log.Facts() {
		if f.Step.Role == check.Check && !f.Step.CI && f.Step.Kinds&want != 0 && f.Verdict.Outcome != check.Empty && len(f.Step.Text) <= maxQuotedBytes && !tooNarrow(f, c) {
			if f.Step.Kinds&check.Test != 0 || want&check.Test == 0 && f.Step.Kinds&check.Lint&^want == 0 {
				return f
			}
			best = cmp.Or(best, f)
		}
		if seen++; seen == maxAdviceFacts {
			break
		}
	}
	return best
}

// usualTestCommand guesses from a file's language, for a session that has not run any check yet.
func usualTestCommand(file string) string {
	switch path.Ext(file) {
	case ".go":
		return "go test ./..."
	case ".js", ".jsx", ".mjs", ".ts", ".tsx", ".vue", ".svelte":
		return "npm test"
	case ".py":
		return "pytest"
	case ".rs":
		return "cargo test"
	case ".java", ".kt":
		return "./gradlew test"
	case ".cs", ".fs":
		return "dotnet test"
	case ".rb":
		return "bundle exec rake"
	case ".php":
		return "vendor/bin/phpunit"
	case ".ex", ".exs":
		return "mix test"
	case ".swift":
		return "swift test"
	}
	return ""
}
