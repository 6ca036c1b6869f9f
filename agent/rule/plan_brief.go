package rule

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"stopgate/agent/evidence"
	"stopgate/agent/plan"
)

const (
	scratchpad = "scratchpad.md"
	// maxBriefRunes leaves room under the client's 10,000 for an API error and for what other rules add.
	maxBriefRunes = 8500
	// maxDeadEndRunes and maxContextRunes are the shares of the dead ends and of the state of things. The open steps get the rest.
	maxDeadEndRunes = 2000
	maxContextRunes = 2000
	// minStepRunes is a step's name and remedy.
	minStepRunes = 160
)

// brief gives a session that starts, resumes or was compacted what it needs to carry on.
func brief(in *Input) (Remark, error) {
	if in.World == nil || !in.speaks(followThrough...) {
		return Remark{}, nil
	}
	var (
		own   string
		crumb *Crumb
		err   error
	)
	fresh := in.Source == "startup" || in.Source == "clear"
	if !fresh {
		if own, err = planBrief(in); errors.Is(err, fs.ErrNotExist) {
			err = nil
		} else if in.log != nil {
			crumb = crumbIn(in.log, in.Session)
		}
	}
	if in.Source == "compact" {
		return Remark{Context: own}, err
	}
	var notes []PlanNote
	recallErr := in.World.Recall(func(project *ProjectMemory) {
		if project.Session != "" && project.Session != in.Session {
			catchUp(in, project)
		}
		project.drop(crumb)
		project.Plans = slices.DeleteFunc(project.Plans, func(n PlanNote) bool { return in.Now.Sub(n.Time) > noteLife })
		if crumb, notes = project.Crumb, project.Plans; crumb != nil {
			project.Crumb, project.Told = nil, in.Now
		}
		project.Session, project.Transcript = in.Session, in.Transcript
	})
	if fresh {
		own = unfinished(in, notes)
	}
	return Remark{Context: strings.TrimSpace(crumb.tell(in) + "\n\n" + own)}, errors.Join(err, stateFault(recallErr))
}

// catchUp looks at the last session's transcript for an API error whose hooks were killed.
func catchUp(in *Input, project *ProjectMemory) {
	in.World.Visit(project.Session, project.Transcript, func(log *evidence.Log) {
		crumb := crumbIn(log, project.Session)
		if project.drop(crumb); crumb == nil || project.Crumb != crumb {
			return
		}
		source := planSource{in.World}
		if first, found := plan.FirstArrival(log, source, 0); found {
			var ledger plan.Ledger
			if ledger.Update(log, source, first); ledger.Current() != nil {
				project.note(ledger.Current().Tally(in.World, nil), project.Session, crumb.Time)
			}
		}
	})
}

func (c *Crumb) tell(in *Input) string {
	if c == nil || in.Now.Sub(c.Time) > noteLife {
		return ""
	}
	text := "stopgate: an API error ended the last turn in this project at " + c.Time.Format("2006-01-02 15:04 UTC") + " (" + c.Error + "), so its work may be unfinished and unchecked. "
	if c.Session != in.Session {
		return text + strings.TrimSpace(c.Doing+" If the user wants it finished, resume from there; `claude --resume "+shorten(c.Session)+"` has the whole conversation.")
	}
	return text + strings.TrimSpace(c.Doing+" Resume from there.")
}

// unfinished tells a new session of the project's recent plans, which are not its own unless the user says so.
func unfinished(in *Input, notes []PlanNote) string {
	var list strings.Builder
	for _, note := range slices.Backward(notes) {
		if note.Path == "" || in.World.ReadPlan(note.Path) != "" {
			fmt.Fprintf(&list, "- %s (%s): %s\n", note.Name, note.Time.Format("2006-01-02"), note.Progress)
		}
	}
	if list.Len() == 0 {
		return ""
	}
	text := "stopgate: earlier sessions left these plans unfinished. Take one up only if the user asks.\n" + list.String()
	files, behind := in.World.Unsaved()
	if files > 0 {
		text += "Uncommitted: " + counted(files, "file") + ". "
	}
	if behind > 0 {
		text += "The branch is " + counted(behind, "commit") + " behind, as of the last fetch."
	}
	return text
}

