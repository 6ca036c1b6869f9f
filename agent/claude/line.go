package claude

import (
	"bytes"

	"github.com/go-faster/jx"
)

// line is one line of a transcript with its large values still encoded. Its
// byte slices last only as long as the text it was read from.
type line struct {
	kind, subtype, uuid, parent, timestamp []byte
	cwd, version, model, promptID          []byte
	// rooted says that the line names no parent, as a conversation's first does.
	rooted                                     bool
	sidechain, meta, summary, apiError, denied bool
	// turn says that the client marked the line as the start of a turn.
	turn   bool
	blocks []block
	// attachment and outcome (the client's "toolUseResult") are encoded.
	attachment, outcome []byte
}

// block is one content block of a message. Content that is a plain string is one text block.
type block struct {
	kind, id, name []byte
	// text, input and content are encoded.
	text, input, content []byte
	failed               bool
}

// read fills l from one line of JSON, reusing its memory.
func (l *line) read(d *jx.Decoder, data []byte) error {
	*l = line{blocks: l.blocks[:0]}
	d.ResetBytes(data)
	return d.ObjBytes(l.field)
}

func (l *line) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "type":
		return readBytes(d, &l.kind)
	case "subtype":
		return readBytes(d, &l.subtype)
	case "uuid":
		return readBytes(d, &l.uuid)
	case "parentUuid":
		l.rooted = d.Next() == jx.Null
		return readBytes(d, &l.parent)
	case "timestamp":
		return readBytes(d, &l.timestamp)
	case "cwd":
		return readBytes(d, &l.cwd)
	case "version":
		return readBytes(d, &l.version)
	case "promptId":
		return readBytes(d, &l.promptID)
	case "isSidechain":
		return readBool(d, &l.sidechain)
	case "isMeta":
		return readBool(d, &l.meta)
	case "isCompactSummary":
		return readBool(d, &l.summary)
	case "isApiErrorMessage":
		return readBool(d, &l.apiError)
	case "toolDenialKind":
		l.denied = d.Next() == jx.String
	case "turnOrigin":
		l.turn = d.Next() == jx.String
	case "attachment":
		return readRaw(d, &l.attachment)
	case "toolUseResult":
		return readRaw(d, &l.outcome)
	case "message":
		return fields(d, l.messageField)
	}
	return d.Skip()
}

func (l *line) messageField(d *jx.Decoder, key []byte) error {
	switch {
	case string(key) == "model":
		return readBytes(d, &l.model)
	case string(key) != "content":
		return d.Skip()
	case d.Next() == jx.String:
		l.blocks = append(l.blocks, block{kind: []byte("text")})
		return readRaw(d, &l.blocks[len(l.blocks)-1].text)
	}
	return elements(d, func(d *jx.Decoder) error {
		l.blocks = append(l.blocks, block{})
		return fields(d, l.blocks[len(l.blocks)-1].field)
	})
}

func (b *block) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "type":
		return readBytes(d, &b.kind)
	case "id", "tool_use_id":
		return readBytes(d, &b.id)
	case "name":
		return readBytes(d, &b.name)
	case "text":
		return readRaw(d, &b.text)
	case "input":
		return readRaw(d, &b.input)
	case "content":
		return readRaw(d, &b.content)
	case "is_error":
		return readBool(d, &b.failed)
	}
	return d.Skip()
}

// opens reports whether an encoded string starts with the given plain text.
func opens(encoded []byte, prefix string) bool {
	return len(encoded) > len(prefix) && string(encoded[1:1+len(prefix)]) == prefix
}

// mentions reports whether encoded JSON holds one of the given plain words.
func mentions(encoded []byte, words ...string) bool {
	for _, word := range words {
		if bytes.Contains(encoded, []byte(word)) {
			return true
		}
	}
	return false
}

// plainText decodes an encoded string or list of text blocks.
func plainText(encoded []byte) (text string) {
	if len(encoded) > 0 {
		_ = readText(jx.DecodeBytes(encoded), &text) // The line was validated when it was read.
	}
	return text
}
