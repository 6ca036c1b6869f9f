package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
	"stopgate/agent/worktree"
)

// editedFile is one edit that an agent made.
type editedFile struct {
	Time    time.Time `json:"time"`
	Project string    `json:"project"`
	Session string    `json:"session"`
	File    string    `json:"file"`
}

// listEdits prints the edits in the transcripts, oldest first. Paths are never journalled, so that none can be sent.
func (f logFlags) listEdits(cmd *cobra.Command) error {
	configDir, err := claude.ConfigDir()
	if err != nil {
		return err
	}
	sessions, err := sessionsByAge(configDir)
	var edits []editedFile
	for _, s := range sessions {
		if f.limit > 0 && len(edits) == f.limit && s.changed.Before(edits[0].Time) {
			break
		}
		found, readErr := f.editsIn(s.path)
		if err, edits = errors.Join(err, readErr), append(edits, found...); f.limit > 0 {
			edits = inOrder(edits)
			edits = edits[max(0, len(edits)-f.limit):]
		}
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	encoder := json.NewEncoder(plainJSON{out})
	encoder.SetEscapeHTML(false)
	for _, e := range inOrder(edits) {
		if f.json {
			_ = encoder.Encode(e) // Flush reports it.
		} else {
			fmt.Fprintf(out, "%s  %-8.8s  %s  %s\n", localTime(e.Time), e.Session, plainLine(cmp.Or(e.Project, "-")), plainLine(e.File))
		}
	}
	if len(edits) == 0 && !f.json {
		fmt.Fprintf(cmd.ErrOrStderr(), "No edits in the transcripts under %s.\n", configDir)
	}
	return errors.Join(err, out.Flush())
}

// inOrder sorts edits by time, and drops the copies that a fork holds.
func inOrder(edits []editedFile) []editedFile {
	slices.SortStableFunc(edits, func(a, b editedFile) int { return a.Time.Compare(b.Time) })
	seen := map[editedFile]bool{}
	return slices.DeleteFunc(edits, func(e editedFile) bool {
		e.Session = ""
		copied := seen[e]
		seen[e] = true
		return copied
	})
}

// editsIn returns a session's newest edits, oldest first, if the flags select the session.
func (f logFlags) editsIn(path string) (edits []editedFile, err error) {
	id := event.SessionID(sessionOfTranscript(path))
	if !strings.HasPrefix(id, f.session) {
		return nil, nil
	}
	transcript, err := claude.Open(path, "")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer transcript.Close()
	origin := transcript.Origin()
	project := worktree.Project(origin)
	if f.project != "" && !policy.MatchAny([]string{policy.Pattern(f.project)}, project) {
		return nil, nil
	}
	log := evidence.NewLog(transcript, policy.Layout{}, worktree.Root(origin), origin)
	for e := range log.Entries() {
		for _, fact := range slices.Backward(log.FactsOf(e)) {
			if fact.Role == evidence.Edit && fact.Path != "" && e.Answered && !strings.HasPrefix(fact.Path, "/dev/") {
				edits = append(edits, editedFile{e.Time.UTC(), project, id, log.Relative(fact.Path)})
			}
		}
		if e.Forget(); f.limit > 0 && len(edits) >= f.limit {
			break
		}
	}
	slices.Reverse(edits)
	return edits, transcript.Err()
}
