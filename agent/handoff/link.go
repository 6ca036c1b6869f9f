package handoff

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/home"
)

const linkFolder = "handoffs"

// Link joins the session in which a plan was made to the one that builds it.
type Link struct {
	// From is the planning session's id. It is empty for a hand-off that a person made outside one.
	From string `json:"from"`
	event.Handoff
}

func linkPath(dir home.Dir, to string) string {
	return dir.Path(linkFolder, event.SessionID(to)+".json")
}

// Save stores the link under the building session's id.
func (l Link) Save(dir home.Dir) error { return home.Save(linkPath(dir, l.To), l) }

// Load returns the link to a building session, if it is one.
func Load(dir home.Dir, to string) (link Link, found bool, err error) {
	found, err = home.Load(linkPath(dir, to), &link)
	return link, found, err
}

// Links returns every link, beside the errors of those that cannot be read.
func Links(dir home.Dir) (links []Link, err error) {
	entries, err := os.ReadDir(dir.Path(linkFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if to, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			link, found, loadErr := Load(dir, to)
			if err = errors.Join(err, loadErr); found {
				links = append(links, link)
			}
		}
	}
	return links, err
}

// Event returns what the team is told of the link. It may be told again when Fresh is known.
func (l Link) Event() event.Event {
	return event.Event{Type: event.TypeHandoff, Session: event.SessionID(l.From), Handoff: &l.Handoff}
}

// PromptSizes returns the size of the prompt in a transcript's first and last request, or 0 without one.
func PromptSizes(transcript string) (first, last int64, err error) {
	_, err = claude.ReadRequests(transcript, claude.RequestCursor{}, func(r claude.Request) {
		if size := r.Prompt(); size > 0 {
			if last = size; first == 0 {
				first = size
			}
		}
	})
	return first, last, err
}

// ApprovedPlan returns the file of the plan that a session had approved last, or "".
func ApprovedPlan(history evidence.History) string {
	for e := range history.Landmarks() {
		if e.Kind == evidence.PlanExit && e.Succeeded() {
			return cmp.Or(e.Result().PlanPath, e.Call().Path)
		}
	}
	return ""
}

// NewSession returns a random UUID, which is the form that the client wants of a session's id.
func NewSession() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
