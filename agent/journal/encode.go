package journal

import (
	"time"

	"github.com/go-faster/jx"

	"stopgate/agent/event"
)

// encoder writes what encoding/json would write for [stored], without the
// reflection that would cost a hook more than the rest of an append.
type encoder struct {
	jx.Writer
	// more says that the open object or array already has a member.
	more bool
}

func (e *encoder) record(r *Record) {
	e.more = false
	e.object("", func() {
		e.object("event", func() { e.event(&r.Event) })
		e.optionalText("enrolment", r.Enrolment)
		e.optionalText("visited", r.Visited)
		e.object("detail", func() { e.detail(&r.Detail) })
	})
	e.RawStr("\n")
}

func (e *encoder) event(v *event.Event) {
	e.text("id", v.ID)
	e.text("type", string(v.Type))
	e.time("time", v.Time)
	e.optionalText("session", v.Session)
	e.optionalText("project", v.Project)
	e.optionalText("model", v.Model)
	e.optionalText("code", string(v.Code))
	e.optionalText("phase", v.Phase)
	e.optionalText("source", v.Source)
	e.judgement(&v.Judgement)
	e.optionalText("stop", v.Stop)
	e.optionalText("result", string(v.Result))
	e.optionalText("sentence", v.Sentence)
	if v.Request != nil {
		e.object("request", func() { e.request(v.Request) })
	}
	if v.Plan != nil {
		e.object("plan", func() { e.plan(v.Plan) })
	}
	if v.Handoff != nil {
		e.object("handoff", func() {
			e.text("to", v.Handoff.To)
			e.number("context", v.Handoff.Context)
			e.number("fresh", v.Handoff.Fresh)
		})
	}
	e.optionalTime("until", v.Until)
}

func (e *encoder) judgement(v *event.Judgement) {
	e.optionalText("verdict", string(v.Verdict))
	e.optionalText("action", string(v.Action))
	e.array("findings", len(v.Findings), func(i int) {
		e.object("", func() {
			e.text("rule", v.Findings[i].Rule)
			e.number("version", int64(v.Findings[i].Version))
			e.text("mode", string(v.Findings[i].Mode))
		})
	})
	e.optionalNumber("attempt", int64(v.Attempt))
	e.optionalNumber("policy", int64(v.Policy))
	e.optionalNumber("micros", v.Micros)
	e.optionalText("client", v.Client)
}

func (e *encoder) request(v *event.Request) {
	e.number("input", v.Input)
	e.number("output", v.Output)
	e.number("cache_read", v.CacheRead)
	e.number("cache_write_5m", v.CacheWrite5m)
	e.number("cache_write_1h", v.CacheWrite1h)
	e.flag("fast", v.Fast)
	e.flag("us", v.US)
	e.optionalText("blocked_by", v.BlockedBy)
}

func (e *encoder) plan(v *event.Plan) {
	e.text("id", v.ID)
	e.number("steps", int64(v.Steps))
	e.number("proved", int64(v.Proved))
	e.number("open", int64(v.Open))
	e.number("dropped", int64(v.Dropped))
	e.number("manual", int64(v.Manual))
}

func (e *encoder) detail(v *Detail) {
	e.optionalText("reason", v.Reason)
	e.optionalText("claim", v.Claim)
	e.optionalText("command", v.Command)
	e.optionalText("message", v.Message)
	e.optionalText("transcript", v.Transcript)
	e.optionalText("dir", v.Dir)
	e.optionalNumber("offset", v.Offset)
	e.array("timeline", len(v.Timeline), func(i int) {
		e.object("", func() {
			e.optionalTime("time", v.Timeline[i].Time)
			e.optionalText("kind", v.Timeline[i].Kind)
			e.optionalText("text", v.Timeline[i].Text)
			e.optionalText("outcome", v.Timeline[i].Outcome)
		})
	})
	e.array("files", len(v.Files), func(i int) { e.text("", v.Files[i]) })
}

// member starts a field, or an element of an array if the name is empty.
func (e *encoder) member(name string) {
	if e.more {
		e.Comma()
	}
	e.more = true
	if name != "" {
		e.FieldStart(name)
	}
}

func (e *encoder) object(name string, fields func()) {
	e.member(name)
	e.ObjStart()
	e.more = false
	fields()
	e.ObjEnd()
	e.more = true
}

// array leaves an empty one out.
func (e *encoder) array(name string, length int, element func(int)) {
	if length == 0 {
		return
	}
	e.member(name)
	e.ArrStart()
	e.more = false
	for i := range length {
		element(i)
	}
	e.ArrEnd()
}

func (e *encoder) text(name, v string) {
	e.member(name)
	e.StrEscape(v)
}

func (e *encoder) number(name string, v int64) {
	e.member(name)
	e.Int64(v)
}

// time writes UTC, since a zone would say where the developer is and costs a file read.
func (e *encoder) time(name string, v time.Time) {
	e.member(name)
	e.Buf = append(v.UTC().AppendFormat(append(e.Buf, '"'), time.RFC3339Nano), '"')
}

func (e *encoder) flag(name string, v bool) {
	if v {
		e.member(name)
		e.True()
	}
}

func (e *encoder) optionalText(name, v string) {
	if v != "" {
		e.text(name, v)
	}
}

func (e *encoder) optionalNumber(name string, v int64) {
	if v != 0 {
		e.number(name, v)
	}
}

func (e *encoder) optionalTime(name string, v time.Time) {
	if !v.IsZero() {
		e.time(name, v)
	}
}
