package ingest

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"stopgate/agent/event"
	"stopgate/agent/price"
	"stopgate/server/store"
)

// Limits on one event, beside those in package event.
const (
	// MaxWordBytes bounds ids, names and versions, at twice what an agent sends.
	MaxWordBytes = 200
	// MaxNesting bounds the depth of unknown fields; today's events have three levels.
	MaxNesting = 32
	// MaxTokens bounds one class of one request, at a hundred of the largest context windows.
	MaxTokens = 100_000_000
	// MaxCount bounds attempts, versions and plan steps.
	MaxCount = 1_000_000_000
	// MaxMicros bounds a hook's latency. A laptop can sleep through a hook, so a longer one is cut and not refused.
	MaxMicros = 600_000_000
)

// The reasons for refusing an event.
const (
	reasonTooLarge  = "too_large"
	reasonMalformed = "malformed"
	reasonMissing   = "missing_field"
	reasonRange     = "out_of_range"
)

type refusal struct{ reason, detail string }

// accept decodes and checks one event.
func (d *decoder) accept(raw []byte, at clocks) (store.Event, *refusal) {
	e := store.Event{Raw: raw}
	if len(raw) > event.MaxEventBytes {
		return e, &refusal{reasonTooLarge, fmt.Sprintf("the event is over %d bytes", event.MaxEventBytes)}
	}
	if !utf8.Valid(raw) {
		return e, &refusal{reasonMalformed, "the event is not UTF-8"}
	}
	err := d.decode(raw, &e.Event, eventField)
	if err != nil || !slices.Contains(store.EventTypes, e.Type) {
		// A newer type may use a known field's name for something else.
		if d.decode(raw, &e.Event, commonField) == nil && !slices.Contains(store.EventTypes, e.Type) {
			err = nil
		}
	}
	if err != nil {
		return e, &refusal{reasonMalformed, err.Error()}
	}
	if e.Unknown = d.unknown || d.stray(e.Type); e.Unknown && !shallow(jx.DecodeBytes(raw), MaxNesting) {
		return e, &refusal{reasonTooLarge, fmt.Sprintf("the event is nested over %d deep", MaxNesting)}
	}
	e.Key, e.StopKey = parseID(e.ID), parseID(e.Stop)
	if field := missing(&e); field != "" {
		return e, &refusal{reasonMissing, field}
	}
	if no := bounded(&e.Event); no != nil {
		return e, no
	}
	if e.Type == event.TypePause && !e.Until.IsZero() && !e.Until.After(e.Time) {
		e.Code = store.Resumed
	}
	dated := e.Time
	if e.Time, e.WrongClock = at.correct(dated); e.WrongClock && !dated.IsZero() && !e.Until.IsZero() {
		e.Until = e.Time.Add(e.Until.Sub(dated))
	}
	if e.Micros < 0 || e.Micros > MaxMicros {
		e.Micros, e.Unknown = min(max(e.Micros, 0), MaxMicros), true
	}
	e.Model = price.Canonical(e.Model)
	return e, nil
}

// missing names what an event of its type cannot do without, if it lacks any.
func missing(e *store.Event) string {
	switch {
	case !e.Key.Valid:
		return "id must be 32 hexadecimal digits"
	case e.Type == "":
		return "type is empty"
	case e.Type == event.TypeRequest && e.Request == nil:
		return "request is absent"
	case e.Type == event.TypePlan && e.Plan == nil:
		return "plan is absent"
	case e.Type == event.TypeHandoff && e.Handoff == nil:
		return "handoff is absent"
	case e.Type == event.TypeResult && e.Result == "":
		return "result is empty"
	case (e.Type == event.TypeResult || e.Type == event.TypeDispute) && !e.StopKey.Valid:
		return "stop must be 32 hexadecimal digits"
	}
	return ""
}

// bounds remembers the first value that was out of them.
type bounds struct{ *refusal }

func (b *bounds) text(field string, limit int, values ...string) {
	for _, value := range values {
		switch {
		case b.refusal != nil:
		case len(value) > limit:
			b.refusal = &refusal{reasonTooLarge, fmt.Sprintf("%s is over %d bytes", field, limit)}
		case strings.IndexByte(value, 0) >= 0 || !utf8.ValidString(value):
			b.refusal = &refusal{reasonMalformed, field + " holds a NUL or is not UTF-8"}
		}
	}
}

func (b *bounds) count(field string, limit int64, values ...int64) {
	for _, value := range values {
		if b.refusal == nil && (value < 0 || value > limit) {
			b.refusal = &refusal{reasonRange, fmt.Sprintf("%s is not between 0 and %d", field, limit)}
		}
	}
}

func bounded(e *event.Event) *refusal {
	var b bounds
	b.text("project", event.MaxProjectBytes, e.Project)
	// A sentence is kept only within the event's JSON, where a NUL is escaped.
	b.count("the length of sentence", event.MaxSentenceBytes, int64(len(e.Sentence)))
	b.text("session", MaxWordBytes, e.Session)
	b.text("model", MaxWordBytes, e.Model)
	b.text("client", MaxWordBytes, e.Client)
	b.text("a keyword", MaxWordBytes, string(e.Type), string(e.Code), e.Phase, e.Source, string(e.Verdict), string(e.Action), string(e.Result))
	b.count("attempt or policy", MaxCount, int64(e.Attempt), int64(e.Policy))
	for _, f := range e.Findings {
		b.text("a finding's rule or mode", MaxWordBytes, f.Rule, string(f.Mode))
		b.count("a finding's version", MaxCount, int64(f.Version))
	}
	if r := e.Request; r != nil {
		b.text("blocked_by", MaxWordBytes, r.BlockedBy)
		b.count("a token count", MaxTokens, r.Input, r.Output, r.CacheRead, r.CacheWrite5m, r.CacheWrite1h)
	}
	if p := e.Plan; p != nil {
		b.text("plan.id", MaxWordBytes, p.ID)
		b.count("a step count", MaxCount, int64(p.Steps), int64(p.Proved), int64(p.Open), int64(p.Dropped), int64(p.Manual))
	}
	if h := e.Handoff; h != nil {
		b.text("handoff.to", MaxWordBytes, h.To)
		b.count("a token count", MaxTokens, h.Context, h.Fresh)
	}
	return b.refusal
}

// shallow reports whether a valid JSON value has at most the given levels of objects and arrays.
func shallow(d *jx.Decoder, levels int) bool {
	inner := func(d *jx.Decoder) error {
		if !shallow(d, levels-1) {
			return errTooDeep
		}
		return nil
	}
	switch d.Next() {
	case jx.Object:
		return levels > 0 && d.ObjBytes(func(d *jx.Decoder, _ []byte) error { return inner(d) }) == nil
	case jx.Array:
		return levels > 0 && d.Arr(inner) == nil
	default:
		return d.Skip() == nil
	}
}

var errTooDeep = errors.New("too deep")

// parseID returns an id that is not valid unless text is 32 hexadecimal digits.
func parseID(text string) (id store.ID) {
	if len(text) == hex.EncodedLen(len(id.Bytes)) {
		_, err := hex.Decode(id.Bytes[:], []byte(text))
		id.Valid = err == nil
	}
	return id
}
