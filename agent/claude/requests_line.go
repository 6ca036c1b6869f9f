package claude

import (
	"cmp"
	"errors"

	"github.com/go-faster/jx"

	"stopgate/agent/event"
)

// maxRequestTokens is a thousand times the largest context window. It keeps a corrupt count from overflowing a sum.
const maxRequestTokens = 1e9

type requestLineKind int

const (
	requestLineOther requestLineKind = iota // says nothing of requests or turns
	requestLineReply                        // a part of a model's reply, with its usage
	requestLineText                         // text on the user's side of the conversation
)

// errNoRequest ends decoding as soon as a line is known to be of no use, which
// for tool results, the bulk of a transcript, is within the first few hundred bytes.
var errNoRequest = errors.New("the line holds no request")

// errKnownRequest ends it after the counts of a request's later line, whose other fields repeat the first's.
var errKnownRequest = errors.New("the line goes on with a known request")

// requestLine holds the fields of one line that token counting needs. Its slices point into the line.
type requestLine struct {
	decoder jx.Decoder
	requestFields
}

type requestFields struct {
	kind                       requestLineKind
	messageID, requestID, uuid []byte
	session, model, dir        []byte
	timestamp, text            []byte

	hasUsage, fast, us bool
	counts             event.Tokens
	cacheWrite         int64

	startsTurn, injected bool

	// known is the id of the request that the lines before belong to.
	known string
}

// id falls back on other ids for the proxies that give a message none.
func (l *requestLine) id() []byte {
	switch {
	case len(l.messageID) > 0:
		return l.messageID
	case len(l.requestID) > 0:
		return l.requestID
	}
	return l.uuid
}

// tokens counts any cache write that is not split by lifetime as a five-minute one, the only kind that older clients made.
func (l *requestLine) tokens() event.Tokens {
	tokens := l.counts
	tokens.CacheWrite5m = max(tokens.CacheWrite5m, l.cacheWrite-tokens.CacheWrite1h)
	return tokens
}

// decode reads a line's own fields, in any order, and never those of a copy nested in it.
func (l *requestLine) decode(raw []byte, known string) requestLineKind {
	l.requestFields = requestFields{known: known}
	l.decoder.ResetBytes(raw)
	if err := fields(&l.decoder, l.lineField); errors.Is(err, errKnownRequest) {
		return requestLineReply
	} else if err != nil {
		return requestLineOther
	}
	if l.kind == requestLineReply && (!l.hasUsage || len(l.id()) == 0 || string(l.model) == "<synthetic>") {
		return requestLineOther
	}
	return l.kind
}

func (l *requestLine) lineField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "type":
		var kind []byte
		err := readBytes(d, &kind)
		switch string(kind) {
		case "assistant":
			l.kind = requestLineReply
		case "user":
			l.kind = requestLineText
		default:
			return errNoRequest
		}
		return err
	case "message":
		err := fields(d, l.messageField)
		if err == nil && l.hasUsage && l.known != "" && string(l.messageID) == l.known {
			return errKnownRequest
		}
		return err
	case "attachment", "toolUseResult":
		return errNoRequest
	case "requestId":
		return readBytes(d, &l.requestID)
	case "uuid":
		return readBytes(d, &l.uuid)
	case "sessionId":
		return readBytes(d, &l.session)
	case "cwd":
		return readBytes(d, &l.dir)
	case "timestamp":
		return readBytes(d, &l.timestamp)
	case "turnOrigin":
		l.startsTurn = d.Next() == jx.String
	case "isMeta", "isCompactSummary":
		if d.Next() == jx.Bool {
			set, err := d.Bool()
			l.injected = l.injected || set
			return err
		}
	}
	return d.Skip()
}

func (l *requestLine) messageField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "id":
		return readBytes(d, &l.messageID)
	case "model":
		return readBytes(d, &l.model)
	case "usage":
		l.hasUsage = d.Next() == jx.Object
		return fields(d, l.usageField)
	case "content":
		if l.kind == requestLineReply {
			break
		}
		if d.Next() == jx.Array {
			return l.contentBlocks(d)
		}
		return readBytes(d, &l.text)
	}
	return d.Skip()
}

func (l *requestLine) contentBlocks(d *jx.Decoder) error {
	blocks, err := d.ArrIter()
	for err == nil && blocks.Next() {
		err = fields(d, l.blockField)
	}
	return cmp.Or(err, blocks.Err())
}

func (l *requestLine) blockField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "type":
		var kind []byte
		if err := readBytes(d, &kind); string(kind) != "tool_result" {
			return err
		}
		return errNoRequest
	case "text":
		if l.text == nil {
			return readBytes(d, &l.text)
		}
	}
	return d.Skip()
}

func (l *requestLine) usageField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "input_tokens":
		return tokenCount(d, &l.counts.Input)
	case "output_tokens":
		return tokenCount(d, &l.counts.Output)
	case "cache_read_input_tokens":
		return tokenCount(d, &l.counts.CacheRead)
	case "cache_creation_input_tokens":
		return tokenCount(d, &l.cacheWrite)
	case "cache_creation":
		return fields(d, l.cacheField)
	case "speed":
		return stringIs(d, "fast", &l.fast)
	case "inference_geo":
		return stringIs(d, "us", &l.us)
	}
	return d.Skip()
}

func (l *requestLine) cacheField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "ephemeral_5m_input_tokens":
		return tokenCount(d, &l.counts.CacheWrite5m)
	case "ephemeral_1h_input_tokens":
		return tokenCount(d, &l.counts.CacheWrite1h)
	}
	return d.Skip()
}

func stringIs(d *jx.Decoder, want string, is *bool) error {
	var value []byte
	err := readBytes(d, &value)
	*is = string(value) == want
	return err
}

func tokenCount(d *jx.Decoder, count *int64) error {
	if d.Next() != jx.Number {
		return d.Skip()
	}
	n, err := d.Float64()
	*count = int64(min(max(n, 0), maxRequestTokens))
	return err
}
