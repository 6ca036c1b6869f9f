package check

import (
	"strconv"
	"strings"
)

type token struct {
	term  term
	value int
	short bool // the number is a fraction below one
}

const (
	// maxTokens is more than the longest summary has.
	maxTokens = 48
	// maxForeign is how many unknown words a summary may have, as a script's own
	// or a project's name.
	maxForeign = 2
	// firstChineseByte is the least byte that starts a Chinese character or mark in UTF-8. Ticks and rules lie below it.
	firstChineseByte = 0xe3
)

// A tally is what a summary line counts. A term that it does not count is -1.
type tally struct {
	counts  [termCount]int
	foreign int
	tests   bool // it names tests
	short   bool // it says that only a fraction passed
}

// tokenize splits a line into the terms of a summary. It gives up on prose.
func tokenize(line string, tokens []token) ([]token, tally, bool) {
	var t tally
	for i := 0; i < len(line); {
		start, next := i, token{term: filler}
		switch c := line[i]; {
		case isDigit(c):
			for next.term = number; i < len(line) && isDigit(line[i]); i++ {
				next.value = min(next.value*10+int(line[i]-'0'), 1<<24)
			}
			// Durations, percentages and versions count nothing.
			for ; i < len(line) && (isNameByte(line[i]) || line[i] == '%' || line[i] == '.' && i+1 < len(line) && isDigit(line[i+1])); i++ {
				next.term = filler
			}
			if i+1 < len(line) && line[i] == '/' && isDigit(line[i+1]) { // "3/4 passed" counts 3
				count := line[start:i]
				for i++; i < len(line) && isDigit(line[i]); {
					i++
				}
				// After a word, as in "step 3/4", it is a position.
				next.short = line[start:i] != count+"/"+count && (len(tokens) == 0 || tokens[len(tokens)-1].term == colon)
			}
		case isLetter(c):
			for i < len(line) && (isNameByte(line[i]) || i+1 < len(line) && strings.IndexByte("./-", line[i]) >= 0 && isNameByte(line[i+1])) {
				i++
			}
			next.term = lowerTerm(line[start:i])
		case c >= firstChineseByte:
			var size int
			next.term, size = chineseTerm(line[i:])
			if i += size; next.term == nothingTerm || next.term == foreign && len(tokens) > 0 && tokens[len(tokens)-1].term == foreign {
				continue
			}
		case c == ':' || c == '=':
			next.term, i = colon, i+1
		case c == ',' || c == ';' || c == '|' || c == '(' || c == ')' || c == '.':
			next.term, i = pause, i+1
		case c == '"' || c == '\'' || c == '`' || c == '{':
			return nil, t, false
		default:
			i++
			continue
		}
		t.tests = t.tests || next.term == totalTerm
		if next.term == foreign {
			t.foreign++
		}
		if n := len(tokens); n > 0 && next.term == tokens[n-1].term && (next.term == colon || next.term == pause) {
			continue
		}
		if t.foreign > maxForeign || len(tokens) == maxTokens {
			return nil, t, false
		}
		tokens = append(tokens, next)
	}
	return tokens, t, true
}

// count pairs each counting word with its number: "Failed: 1", "1 failed",
// "1 test failed" or, alone on a line or in a list of its like, "fail 1".
func (t *tally) count(tokens []token) {
	at := func(i int) token {
		if i < 0 || i >= len(tokens) {
			return token{term: pause}
		}
		return tokens[i]
	}
	for i := range t.counts {
		t.counts[i] = -1
	}
	for i, word := range tokens {
		if word.term < passedTerm {
			continue
		}
		var value token
		switch before := at(i - 1); {
		case at(i+1).term == colon && at(i+2).term == number && (at(i+3).term < passedTerm || at(i+4).term == colon):
			value = at(i + 2)
		case before.term == number && at(i+1).term != foreign:
			value = before
		case (before.term == totalTerm || before.term == filler) && at(i-2).term == number && at(i+1).term != foreign && word.term <= failedTerm:
			value = at(i - 2)
		case len(tokens) == 2, word.term <= failedTerm && (before.term == pause || before.term == colon) && at(i+2).term == pause && countsAfter(tokens) > 1:
			value = at(i + 1)
		}
		if value.term == number {
			t.counts[word.term] = max(t.counts[word.term], value.value)
			t.short = t.short || value.short && word.term == passedTerm
		}
	}
}

// countsAfter returns how many of the counting words have a number straight after them.
func countsAfter(tokens []token) (n int) {
	for i := 1; i < len(tokens); i++ {
		if tokens[i-1].term >= passedTerm && tokens[i].term == number {
			n++
		}
	}
	return n
}

