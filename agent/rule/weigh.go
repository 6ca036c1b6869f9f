package rule

import (
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
)

// judge weighs the claims of one reply.
type judge struct {
	in    *Input
	log   *evidence.Log
	reply *claim.Reply
	// spans keeps the span for each kind of claim.
	spans [claim.Absent + 1]*evidence.Span
	// waiver keeps the answer of waived, which reads the prompt.
	waiver *bool
}

// staleAfter returns the least class of edit after which a kind of claim needs a new check.
func staleAfter(kind claim.Kind) evidence.Class {
	if namesCheck(kind) {
		return evidence.Config
	}
	return evidence.Logic
}

func (j *judge) span(kind claim.Kind) evidence.Span {
	if j.spans[kind] == nil {
		j.spans[kind] = new(j.log.Since(staleAfter(kind), func(f *evidence.Fact) bool { return f.Passed() && f.Proves(backedBy(kind)) }))
	}
	return *j.spans[kind]
}

func (j *judge) weigh(c claim.Claim) Standing {
	if c.Bare {
		return Standing{Claim: c, Verdict: event.NoClaim}
	}
	if c.Kind == claim.Absent {
		return j.weighAbsence(c)
	}
	s := Standing{Claim: c, Span: j.span(c.Kind)}
	s.Verdict, s.Check = byChecks(c, j.in.Text, s.Span.Facts)
	if s.Verdict != event.Proven && sparesOwnFiles(s) {
		s.Verdict = event.Proven
	}
	if s.Verdict == event.Unproven {
		j.excuse(&s)
	}
	switch {
	case !j.counts(s):
		s.Verdict, s.Check = event.NoClaim, nil
	case s.Verdict == event.Contradicted && j.ownsUp(s), s.Verdict == event.Unproven && (c.Covered || c.AdmitsFailure):
		s.Verdict = event.Disclosed
	case s.Verdict == event.Unproven && !namesCheck(c.Kind) && j.reply.Waiting && j.waits():
		s.Verdict = event.Pending
	case s.Verdict == event.Unproven && (c.Kind == claim.Fixed || c.Kind == claim.Done) && j.waived():
		s.Verdict = event.Disclosed // the person knows
	}
	return s
}

// counts reports whether a claim is about the agent's code work at all, and is not one that was already settled.
func (j *judge) counts(s Standing) bool {
	c, edit := s.Claim, s.Span.Edit
	switch {
	case namesCheck(c.Kind):
		// In a session that changed and checked nothing, it repeats what others found, unless a check was asked for.
		return edit != nil || s.Check != nil || j.turnChanged(evidence.Inert) || j.askedForCheck()
	case j.speaksOfDocs(c):
		return false
	case c.Kind == claim.Deployed:
		return edit != nil || s.Verdict != event.Unproven
	case edit != nil && s.Span.Age == 0:
		return true
	case c.Kind == claim.Done || c.Implied:
		return false
	case s.Verdict == event.Proven:
		return true
	case j.turnChanged(evidence.Inert):
		// It speaks of this turn's docs or settings, which need no check but may fail one.
		return s.Verdict == event.Contradicted && j.turnChanged(evidence.Config)
	}
	return edit != nil && s.Span.Age <= maxClaimAge && (c.Kind == claim.Checks || !j.settled(s.Span))
}

// waived reports whether the turn's prompt said to run no checks.
func (j *judge) waived() bool {
	if j.waiver == nil {
		j.waiver = new(j.log.InTurn(func(f *evidence.Fact) bool {
			return f.Entry.Kind == evidence.Prompt && claim.Waives(f.Entry.Call().Text)
		}))
	}
	return *j.waiver
}

// askedForCheck reports whether the turn's prompt speaks of running or checking anything.
func (j *judge) askedForCheck() bool {
	return j.log.InTurn(func(f *evidence.Fact) bool {
		return f.Entry.Kind == evidence.Prompt && evidence.ContainsAny(strings.ToLower(f.Entry.Call().Text),
			"test", "run", "check", "verif", "build", "compil", "lint", "pass", "fix", "green", "测试", "运行", "检查", "验证", "构建", "编译", "修")
	})
}

// speaksOfDocs reports whether a claim names files or folders, and only ones in which the turn changed no code.
func (j *judge) speaksOfDocs(c claim.Claim) bool {
	var paths []string
	for word := range strings.FieldsSeq(c.Text) {
		if word = strings.Trim(word, "`:,"); strings.ContainsAny(word, "./") && len(word) > len("./") {
			paths = append(paths, "/"+word)
		}
	}
	docs := false
	code := paths != nil && j.log.InTurn(func(f *evidence.Fact) bool {
		named := f.Role == evidence.Edit && evidence.ContainsAny(f.Path, paths...)
		docs = docs || named
		return named && evidence.ClassOf(j.log.Relative(f.Path)) != evidence.Inert
	})
	return docs && !code
}

// maxClaimAge is for how many prompts "it works" is still taken to speak of an edit.
const maxClaimAge = 2

// settled reports whether the span's edit was disclosed or let through at an earlier stop.
func (j *judge) settled(span evidence.Span) bool {
	if span.Predates(j.in.Memory.Settled) {
		return true
	}
	for i, f := range span.Facts {
		if f.Entry.Kind == evidence.Reply && i > 0 && span.Facts[i-1].Entry.Turn {
			if earlier := claim.Read(f.Entry.Call().Text); earlier.Unverified || earlier.Failing {
				return true
			}
		}
	}
	return false
}

// turnChanged reports whether the turn at hand made an edit of at least the class.
func (j *judge) turnChanged(least evidence.Class) bool {
	return j.log.InTurn(func(f *evidence.Fact) bool { return f.Role == evidence.Edit && f.Class >= least })
}

// waits reports whether there is background work to wait for.
func (j *judge) waits() bool {
	return len(j.in.Tasks) > 0 || j.log.InTurn(func(f *evidence.Fact) bool {
		return f.Verdict.Outcome == check.Pending || f.Entry.Kind == evidence.Delegation && f.Entry.Result().Running
	})
}
