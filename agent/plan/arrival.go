package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"stopgate/agent/evidence"
)

// handOver opens the prompt with which the client starts an approved plan in a cleared context.
const handOver = "implement the following plan"

// companions are the files that are kept beside a plan and are none.
const companions = "scratchpad|readme|index|notes|context|progress|research|findings|handoff|summary|template|_template|claude|agents|changelog|log|review"

// IsFile reports whether a resolved path is a plan's: Markdown under .claude/plans or one of the given folders.
func IsFile(file string, folders func() []string) bool {
	name := strings.ToLower(path.Base(file))
	if !isMarkdown(name) || among(strings.TrimSuffix(name, path.Ext(name)), companions) {
		return false
	}
	return strings.Contains(file, "/.claude/plans/") || slices.ContainsFunc(folders(), func(folder string) bool {
		_, inside := evidence.Within(folder, file)
		return inside
	})
}

func isMarkdown(file string) bool { return among(strings.ToLower(path.Ext(file)), ".md|.markdown") }

// arrival returns the plan that an entry brings into the session, or nil.
func (l *Ledger) arrival(e *evidence.Entry) *Track {
	if e.Helper || e.Failed {
		return nil
	}
	switch e.Kind {
	case evidence.Prompt:
		text := strings.TrimLeft(e.Call().Text, "\ufeff \t\r\n")
		if first, rest, _ := strings.Cut(text, ":"); strings.EqualFold(first, handOver) {
			rest, _, _ = strings.Cut(rest, "\nIf you need specific details from before exiting plan mode")
			return &Track{Approved: true, Asked: true, Baseline: strings.TrimSpace(rest)}
		}
		if pasted := pastedPlan(text); pasted != "" {
			return &Track{Approved: true, Asked: true, Baseline: pasted}
		}
		if file := pointedAt(text); file != "" {
			return &Track{Asked: true, Unread: true, Path: evidence.Resolve(e.Call().Dir, file)}
		}
	case evidence.PlanExit:
		if e.Answered {
			file := cmp.Or(evidence.Resolve(e.Call().Dir, e.Result().PlanPath), e.Call().Path, l.PlanFile)
			return &Track{Approved: true, Asked: true, Path: file, Baseline: cmp.Or(e.Result().Plan, e.Call().Text)}
		}
	case evidence.FileWrite, evidence.Command:
		for _, f := range l.log.FactsOf(e) {
			if f.Role == evidence.Edit && len(f.Changes) == 1 && f.Changes[0].Old == "" && isMarkdown(f.Path) && l.replaces(f) &&
				(f.Path == l.PlanFile || l.source.IsPlanFile(f.Path)) {
				// A plan's file that is written anew may be another session's, being brought up to date.
				return &Track{Path: f.Path, Baseline: f.Changes[0].New, Written: e.Kind == evidence.Command || e.Result().Before == ""}
			}
		}
	default:
	}
	return nil
}

// pastedPlan returns the steps under a first line such as "Please implement this plan:", or "".
func pastedPlan(prompt string) string {
	first, rest, _ := strings.Cut(prompt, "\n")
	if len(first) > maxTitleRunes || rest == "" {
		return ""
	}
	said := wordsOf(first)
	if !said.has("implement|execute|follow|carry out") || !said.has("following plan|this plan|plan below|here is the plan|heres the plan") ||
		said.has(studyVerbs+"|dont|not") && !said.opens("here is") || len(namings(first)) > 0 {
		return ""
	}
	rest = strings.TrimSpace(rest)
	if opening, body, _ := strings.Cut(rest, "\n"); fenceOf(opening) != "" {
		rest = strings.TrimSuffix(body, fenceOf(opening))
	}
	if pasted, err := Parse(rest); err == nil && len(pasted.Steps) == 0 {
		return ""
	}
	return rest
}

// replaces reports whether a file that is written whole holds a new plan, and not another version of one in flight.
func (l *Ledger) replaces(f *evidence.Fact) bool {
	known := l.trackAt(f.Path)
	if known == nil {
		return true
	} else if known.InForce() && !known.Finished || f.Entry.Kind != evidence.FileWrite {
		return false
	}
	written, err := Parse(f.Changes[0].New)
	return err == nil && written.Title != known.Plan().Title
}

// admit makes a plan that has arrived the one at hand.
func (l *Ledger) admit(t *Track, e *evidence.Entry) {
	if t == nil {
		return
	}
	known := l.trackAt(t.Path)
	if t.Unread {
		if i := slices.IndexFunc(l.Tracks, func(k *Track) bool { return k.Path != "" && sameFile(k.Path, l.log.Relative(t.Path)) }); known == nil && i >= 0 {
			known = l.Tracks[i]
		}
		if known != nil {
			known.Standing, known.Asked = inForce, true
			l.turnTo(known)
			return
		}
	}
	switch {
	case t.Baseline != "":
	case known != nil:
		t.Baseline = known.Text()
	case t.Path != "":
		t.Baseline = l.source.ReadPlan(t.Path)
	}
	t.ledger, t.Dir, t.Frozen = l, e.Call().Dir, t.Approved
	t.Marks, t.Changed, t.Runs = map[string]Mark{}, map[string]Change{}, map[string]Run{}
	if known != nil {
		// Plan mode uses one file for all of a session's plans. Only a revision keeps the work done.
		if known.Plan().Title == t.Plan().Title && known.Started {
			t.Changed, t.Runs, t.Marks, t.Blind, t.Suspect = known.Changed, known.Runs, known.Marks, known.Blind, known.Suspect
		}
		l.Tracks = slices.DeleteFunc(l.Tracks, func(k *Track) bool { return k == known })
	}
	busy := l.Current()
	l.turnTo(t)
	if t.Asked {
		return
	}
	// A plan that is written late describes work of its turn too.
	for _, file := range l.TurnEdits {
		if t.names(file) {
			t.Changed[file] = Change{At: l.Clock, Net: 1}
		}
	}
	// One that is written in the course of another is for later.
	if busy != nil && busy.Started && !busy.Finished && busy.Standing == inForce {
		l.turnTo(busy)
	}
}

// readBack takes the text of a plan that the agent was pointed at from its first reading, which is older than the file as it is now.
func (l *Ledger) readBack(e *evidence.Entry) {
	if l.Seeking && !e.Helper && e.Succeeded() && l.trackAt(e.Call().Path) == nil && l.source.IsPlanFile(e.Call().Path) {
		l.admit(&Track{Path: e.Call().Path, Unread: true}, e)
	}
	t := l.Current()
	if t == nil || !t.Unread || !e.Succeeded() || !sameFile(e.Call().Path, strings.TrimPrefix(l.log.Relative(t.Path), "~")) {
		return
	}
	var text strings.Builder
	for line := range strings.Lines(e.Result().Output) {
		numbered := strings.TrimLeft(line, " ")
		rest := strings.TrimLeft(numbered, "0123456789")
		if rest == numbered || text.Len() == 0 && numbered[:len(numbered)-len(rest)] != "1" {
			break
		}
		text.WriteString(strings.TrimPrefix(strings.TrimPrefix(rest, "\t"), "→"))
	}
	// A reading of part of the file is no better than the file.
	if t.Path = e.Call().Path; text.Len() > len(t.Baseline)/2 {
		t.rebase(text.String())
	}
}
