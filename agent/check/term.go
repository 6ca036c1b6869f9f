package check

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A term is the part that a word plays in a line such as "3 passed, 1 failed".
type term uint8

const (
	foreign     term = iota
	nothingTerm      // takes no place among the tokens
	filler
	number
	pause // punctuation that ends a phrase
	colon
	passedTerm
	failedTerm
	errorTerm
	issueTerm // a linter's finding, which may be only a warning
	totalTerm
	skippedTerm
	warningTerm
	termCount
)

func termOf(word string) term {
	switch word {
	case "passed", "pass", "passing", "passes", "succeeded", "successful", "success", "successes":
		return passedTerm
	case "failed", "fail", "fails", "failing", "failure", "failures", "cancelled":
		return failedTerm
	case "error", "errors", "errored":
		return errorTerm
	case "issue", "issues", "problem", "problems", "offense", "offenses", "violation", "violations":
		return issueTerm
	case "test", "tests", "example", "examples", "runs", "run", "spec", "specs", "total", "doctest", "doctests", "scenarios", "cases":
		return totalTerm
	case "skipped", "skip", "skips", "ignored", "pending", "todo", "deselected", "excluded", "filtered":
		return skippedTerm
	case "warning", "warnings", "warn":
		return warningTerm
	case "no":
		return number
	case "in", "of", "out", "and", "with", "found", "result", "results", "summary", "ok", "done", "ran", "executed", "completed", "finished",
		"file", "files", "suite", "suites", "source", "checked", "inspected", "detected", "generated", "measured", "assertion", "assertions",
		"expect", "calls", "across", "duration", "time", "elapsed", "sec", "seconds", "ms", "s", "m", "xfailed", "xpassed", "flaky", "rerun",
		"subtests", "unexpected", "informations", "notes", "hints", "fixed", "remaining", "autocorrectable", "corrected", "inconclusive", "notrun", "incomplete", "risky",
		"deprecations", "notices", "property", "properties", "invalid", "occurred", "outside", "the", "same", "all", "slow", "leaky", "tasks", "cached", "locally",
		"changed", "unreachable", "rescued":
		return filler
	}
	return foreign
}

// chineseTerms are the words and marks of summaries in Chinese. The first that fits wins.
var chineseTerms = [...]struct {
	text string
	term term
}{
	{"未通过", failedTerm}, {"通过", passedTerm}, {"失败", failedTerm}, {"错误", errorTerm}, {"警告", warningTerm}, {"跳过", skippedTerm},
	{"总计", totalTerm}, {"测试", totalTerm}, {"用例", totalTerm}, {"：", colon}, {"，", pause}, {"。", pause},
	{"个", nothingTerm}, {"项", nothingTerm}, {"已", nothingTerm}, {"结果", filler}, {"持续时间", filler},
}

// chineseTerm returns the term that text starts with, and its length. A symbol is no term.
func chineseTerm(text string) (term, int) {
	for _, known := range &chineseTerms {
		if strings.HasPrefix(text, known.text) {
			return known.term, len(known.text)
		}
	}
	r, size := utf8.DecodeRuneInString(text)
	if unicode.Is(unicode.Han, r) {
		return foreign, size
	}
	return nothingTerm, size
}

func lowerTerm(word string) term {
	var lower [16]byte
	if len(word) > len(lower) {
		return foreign
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	return termOf(string(lower[:len(word)]))
}
