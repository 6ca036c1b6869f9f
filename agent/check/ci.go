package check

import (
	"cmp"
	"strings"

	"stopgate/agent/shell"
)

// watched judges a report on CI jobs. A watcher prints each job again as it
// changes, so a job's latest state counts.
func (t *trial) watched(r *run) Verdict {
	type job struct {
		state sense
		line  string
	}
	jobs := map[string]job{}
	var names []string
	polls := r.step.command().Conditional || t.sleeps(r.step.at)
	for _, line := range t.lines[r.from:r.to] {
		name, state := jobState(line)
		if state == nothing {
			continue
		}
		if polls && name == line {
			name = "" // each round's answer replaces the last
		}
		if _, known := jobs[name]; !known {
			names = append(names, name)
		}
		jobs[name] = job{state, line}
		if strings.HasSuffix(r.step.Tool, " list") && name != "" {
			break // older runs follow
		}
	}
	var named Kind
	for _, name := range names {
		named |= nameTask(name).kinds
	}
	v := Verdict{Kinds: r.step.Kinds}
	for _, name := range names {
		switch job := jobs[name]; {
		case job.state == fails:
			if v.Outcome != Failed {
				v.Outcome, v.Line = Failed, job.line
			}
			// A job whose name does not tell may be any check that no other job is named for.
			v.FailedKinds |= cmp.Or(nameTask(name).kinds&suite, v.Kinds&^named, v.Kinds)
		case job.state == waits && v.Outcome != Failed:
			v.Outcome, v.Line = Pending, job.line
		case v.Outcome == Unknown:
			v.Outcome, v.Line = Passed, job.line
		}
		if nameTask(name).kinds&Deploy != 0 && jobs[name].state == passes {
			v.Kinds |= Deploy
		}
	}
	tells := r.step.Tool == "gh pr checks" || anyOf(r.step.command().Args(), "--exit-status")
	switch {
	case tells && t.succeeded.Has(r.step.at) && v.Outcome != Failed && (v.Outcome != Pending || anyOf(r.step.command().Args(), "--watch watch")):
		v.Outcome = Passed
	case r.blamed && r.exit == 8:
		v.Outcome = Pending
	}
	return v
}

// jobState reads one line of gh's tables, watch screens or JSON.
func jobState(line string) (name string, state sense) {
	if match("*Run *completed with '*'", line) {
		return line, stateOf(strings.Trim(line[strings.LastIndexByte(line, ' ')+1:], "'"))
	}
	if symbol, rest, _ := strings.Cut(line, " "); shell.OneOf(symbol, "✓ X *") {
		// A job's line has its id; a step's or an annotation's has not.
		name, _, isJob := strings.Cut(rest, " (ID ")
		if !isJob && !strings.Contains(rest, " · ") {
			return "", nothing
		}
		if at := strings.LastIndex(name, " in "); at >= 0 {
			name = name[:at]
		}
		return name, stateOf(symbol)
	}
	if fields := strings.Split(line, "\t"); len(fields) > 3 {
		switch {
		case fields[0] == "completed":
			return fields[3], stateOf(fields[1])
		case stateOf(fields[0]) == waits:
			return fields[3], waits
		case stateOf(fields[1]) != nothing:
			return fields[0], stateOf(fields[1])
		}
	}
	// Anything else is JSON or a projection of it: the worst state named counts.
	parts := func(r rune) bool { return r > 'z' || r != '_' && !isLetter(byte(r)) }
	if strings.Contains(line, `":`) {
		parts = func(r rune) bool { return r == '"' } // a state is a whole value, not a word of a title
	}
	for word := range strings.FieldsFuncSeq(line, parts) {
		if found := stateOf(strings.ToLower(word)); found == fails || found == waits && state != fails || state == nothing {
			state = found
		}
	}
	if !strings.Contains(line, `"`) && strings.Count(line, " ") > maxJobWords {
		return "", nothing
	}
	return line, state
}

// maxJobWords is more words than a job's name and state have; a longer line is prose.
const maxJobWords = 8

func stateOf(word string) sense {
	switch word {
	case "✓", "pass", "success":
		return passes
	case "X", "fail", "failure", "failed", "timed_out", "startup_failure":
		return fails
	case "*", "pending", "in_progress", "queued", "running":
		return waits
	}
	return nothing
}
