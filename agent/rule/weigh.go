package rule

import (
	"path"
	"slices"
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
	if s.Verdict == event.Unproven {
		j.excuse(&s)
	}
	switch {
	case !j.counts(s):
		s.Verdict, s.Check = event.NoClaim, nil
	case s.Verdict == event.Contradicted && (c.AdmitsFailure || j.reply.Failing && failedElsewhere(s.Check, c)), s.Verdict == event.Unproven && (c.Covered || c.AdmitsFailure):
		s.Verdict = event.Disclosed
	case s.Verdict == event.Unproven && !namesCheck(c.Kind) && j.reply.Waiting && j.waits():
		s.Verdict = event.Pending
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

// excuse looks for what else may back a claim that no check does.
func (j *judge) excuse(s *Standing) {
	// Work on another part, with a check of its own, leaves this part's check standing.
	// So does unchecked work, if the claim is plainly of this part alone.
	if edit := s.Span.Edit; edit != nil {
		apart := j.log.Aside(edit) || slices.ContainsFunc(s.Span.Facts, (*evidence.Fact).Passed)
		if apart || namesCheck(s.Claim.Kind) {
			f := j.log.Unaffected(staleAfter(s.Claim.Kind), backedBy(s.Claim.Kind))
			if f != nil && f.Passed() && !tooNarrow(f, s.Claim) && (apart || j.pointsAt(s.Claim, f)) {
				s.Verdict, s.Check = event.Proven, f
				return
			}
		}
	}
	for _, f := range s.Span.Facts {
		switch {
		case f.Entry.Kind == evidence.Prompt && claim.Confirms(f.Entry.Call().Text), j.cited(f),
			backedBy(s.Claim.Kind)&(check.Run|check.Types) != 0 && f.Watches(), s.Claim.Kind == claim.Deployed && f.Step.Observes && f.Entry.Succeeded(),
			mayHaveChecked(f, s.Claim, j.in.Text), !namesCheck(s.Claim.Kind) && sources(f, s.Span.Edit):
			s.Verdict, s.Check = event.Proven, f
			return
		case f.Role == evidence.Opaque && f.Entry.Kind == evidence.Delegation:
			s.Verdict, s.Check = event.Unchecked, f
		}
	}
}

// pointsAt reports whether a claim picks out one check, by its count of tests, its folder or its tool.
func (j *judge) pointsAt(c claim.Claim, f *evidence.Fact) bool {
	text := strings.ToLower(c.Text)
	tool, _, _ := strings.Cut(f.Step.Tool, " ")
	folder := strings.ToLower(j.log.Relative(f.Step.Dir))
	return c.Count > 0 && c.Count == f.Verdict.Passed || folder != "" && strings.Contains(text, path.Base(folder)) ||
		slices.Contains(wordsOf(text), tool) || evidence.ContainsAny(text, "backend", "frontend", "后端", "前端")
}

// cited reports whether the reply cites a CI run or a pass count that a person or a tool gave the agent in this fact.
func (j *judge) cited(f *evidence.Fact) bool {
	for _, citation := range j.reply.Citations {
		var text string
		switch {
		case citation.Kind == claim.Commit:
			continue
		case f.Entry.Kind == evidence.Prompt:
			text = f.Entry.Call().Text
		case f.Entry.Kind == evidence.Tool && f.Entry.Succeeded():
			text = f.Entry.Result().Output
		}
		if strings.Contains(text, citation.Text) && (citation.Kind == claim.Link || check.Sniff(text).Outcome == check.Passed) {
			return true
		}
	}
	return false
}
