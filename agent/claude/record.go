package claude

import (
	"encoding/binary"
	"hash/fnv"
	"time"

	"github.com/go-faster/jx"

	"stopgate/agent/evidence"
)

// record is what the index keeps of a line, or of each call and result in a line that has several.
type record struct {
	offset int64
	// millis is the line's timestamp.
	millis int64
	// uuid, parent and call are hashes; call joins a result to its call.
	uuid, parent, call uint64
	length             uint32
	// prev is the record before this one on its branch, and landmark the
	// nearest landmark on that branch, itself included. Both are -1 for none.
	prev, landmark int32
	block          uint16
	// kind is zero for a line that matters only as a link between others.
	kind  evidence.Kind
	flags flags
}

type flags uint8

const (
	flagResult flags = 1 << iota // a tool's result; kind is zero
	flagFailed
	flagTurn
	flagHelper
	flagLandmark
	flagRooted
	flagCall // a tool call, whose result is a later record
)

func (r *record) is(f flags) bool { return r.flags&f != 0 }

func (r *record) time() time.Time { return time.UnixMilli(r.millis) }

// recordBytes is a record's size in the cache.
const recordBytes = 56

func (r *record) append(b []byte) []byte {
	le := binary.LittleEndian
	for _, v := range [...]uint64{uint64(r.offset), uint64(r.millis), r.uuid, r.parent, r.call} {
		b = le.AppendUint64(b, v)
	}
	for _, v := range [...]uint32{r.length, uint32(r.prev), uint32(r.landmark)} {
		b = le.AppendUint32(b, v)
	}
	return append(le.AppendUint16(b, r.block), byte(r.kind), byte(r.flags))
}

func decodeRecord(b []byte) record {
	le := binary.LittleEndian
	return record{
		offset: int64(le.Uint64(b)), millis: int64(le.Uint64(b[8:])),
		uuid: le.Uint64(b[16:]), parent: le.Uint64(b[24:]), call: le.Uint64(b[32:]),
		length: le.Uint32(b[40:]), prev: int32(le.Uint32(b[44:])), landmark: int32(le.Uint32(b[48:])),
		block: le.Uint16(b[52:]), kind: evidence.Kind(b[54]), flags: flags(b[55]),
	}
}

func hashOf(id []byte) uint64 {
	if len(id) == 0 {
		return 0
	}
	h := fnv.New64a()
	_, _ = h.Write(id)
	return h.Sum64()
}

// maxBlocks is how many content blocks of one line a record can tell apart.
const maxBlocks = 1 << 16

// appendRecords appends what the index keeps of a line. Bookkeeping lines give nothing.
func appendRecords(records []record, l *line, offset int64, length int) []record {
	kind := string(l.kind)
	if l.uuid == nil && kind != "user" && kind != "assistant" {
		return records
	}
	base := record{offset: offset, length: uint32(length), uuid: hashOf(l.uuid), parent: hashOf(l.parent)}
	var at time.Time
	if at.UnmarshalText(l.timestamp) == nil {
		base.millis = at.UnixMilli()
	}
	if l.sidechain {
		base.flags |= flagHelper
	}
	if l.rooted {
		base.flags |= flagRooted
	}
	first, whole := len(records), base
	switch {
	case kind == "attachment":
		whole.classifyAttachment(l.attachment)
	case kind == "system" && string(l.subtype) == "compact_boundary":
		whole.kind = evidence.Compaction
	case kind == "user" || kind == "assistant":
		for i := range l.blocks[:min(len(l.blocks), maxBlocks)] {
			b, part := &l.blocks[i], base
			part.block, part.call = uint16(i), hashOf(b.id)
			switch string(b.kind) {
			case "tool_use":
				part.classifyCall(b)
				records = append(records, part)
			case "tool_result":
				if part.flags |= flagResult; b.failed {
					part.flags |= flagFailed
				}
				records = append(records, part)
			case "text":
				whole.classifyText(l, b.text)
			}
		}
	}
	// Text beside a call is an aside, and text beside a result is the client's.
	if len(records) > first {
		return records
	}
	if l.sidechain && whole.kind != evidence.Report {
		whole = base // a subagent's words prove nothing, and its prompts start no turn
	}
	return append(records, whole)
}

func (r *record) classifyCall(b *block) {
	r.kind = toolKind(string(b.name))
	r.flags |= flagCall
	switch r.kind {
	case evidence.PlanExit:
		r.flags |= flagLandmark
	case evidence.FileWrite:
		if mentions(b.input, `.md"`, `.MD"`, `.markdown"`) {
			r.flags |= flagLandmark
		}
	case evidence.Command:
		if mentions(b.input, ".md") && mentions(b.input, "plan", "PLAN", "Plan") {
			r.flags |= flagLandmark
		}
	}
}

// classifyText tells who wrote a text block. The client writes much under the user's name.
func (r *record) classifyText(l *line, text []byte) {
	switch {
	case l.apiError:
		r.kind = evidence.APIError
	case string(l.kind) == "assistant":
		if string(l.model) != syntheticModel {
			r.kind = evidence.Reply
		}
	case l.summary:
	case opens(text, "Stop hook feedback:"):
		r.kind = evidence.Feedback
	case opens(text, "[Request interrupted by user"):
		r.kind = evidence.Interrupt
	case opens(text, "<bash-input>"):
		r.kind, r.call = evidence.Command, personsCommand
		r.flags |= flagCall
	case opens(text, "<bash-stdout>"), opens(text, "<bash-stderr>"):
		r.call = personsCommand
		r.flags |= flagResult
	case opens(text, "<local-command-"), l.meta && !l.turn:
	default:
		r.classifyPrompt(text)
		r.flags |= flagTurn
	}
	if l.turn {
		r.flags |= flagTurn
	}
}

// personsCommand stands in for the call id that a person's own "!command" lacks.
const personsCommand = 1

const syntheticModel = "<synthetic>"

func (r *record) classifyPrompt(text []byte) {
	if opens(text, notificationTag) {
		r.kind = evidence.Report
		return
	}
	r.kind = evidence.Prompt
	if mentions(text, "plan", "Plan", "PLAN", ".md", "计划", "方案") {
		r.flags |= flagLandmark
	}
}

func (r *record) classifyAttachment(encoded []byte) {
	// Attachments are many and large, and few matter.
	if !mentions(encoded, `"queued_command"`, `"plan_mode"`) {
		return
	}
	switch a := readAttachment(encoded); string(a.kind) {
	case "queued_command":
		r.classifyPrompt(a.prompt)
	case "plan_mode":
		r.kind = evidence.PlanMode
		r.flags |= flagLandmark
	}
}

type attachment struct {
	kind []byte
	// prompt is encoded.
	prompt   []byte
	planPath string
}

func readAttachment(encoded []byte) (a attachment) {
	_ = fields(jx.DecodeBytes(encoded), func(d *jx.Decoder, key []byte) error { // The line was validated when it was read.
		switch string(key) {
		case "type":
			return readBytes(d, &a.kind)
		case "prompt":
			return readRaw(d, &a.prompt)
		case "planFilePath":
			return readString(d, &a.planPath)
		}
		return d.Skip()
	})
	return a
}
