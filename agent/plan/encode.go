package plan

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
)

// A ledger is read at every stop, where encoding/json's reflection would cost more than all the counting.
// So one description of the fields, in coder's methods, serves for both writing and reading.

// headerBytes holds the length and the checksum of what follows.
const headerBytes = 8

// spareBytes is room for what a turn adds to a ledger.
const spareBytes = 512

// Encode returns the ledger in a form that may be followed by anything.
func (l *Ledger) Encode() []byte {
	c := coder{data: make([]byte, headerBytes, headerBytes+l.size+spareBytes)}
	c.ledger(l)
	binary.LittleEndian.PutUint32(c.data, uint32(len(c.data)-headerBytes))
	binary.LittleEndian.PutUint32(c.data[4:], checksum(c.data[headerBytes:]))
	return c.data
}

// DecodeLedger reads what Encode wrote. Anything else gives an empty ledger.
func DecodeLedger(data []byte) *Ledger {
	l := &Ledger{}
	if len(data) < headerBytes || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-headerBytes) {
		return l
	}
	body := data[headerBytes:][:binary.LittleEndian.Uint32(data)]
	if checksum(body) == binary.LittleEndian.Uint32(data[4:]) {
		c := coder{reading: true, data: body, text: string(body)}
		c.ledger(l)
		l.size = len(body)
	}
	return l
}

func checksum(data []byte) uint32 { return crc32.ChecksumIEEE(data) }

// coder appends values to data, or takes them off its front. Text is data's unread part, which strings share.
type coder struct {
	reading bool
	data    []byte
	text    string
}

func (c *coder) ledger(l *Ledger) {
	each(c, &l.Tracks, func(t **Track) {
		if c.reading {
			*t = &Track{}
		}
		c.track(*t)
	})
	number(c, &l.Last)
	number(c, &l.Clock, &l.CodeEdit)
	c.lists(&l.InHand, &l.TurnEdits)
	c.run(&l.Check)
	c.strings(&l.PlanFile)
	c.flags(&l.Planning, &l.Seeking)
}

func (c *coder) track(t *Track) {
	c.strings(&t.Path, &t.Dir, &t.Baseline, &t.Revised, &t.Order)
	c.flags(&t.Approved, &t.Asked, &t.Written, &t.Unread, &t.Scripted, &t.Frozen, &t.Revising, &t.Started, &t.Finished, &t.Recalled)
	number(c, &t.Standing)
	number(c, &t.Prompts, &t.Spare)
	number(c, &t.Suspect.From, &t.Suspect.To)
	c.lists(&t.Blind, &t.Todos)
	entries(c, &t.Marks, func(m *Mark) { number(c, m) })
	entries(c, &t.Runs, c.run)
	entries(c, &t.Changed, func(change *Change) {
		number(c, &change.At)
		number(c, &change.Net)
		c.flags(&change.New)
	})
	parsed := t.plan != nil && t.err == nil
	if c.flags(&parsed); parsed {
		if c.reading {
			t.plan = &Plan{}
		}
		c.plan(t.plan)
	}
}

// plan leaves out the sections, which no count needs.
func (c *coder) plan(p *Plan) {
	c.strings(&p.Title)
	each(c, &p.Proofs, c.proof)
	each(c, &p.Steps, func(s *Step) {
		c.strings(&s.Number, &s.Title, &s.Text, &s.Group, &s.key, &s.adds)
		number(c, &s.Line, &s.Depth)
		number(c, &s.Origin)
		number(c, &s.Box)
		each(c, &s.Proofs, c.proof)
		c.lists(&s.Checks, &s.Files, &s.Mentions, &s.stems, &s.symbols)
		c.flags(&s.Manual, &s.Optional)
	})
}

func (c *coder) proof(p *Proof) {
	c.strings(&p.Command, &p.Written)
	number(c, &p.Flaw)
	number(c, &p.Line)
	c.flags(&p.runnable)
}

func (c *coder) run(r *Run) {
	c.strings(&r.Command, &r.Task)
	number(c, &r.Outcome)
	number(c, &r.At)
}

func number[T ~int | ~int64 | ~uint8 | ~uint32](c *coder, values ...*T) {
	for _, value := range values {
		if !c.reading {
			c.data = binary.AppendVarint(c.data, int64(*value))
			continue
		}
		read, size := binary.Varint(c.data)
		*value = T(read)
		c.skip(max(0, size))
	}
}

func (c *coder) skip(n int) { c.data, c.text = c.data[n:], c.text[n:] }

// length codes a count. No list or text is longer than what is left to read.
func (c *coder) length(n int) int {
	if number(c, &n); c.reading {
		return max(0, min(n, len(c.data)))
	}
	return n
}

func (c *coder) flags(values ...*bool) {
	for _, value := range values {
		n := 0
		if *value {
			n = 1
		}
		number(c, &n)
		*value = n == 1
	}
}

func (c *coder) strings(values ...*string) {
	for _, value := range values {
		if n := c.length(len(*value)); c.reading {
			*value = c.text[:n]
			c.skip(n)
		} else {
			c.data = append(c.data, *value...)
		}
	}
}

func (c *coder) lists(lists ...*[]string) {
	for _, list := range lists {
		each(c, list, func(text *string) { c.strings(text) })
	}
}

func each[T any](c *coder, list *[]T, code func(*T)) {
	if n := c.length(len(*list)); c.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		code(&(*list)[i])
	}
}

func entries[T any](c *coder, table *map[string]T, code func(*T)) {
	keys := slices.Sorted(maps.Keys(*table))
	if c.lists(&keys); c.reading {
		*table = make(map[string]T, len(keys))
	}
	for _, key := range keys {
		value := (*table)[key]
		code(&value)
		(*table)[key] = value
	}
}
