package journal

import (
	"encoding/json"
	"fmt"
	"hash/adler32"
	"io"

	"github.com/go-faster/jx"

	"stopgate/agent/event"
)

// Position is a place between two lines. The zero value is before the first.
type Position struct {
	Segment int64 `json:"segment"`
	Offset  int64 `json:"offset"`
	// Length and Sum describe the line that ends at Offset. A power cut can
	// shorten a segment, which then grows back past Offset with other records.
	Length int64  `json:"length"`
	Sum    uint32 `json:"sum"`
}

// Line is a record of which only the fields that select it have been decoded.
type Line struct {
	// Torn marks what is left of a record that was cut short or damaged. Only Next is set.
	Torn bool
	// Next is the position after the line.
	Next Position
	// Event is the wire event exactly as it was written, whichever version wrote it.
	Event json.RawMessage

	ID, Session, Project string
	Type                 event.Type
	Enrolment, Visited   string

	text []byte
}

// Record decodes the rest of the line.
func (l Line) Record() (Record, error) {
	var s stored
	if err := json.Unmarshal(l.text, &s); err != nil {
		return Record{}, fmt.Errorf("decode a journal record: %w", err)
	}
	return Record{s.Event, s.Enrolment, s.Visited, s.Detail}, nil
}

// parseLine reads the text that ends at the given offset.
func parseLine(text []byte, segment, end int64) Line {
	next := Position{segment, end, int64(len(text)), adler32.Checksum(text)}
	line := Line{Next: next, text: text}
	d := jx.DecodeBytes(text)
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		switch string(key) {
		case "event":
			var raw jx.Raw
			raw, err = d.Raw()
			line.Event = json.RawMessage(raw)
		case "enrolment":
			line.Enrolment, err = d.Str()
		case "visited":
			line.Visited, err = d.Str()
		default:
			err = d.Skip()
		}
		return err
	})
	if err != nil || d.Skip() != io.EOF || line.parseEvent() != nil || line.ID == "" { //nolint:errorlint // A wrapped EOF means trailing text.
		return Line{Torn: true, Next: next}
	}
	return line
}

func (l *Line) parseEvent() error {
	return jx.DecodeBytes(l.Event).ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		switch string(key) {
		case "id":
			l.ID, err = d.Str()
		case "type":
			var word string
			word, err = d.Str()
			l.Type = event.Type(word)
		case "session":
			l.Session, err = d.Str()
		case "project":
			l.Project, err = d.Str()
		default:
			err = d.Skip()
		}
		return err
	})
}
