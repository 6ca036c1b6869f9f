package claude

import "stopgate/agent/evidence"

// link sets a new record's place in its branch.
//
// Lines follow each other in file order. Parent ids are not followed line by
// line, because parallel calls and progress lines hang off side branches. They
// matter only at a prompt, where they reveal a rewind.
func (x *index) link(i int) {
	r := x.at(i)
	r.prev = int32(i - 1)
	if r.kind == evidence.Prompt && r.is(flagTurn) {
		r.prev = int32(x.continues(i))
	}
	switch {
	case r.is(flagLandmark):
		r.landmark = int32(i)
	case r.prev >= 0:
		r.landmark = x.at(int(r.prev)).landmark
	default:
		r.landmark = -1
	}
	if r.millis == 0 && i > 0 {
		r.millis = x.at(i - 1).millis
	}
	if x.positions != nil {
		x.positions[r.uuid] = i
	}
}

// continues returns the record that the prompt at i follows: the one before it,
// or after a rewind the last one that was kept, or -1 if none was.
func (x *index) continues(i int) int {
	kept := i
	for {
		r := x.at(kept)
		if kept < i && (r.kind != 0 || r.is(flagResult)) {
			break
		}
		if r.is(flagRooted) {
			kept = -1
			break
		}
		if kept = x.find(r.parent, kept); kept < 0 {
			return i - 1
		}
	}
	// Only a whole turn can be rewound.
	for j := i - 1; j > kept; j-- {
		if r := x.at(j); r.kind == evidence.Compaction {
			break
		} else if r.kind == evidence.Prompt && r.is(flagTurn) {
			return kept
		}
	}
	return i - 1
}

// find returns the last record before the given one that has the uuid, or -1.
func (x *index) find(uuid uint64, before int) int {
	if uuid == 0 {
		return -1
	}
	for j := before - 1; j >= max(0, before-pageRecords); j-- {
		if x.at(j).uuid == uuid {
			return j
		}
	}
	if x.positions == nil {
		x.positions = make(map[uint64]int, x.len())
		for j := range x.len() {
			x.positions[x.at(j).uuid] = j
		}
	}
	if j, ok := x.positions[uuid]; ok && j < before {
		return j
	}
	return -1
}

// cursor walks one file's live branch from the newest entry to the oldest.
type cursor struct {
	x *index
	// next is the record to look at next, and end the number of records that the walk knows of.
	next, end int
	// results are those met whose calls have not been.
	results []int
	// rewoundTo is the time of the record that the last step jumped back to, if it did.
	rewoundTo int64
	rewound   bool
}

func (x *index) walk(end int) cursor { return cursor{x: x, next: end - 1, end: end} }

// step returns the next entry, or nil at the start of the branch.
func (c *cursor) step(t *Transcript) *evidence.Entry {
	for c.next >= 0 {
		i, r := c.next, c.x.at(c.next)
		if c.next = int(r.prev); c.next != i-1 {
			c.rewound, c.rewoundTo = true, 0
			if c.next >= 0 {
				c.rewoundTo = c.x.at(c.next).millis
			}
		}
		if r.is(flagResult) {
			c.results = append(c.results, i)
		} else if r.kind != 0 {
			return c.x.entry(t, i, c.takeResult(r))
		}
	}
	return nil
}

func (c *cursor) takeResult(call *record) int {
	for n, i := range c.results {
		if call.is(flagCall) && c.x.at(i).call == call.call {
			c.results = append(c.results[:n], c.results[n+1:]...)
			return i
		}
	}
	if len(c.results) > maxOpenCalls {
		c.results = c.results[1:]
	}
	return -1
}

// maxOpenCalls bounds the results that wait for their calls, and so the distance between the two.
const maxOpenCalls = 1000

// resultOf looks forward for the result of the call at i, among the first end records.
func (x *index) resultOf(i, end int) int {
	if call := x.at(i); call.is(flagCall) {
		for j := i + 1; j < min(end, i+maxOpenCalls); j++ {
			if r := x.at(j); r.is(flagResult) && r.call == call.call {
				return j
			}
		}
	}
	return -1
}

// entry returns the entry for record i, whose result is the given record or -1.
func (x *index) entry(t *Transcript, i, result int) *evidence.Entry {
	r := x.at(i)
	if e := x.entries[i]; e != nil && (!r.is(flagCall) || e.Answered == (result >= 0)) {
		return e
	}
	b := &body{t: t, x: x, call: i, result: result}
	b.entry = evidence.Entry{
		Kind: r.kind, Time: r.time(), Ended: r.time(), Offset: r.offset, Body: b,
		Turn: r.is(flagTurn), Helper: r.is(flagHelper) || x != t.main, Answered: !r.is(flagCall),
	}
	if result >= 0 {
		answer := x.at(result)
		b.entry.Answered, b.entry.Failed, b.entry.Ended = true, answer.is(flagFailed), answer.time()
		b.entry.Turn = answer.is(flagTurn) // a person's command starts a turn with its output
	}
	x.entries[i] = &b.entry
	return &b.entry
}
