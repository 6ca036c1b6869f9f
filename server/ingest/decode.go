package ingest

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-faster/jx"

	"stopgate/agent/event"
)

// decoder reads events without reflection, and notes whether one had fields that [event.Event] lacks.
type decoder struct {
	jx      jx.Decoder
	unknown bool
	// beyondStop and beyondRequest note a field that the one or the other does not have today.
	beyondStop, beyondRequest bool
}

// object decodes each field into what target returns for its name. A nil target marks an unknown field.
func (d *decoder) object(target func(field []byte) any) error {
	return d.jx.ObjBytes(func(_ *jx.Decoder, field []byte) error {
		if err := d.value(target(field)); err != nil {
			return fmt.Errorf("%.40q: %w", field, err)
		}
		return nil
	})
}

func (d *decoder) value(target any) (err error) {
	if d.jx.Next() == jx.Null {
		return d.jx.Null()
	}
	switch v := target.(type) {
	case *string:
		*v, err = d.jx.Str()
	case *int:
		*v, err = d.jx.Int()
	case *int64:
		*v, err = d.jx.Int64()
	case *bool:
		*v, err = d.jx.Bool()
	case *time.Time:
		var text []byte
		if text, err = d.jx.StrBytes(); err == nil {
			err = v.UnmarshalText(text)
		}
	case *[]event.Finding:
		err = d.jx.Arr(func(*jx.Decoder) error {
			*v = append(*v, event.Finding{})
			return d.object(func(field []byte) any { return findingField(&(*v)[len(*v)-1], field) })
		})
	case **event.Request:
		*v = new(event.Request)
		err = d.object(func(field []byte) any { return requestField(*v, field) })
	case **event.Plan:
		*v = new(event.Plan)
		err = d.object(func(field []byte) any { return planField(*v, field) })
	case **event.Handoff:
		*v = new(event.Handoff)
		err = d.object(func(field []byte) any { return handoffField(*v, field) })
	default:
		d.unknown, err = true, d.jx.Skip()
	}
	return err
}

// decode reads the fields that the given function knows.
func (d *decoder) decode(raw []byte, e *event.Event, fields func(*event.Event, []byte) any) error {
	d.jx.ResetBytes(raw)
	d.unknown, d.beyondStop, d.beyondRequest, *e = false, false, false, event.Event{}
	err := d.object(func(field []byte) any {
		d.note(field)
		return fields(e, field)
	})
	if err == nil && d.jx.Skip() != io.EOF { //nolint:errorlint // A wrapped EOF means trailing text.
		return errors.New("more follows the event")
	}
	return err
}

func (d *decoder) note(field []byte) {
	switch string(field) {
	case "id", "type", "time", "session", "project", "model":
	case "code", "verdict", "action", "findings", "attempt", "policy", "micros", "client":
		d.beyondRequest = true
	case "request":
		d.beyondStop = true
	default:
		d.beyondStop, d.beyondRequest = true, true
	}
}

// stray reports whether the event had a field for which its type has no column.
func (d *decoder) stray(kind event.Type) bool {
	if kind == event.TypeRequest {
		return d.beyondRequest
	}
	return d.beyondStop
}

// commonField knows the fields that mean the same in an event of any type, present or future.
func commonField(e *event.Event, field []byte) any {
	switch string(field) {
	case "id":
		return &e.ID
	case "type":
		return (*string)(&e.Type)
	case "time":
		return &e.Time
	case "session":
		return &e.Session
	case "project":
		return &e.Project
	case "model":
		return &e.Model
	}
	return nil
}

func eventField(e *event.Event, field []byte) any {
	switch string(field) {
	case "code":
		return (*string)(&e.Code)
	case "phase":
		return &e.Phase
	case "source":
		return &e.Source
	case "verdict":
		return (*string)(&e.Verdict)
	case "action":
		return (*string)(&e.Action)
	case "findings":
		return &e.Findings
	case "attempt":
		return &e.Attempt
	case "policy":
		return &e.Policy
	case "micros":
		return &e.Micros
	case "client":
		return &e.Client
	case "stop":
		return &e.Stop
	case "result":
		return (*string)(&e.Result)
	case "sentence":
		return &e.Sentence
	case "request":
		return &e.Request
	case "plan":
		return &e.Plan
	case "handoff":
		return &e.Handoff
	case "until":
		return &e.Until
	}
	return commonField(e, field)
}

func findingField(f *event.Finding, field []byte) any {
	switch string(field) {
	case "rule":
		return &f.Rule
	case "version":
		return &f.Version
	case "mode":
		return (*string)(&f.Mode)
	}
	return nil
}

func requestField(r *event.Request, field []byte) any {
	switch string(field) {
	case "input":
		return &r.Input
	case "output":
		return &r.Output
	case "cache_read":
		return &r.CacheRead
	case "cache_write_5m":
		return &r.CacheWrite5m
	case "cache_write_1h":
		return &r.CacheWrite1h
	case "fast":
		return &r.Fast
	case "us":
		return &r.US
	case "blocked_by":
		return &r.BlockedBy
	}
	return nil
}

func planField(p *event.Plan, field []byte) any {
	switch string(field) {
	case "id":
		return &p.ID
	case "steps":
		return &p.Steps
	case "proved":
		return &p.Proved
	case "open":
		return &p.Open
	case "dropped":
		return &p.Dropped
	case "manual":
		return &p.Manual
	}
	return nil
}

func handoffField(h *event.Handoff, field []byte) any {
	switch string(field) {
	case "to":
		return &h.To
	case "context":
		return &h.Context
	case "fresh":
		return &h.Fresh
	}
	return nil
}
