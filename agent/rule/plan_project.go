package rule

import (
	"slices"
	"strings"
	"time"

	"stopgate/agent/evidence"
	"stopgate/agent/plan"
	"stopgate/agent/secret"
)

const (
	// maxNotes is how many unfinished plans a project remembers, and noteLife for how long they are recent.
	maxNotes = 5
	noteLife = 14 * 24 * time.Hour
	// maxTrailEntries is how far back from an API error the turn's prompt and edits are looked for.
	maxTrailEntries = 400
)

// ProjectMemory is what one session of a project leaves for the next.
type ProjectMemory struct {
	// Plans are the unfinished ones, the newest last.
	Plans []PlanNote `json:"plans,omitempty"`
	// Session and Transcript are those of the last session to start, until it ends in good order.
	Session    string `json:"session,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	// Crumb is the API error that ended a turn, until a start has told of it. Told is when one last did.
	Crumb *Crumb    `json:"crumb,omitempty"`
	Told  time.Time `json:"told,omitzero"`
}

// PlanNote is how an unfinished plan stood.
type PlanNote struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Path    string    `json:"path,omitempty"`
	Session string    `json:"session"`
	Time    time.Time `json:"time"`
	// Progress words the open steps, and Done holds the keys of the others.
	Progress string   `json:"progress"`
	Done     []string `json:"done,omitempty"`
}

// Crumb is an API error, and what the agent was doing.
type Crumb struct {
	Session string    `json:"session"`
	Time    time.Time `json:"time"`
	Error   string    `json:"error"`
	Doing   string    `json:"doing,omitempty"`
}

func (p *ProjectMemory) forget(id string) {
	p.Plans = slices.DeleteFunc(p.Plans, func(n PlanNote) bool { return n.ID == id })
}

func (p *ProjectMemory) note(tally *plan.Tally, session string, now time.Time) {
	note := PlanNote{ID: planID(tally.Track), Name: tally.Track.Name(), Path: tally.Track.Path, Session: session, Time: now}
	open := slices.DeleteFunc(tally.In(plan.Open), tally.Declared)
	if p.forget(note.ID); len(open) == 0 || tally.Track.Cancelled() {
		return
	}
	note.Progress = secret.Redact(counted(len(open), "step") + " open: " + stepNames(open))
	for _, row := range tally.In(plan.Done) {
		note.Done = append(note.Done, row.Step.Key())
	}
	p.Plans = append(p.Plans[max(0, len(p.Plans)-maxNotes+1):], note)
}

// credit marks the steps of a plan that another session did.
func (p *ProjectMemory) credit(track *plan.Track, session string) {
	track.Recalled = true
	id := planID(track)
	for _, note := range p.Plans {
		for i := range track.Plan().Steps {
			if step := &track.Plan().Steps[i]; note.ID == id && note.Session != session && slices.Contains(note.Done, step.Key()) {
				track.Mark(step, plan.Earlier)
			}
		}
	}
}

func (p *ProjectMemory) drop(crumb *Crumb) {
	if crumb != nil && crumb.Time.After(p.Told) {
		p.Crumb = crumb
	}
}

// recovered forgets the API error of a session that has gone on since.
func (p *ProjectMemory) recovered(session string) {
	if p.Crumb != nil && p.Crumb.Session == session {
		p.Crumb = nil
	}
}

// leaveTrail notes how things stand when a turn or a session ends without a stop.
func leaveTrail(in *Input) (Remark, error) {
	if in.World == nil || in.Helper != "" {
		return Remark{}, nil
	}
	var crumb *Crumb
	if in.Event == evidence.StopFailure {
		crumb = &Crumb{Session: in.Session, Time: in.Now, Error: shorten(secret.Redact(in.Source + " " + in.Text))}
	}
	// A session in which nothing was said has no transcript.
	log, logErr := in.Log()
	if logErr == nil && crumb != nil {
		crumb.Doing = lastDoing(log)
	} else if logErr == nil {
		crumb = crumbIn(log, in.Session)
	}
	in.Memory.Plan.Crumb = crumb != nil
	err := in.World.Recall(func(project *ProjectMemory) {
		if project.drop(crumb); in.Event == evidence.SessionEnd && project.Session == in.Session {
			project.Session, project.Transcript = "", ""
		}
	})
	if err != nil || logErr != nil || in.dormant() {
		return Remark{}, stateFault(err)
	}
	// A plan that cannot be read has been reported at a stop.
	if track, _ := in.Plan(); track != nil && !track.Finished {
		if tally, _ := in.Tally(); tally != nil {
			events, err := report(in, tally)
			return Remark{Events: events}, err
		}
	}
	return Remark{}, nil
}

// crumbIn returns the API error with which a session's history ends, or nil.
func crumbIn(log *evidence.Log, session string) *Crumb {
	for e := range log.Entries() {
		if e.Kind == evidence.APIError && !e.Helper {
			return &Crumb{Session: session, Time: e.Time.UTC(), Error: shorten(secret.Redact(e.Call().Text)), Doing: lastDoing(log)}
		} else if !e.Helper {
			break
		}
	}
	return nil
}

// lastDoing words the last turn's request and its last edit.
func lastDoing(log *evidence.Log) string {
	var request, edit string
	seen := 0
	log.InTurn(func(f *evidence.Fact) bool {
		if f.Entry.Kind == evidence.Prompt {
			request = "It was answering " + quote(secret.Redact(f.Entry.Call().Text)) + "."
		} else if f.Role == evidence.Edit && f.Path != "" && edit == "" {
			edit = "Its last edit was to " + log.Relative(f.Path) + "."
		}
		seen++
		return seen > maxTrailEntries
	})
	return strings.TrimSpace(request + " " + edit)
}