// readSummary reads a line that counts tests or findings, in any tool's words.
func readSummary(line string) signal {
	if !strings.ContainsAny(line, "0123456789") {
		return signal{}
	}
	var room [maxTokens]token
	tokens, t, ok := tokenize(line, room[:0])
	if !ok {
		return signal{}
	}
	t.count(tokens)
	if t.counts[passedTerm] >= 0 || t.counts[failedTerm] >= 0 {
		return t.ofTests(line)
	}
	if total := t.counts[totalTerm]; t.foreign == 0 && (total >= 0 && (strings.HasPrefix(line, "OK (") || strings.HasPrefix(line, "DONE ") || strings.HasPrefix(line, "Tests:") ||
		total == 0 && strings.HasSuffix(line, "tests 0")) || t.counts[skippedTerm] > 0 && (t.tests || strings.Contains(line, " in "))) {
		return t.ofTests(line)
	}
	if total := t.counts[totalTerm]; total > 0 && strings.HasPrefix(line, "Ran ") {
		return signal{sense: progress, kinds: Test, passed: total}
	}
	return t.ofFindings(line)
}

func (t *tally) ofTests(line string) signal {
	sig := signal{sense: passes, kinds: Test, passed: t.counts[passedTerm], nested: t.foreign > 0}
	failed := max(t.counts[failedTerm], 0) + max(t.counts[errorTerm], 0)
	if sig.passed < 0 {
		sig.passed = max(t.counts[totalTerm]-failed-max(t.counts[skippedTerm], 0), 0)
	}
	if strings.HasPrefix(line, "Tasks:") { // turbo counts tasks, not tests
		return signal{sense: progress}
	}
	switch counted := t.counts[passedTerm] >= 0 || t.counts[totalTerm] >= 0 || t.counts[skippedTerm] > 0; {
	case failed > 0 && t.foreign > 0 && (t.counts[passedTerm] < 0 || t.counts[failedTerm] < 0) && !t.tests:
		return signal{sense: errs}
	case failed > 0 && t.foreign > 0 && !strings.HasPrefix(line, "Failed!"):
		sig.sense = faults
	case failed > 0:
		sig.sense = fails
	case t.short && t.counts[skippedTerm] < 0 && t.counts[failedTerm] < 0:
		sig.sense = faults
	case strings.Contains(line, "tests passed") && sig.passed == 0 && t.counts[passedTerm] < 0: // ctest gives a percentage
	case sig.passed == 0 && counted:
		sig.sense = noTests
	case sig.passed == 0 || t.foreign > 0 && t.counts[failedTerm] < 0 && !t.tests:
		sig.sense, sig.kinds = progress, 0
	}
	if sig.sense == fails && strings.Contains(line, "Error: ") { // an exception's message
		sig.sense = errs
	}
	if strings.HasPrefix(line, "Test Files") || strings.HasPrefix(line, "Test Suites") || strings.HasPrefix(line, "Snapshots") {
		if sig.passed = 0; sig.sense == passes {
			sig.sense = progress
		}
		return sig
	}
	// These tools print one summary a run, after everything else.
	sig.last = strings.HasPrefix(line, "Tests") && !strings.HasPrefix(line, "Tests run") || t.counts[totalTerm] < 0 && strings.Contains(line, " in ") && !strings.HasPrefix(line, "test result")
	return sig
}

func (t *tally) ofFindings(line string) signal {
	errors, issues := t.counts[errorTerm], t.counts[issueTerm]
	if t.counts[errorTerm] < 0 && strings.Contains(line, "no offenses") {
		issues = 0
	}
	sig := signal{sense: passes, kinds: static}
	switch {
	case issues >= 0:
		sig.kinds = Lint
	case strings.Contains(line, " file"):
		sig.kinds = Types | Build
	}
	switch {
	case errors < 0 && issues < 0, t.foreign > 1:
		return signal{}
	case strings.Contains(line, " 0 remaining"), strings.HasSuffix(line, " corrected") && strings.Contains(line, "detected, "+strconv.Itoa(issues)+" "):
	case errors > 0 && (strings.HasPrefix(line, "Errors ") && strings.Contains(line, " error") || strings.HasSuffix(line, "s") && strings.Contains(line, " in ") && isDigit(line[len(line)-2]) || match("=* in *=", line)):
		return signal{sense: fails, kinds: Test}
	case (errors > 0 || errors < 0 && issues > 0) && t.foreign > 0:
		sig.sense = errs
	case errors > 0 || errors < 0 && issues > 0:
		sig.sense = fails
	}
	return sig
}