// planBrief restates the session's own plan.
func planBrief(in *Input) (string, error) {
	track, err := in.Plan()
	if track == nil && in.plans.ledger != nil && in.plans.ledger.Planning {
		return "stopgate: the phase is planning. " + planningRules + " The plan goes in " + in.plans.ledger.PlanFile + ".", err
	} else if track == nil || track.Cancelled() || track.Finished && !track.InForce() {
		return "", err
	}
	if track.Err() != nil {
		_, err = in.readablePlan()
		return "", err
	}
	tally := track.Tally(in.World, nil)
	open := tally.In(plan.Open)
	head := plan.Shorten(situation(in, tally, open), maxContextRunes+len(counting))
	tail := deadEnds(in, track)
	return head + openSteps(open, maxBriefRunes-utf8.RuneCountInString(head+tail)) + tail, err
}

const planningRules = "Change no code until the user has approved the plan or told you to build it."

func situation(in *Input, tally *plan.Tally, open []plan.Row) string {
	track, ledger := tally.Track, tally.Track.Ledger()
	text := "stopgate: this session's plan is " + track.Name() + "."
	if track.Path != "" {
		text = "stopgate: this session's plan is " + track.Path + ". Reread it instead of trusting your memory or a summary."
	}
	if !track.InForce() {
		text += " The user has since turned to something else, so take it up only if asked."
	}
	switch building := slices.ContainsFunc(open, func(row plan.Row) bool { return len(row.Unchanged) > 0 || len(row.Proofs)+len(row.Step.Checks) == 0 }); {
	case ledger.Planning || !track.Started && !track.Asked:
		text += "\nPhase: planning. " + planningRules
	case building:
		text += "\nPhase: building. Do every open step, and drop none without the user's word. " + counting + in.checklistRule()
	default:
		text += "\nPhase: verifying. Run what is open and fix what fails before you call the plan done. " + counting + in.checklistRule()
	}
	text += fmt.Sprintf("\n%d of %d steps are done and %d open.\nLast check: %s.", len(tally.In(plan.Done)), len(tally.Rows), len(open), ledger.LastCheck())
	var files []string
	for _, file := range slices.Backward(ledger.InHand) {
		files = append(files, track.Relative(file))
	}
	if files != nil {
		text += "\nFiles in hand: " + strings.Join(files, ", ") + "."
	}
	return text
}

// openSteps writes the open steps in full. Where they do not fit, the first ones get what the names of the others leave.
func openSteps(open []plan.Row, room int) string {
	if len(open) == 0 {
		return ""
	}
	const more = "\n\nMore steps are open: `stopgate plan tally` lists them."
	text := "\n\nOpen steps:"
	room -= len(text) + len(more)
	for i, row := range open {
		if room < minStepRunes {
			return text + more
		}
		step := "\n\n[step " + row.Step.Number + plan.Arrow + shorten(row.Remedy) + "]\n" + strings.TrimSpace(row.Step.Text)
		step = plan.Shorten(step, max(minStepRunes, room-minStepRunes*(len(open)-1-i)))
		text, room = text+step, room-utf8.RuneCountInString(step)
	}
	return text
}

func deadEnds(in *Input, track *plan.Track) string {
	if track.Path == "" {
		return ""
	}
	section := plan.SectionIn(in.World.ReadPlan(path.Join(path.Dir(track.Path), scratchpad)), "dead ends", "dead end")
	if section == nil || section.Text == "" {
		return ""
	}
	return "\n\nDead ends, from " + scratchpad + " (do not try them again):\n" + plan.Shorten(section.Text, maxDeadEndRunes)
}
