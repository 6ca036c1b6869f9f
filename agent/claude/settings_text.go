package claude

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-faster/jx"
)

const jsonSpace = " \t\r\n"

// jsonText is a valid JSON document that is edited in place, so that all but the edit keeps its bytes.
// An edit makes every jsonSpan after it stale.
type jsonText []byte

// jsonSpan is where one value lies.
type jsonSpan struct {
	key string
	// from is where its key starts, or the value itself in an array.
	from, start, end int
}

func (t jsonText) root() jsonSpan {
	start := len(t) - len(bytes.TrimLeft(t, jsonSpace))
	return jsonSpan{from: start, start: start, end: len(bytes.TrimRight(t, jsonSpace))}
}

func (t jsonText) value(at jsonSpan) []byte { return t[at.start:at.end] }

// children lists the members of an object ('{') or the elements of an array ('['), and nothing for another kind of value.
func (t jsonText) children(parent jsonSpan, kind byte) []jsonSpan {
	var children []jsonSpan
	end := parent.start + 1
	take := func(d *jx.Decoder, key string) error {
		var value []byte
		err := readRaw(d, &value)
		// The value is a slice of t, so their capacities give its place.
		child := jsonSpan{key: key, from: len(t) - len(bytes.TrimLeft(t[end:], jsonSpace+",")), start: cap(t) - cap(value)}
		child.end = child.start + len(value)
		children, end = append(children, child), child.end
		return err
	}
	switch d := jx.DecodeBytes(t.value(parent)); {
	case parent.start == parent.end || t[parent.start] != kind:
	case kind == '{':
		_ = d.Obj(take) // The text is valid.
	default:
		_ = d.Arr(func(d *jx.Decoder) error { return take(d, "") }) // As above.
	}
	return children
}

// member returns the last value under a key, which is the one that the client takes.
func (t jsonText) member(object jsonSpan, key string) (jsonSpan, bool) {
	return lastUnder(t.children(object, '{'), key)
}

func lastUnder(members []jsonSpan, key string) (jsonSpan, bool) {
	for _, child := range slices.Backward(members) {
		if child.key == key {
			return child, true
		}
	}
	return jsonSpan{}, false
}

// empty reports whether a value is an object or array with nothing in it.
func (t jsonText) empty(at jsonSpan) bool {
	return (t[at.start] == '{' || t[at.start] == '[') && len(bytes.Trim(t[at.start+1:at.end-1], jsonSpace)) == 0
}

func (t *jsonText) splice(from, to int, text string) {
	*t = slices.Concat((*t)[:from], []byte(text), (*t)[to:])
}

// add puts a compact JSON value last in an object, under the key, or in an array, laid out like the rest.
func (t *jsonText) add(parent jsonSpan, key string, value []byte, layout jsonLayout) {
	outer := t.indentAt(parent.start)
	from, to, indent := parent.start+1, parent.end-1, outer+layout.indent
	before, after := "", layout.newline+outer
	if children := t.children(parent, (*t)[parent.start]); len(children) > 0 {
		last := children[len(children)-1]
		from, to, before, after = last.end, last.end, ",", ""
		if bytes.Contains((*t)[parent.start:last.from], []byte("\n")) {
			indent = t.indentAt(last.from)
		} else {
			layout = jsonLayout{}
		}
	}
	var laidOut bytes.Buffer
	if layout.newline == "" || json.Indent(&laidOut, value, indent, layout.indent) != nil {
		if key != "" {
			key = `"` + key + `":`
		}
		t.splice(from, to, before+key+string(value))
		return
	}
	if key != "" {
		key = `"` + key + `": `
	}
	t.splice(from, to, before+layout.newline+indent+key+strings.ReplaceAll(laidOut.String(), "\n", layout.newline)+after)
}

// remove takes a child out of its parent, undoing [jsonText.add].
func (t *jsonText) remove(parent, child jsonSpan) {
	children := t.children(parent, (*t)[parent.start])
	switch i := slices.Index(children, child); {
	case i > 0:
		t.splice(children[i-1].end, child.end, "")
	case len(children) > 1:
		t.splice(child.from, children[1].from, "")
	default:
		t.splice(parent.start+1, parent.end-1, "")
	}
}

// indentAt returns the leading space of the line that holds an offset.
func (t jsonText) indentAt(offset int) string {
	line := t[bytes.LastIndexByte(t[:offset], '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// lineAt returns the number of the line that holds an offset.
func (t jsonText) lineAt(offset int) int { return 1 + bytes.Count(t[:offset], []byte("\n")) }

// jsonLayout is how a document breaks and indents its lines. The zero value keeps to one line.
type jsonLayout struct{ newline, indent string }

// layout is given the members of the document's object.
func (t jsonText) layout(children []jsonSpan) jsonLayout {
	layout := jsonLayout{newline: "\n", indent: "  "}
	if bytes.Contains(t, []byte("\r\n")) {
		layout.newline = "\r\n"
	}
	root := t.root()
	if len(children) > 0 {
		if !bytes.Contains(t.value(root), []byte("\n")) {
			return jsonLayout{}
		}
		layout.indent = strings.TrimPrefix(t.indentAt(children[len(children)-1].from), t.indentAt(root.start))
	}
	return layout
}
