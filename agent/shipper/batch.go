package shipper

import (
	"encoding/json"
	"iter"
	"runtime"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
)

// maxBatchBytes leaves room under the server's limit for the last event and the envelope.
const maxBatchBytes = event.MaxBatchBytes / 2

// stretch is a run of journal lines, sorted by what becomes of them.
type stretch struct {
	events []json.RawMessage
	// oversized events would be refused, so they are not sent.
	oversized []json.RawMessage
	torn      int64
	end       journal.Position
	// full says that more lines may follow.
	full bool
}

// nextStretch reads from a position until it has a batch of at most limit events.
func (m *membership) nextStretch(dir home.Dir, after journal.Position, limit int) (stretch, error) {
	s, size := stretch{events: []json.RawMessage{}, end: after}, 0
	for line, err := range journal.Lines(dir, after) {
		if err != nil {
			return stretch{}, err
		}
		switch s.end = line.Next; {
		case line.Torn:
			s.torn++
		case !m.sends(line):
			continue
		case len(line.Event) > event.MaxEventBytes:
			s.oversized = append(s.oversized, line.Event)
		default:
			s.events = append(s.events, line.Event)
		}
		size += len(line.Event) + len(",")
		if s.full = len(s.events) >= limit || size >= maxBatchBytes; s.full {
			break
		}
	}
	return s, nil
}

// waiting yields the events after a position that are to be sent.
func (m *membership) waiting(dir home.Dir, after journal.Position) iter.Seq2[json.RawMessage, error] {
	return func(yield func(json.RawMessage, error) bool) {
		for line, err := range journal.Lines(dir, after) {
			if (err != nil || m.sends(line) && len(line.Event) <= event.MaxEventBytes) && !yield(line.Event, err) {
				return
			}
		}
	}
}

func (m *membership) backlog(dir home.Dir, after journal.Position) (events int64, err error) {
	for _, err := range m.waiting(dir, after) {
		if err != nil {
			return events, err
		}
		events++
	}
	return events, nil
}

func (m *membership) machine(p progress, backlog int64) event.Machine {
	return event.Machine{
		ID: m.Enrolment, Name: m.Name, OS: runtime.GOOS, Arch: runtime.GOARCH, Agent: event.Version, Policy: m.team.Version,
		Backlog: backlog, Dropped: p.Dropped.Total(), Quarantined: p.Quarantined, Ephemeral: m.Ephemeral,
	}
}

// trimJournal trims even if the enrolment's file is damaged. Its caller holds the delivery lock.
func trimJournal(dir home.Dir) error {
	m, err := loadMembership(dir)
	if err != nil {
		// Joining again goes on from the link, so what is evicted meanwhile still counts.
		_, _ = home.Load(dir.Path(teamFolder, linkFile), &m.link)
	}
	return m.trim(dir, journal.MaxBytes)
}

// trim holds the journal to its size cap. Shipped segments are the oldest, so
// they go first; whatever else goes is counted before it is removed.
func (m *membership) trim(dir home.Dir, limit int64) error {
	return journal.Trim(dir, limit, func(next journal.Position) error {
		if !m.joined() {
			return nil
		}
		p := loadProgress(dir, m.link)
		for line, err := range journal.Lines(dir, p.Cursor) {
			if err != nil {
				return err
			}
			if line.Next.Segment >= next.Segment {
				break
			}
			if line.Torn {
				p.Dropped.Torn++
			} else if m.sends(line) {
				p.Dropped.Evicted++
			}
			p.Cursor, p.Reported = line.Next, false
		}
		return p.save(dir)
	})
}
