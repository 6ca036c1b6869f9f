package claude

import (
	"unsafe"

	"github.com/go-faster/jx"
)

// The client's formats are internal and change, so these readers pass over a
// value of an unexpected type instead of failing. Only broken JSON is an error.

// fields calls fn for each key of an object. fn must consume the value.
func fields(d *jx.Decoder, fn func(d *jx.Decoder, key []byte) error) error {
	if d.Next() != jx.Object {
		return d.Skip()
	}
	// ObjBytes would capture a stack frame whenever fn ends the reading early.
	keys, err := d.ObjIter()
	for err == nil && keys.Next() {
		err = fn(d, keys.Key())
	}
	if err != nil {
		return err
	}
	return keys.Err()
}

// elements calls fn for each element of an array. fn must consume the element.
func elements(d *jx.Decoder, fn func(d *jx.Decoder) error) error {
	if d.Next() != jx.Array {
		return d.Skip()
	}
	return d.Arr(fn)
}

func readString(d *jx.Decoder, into *string) (err error) {
	if d.Next() != jx.String {
		return d.Skip()
	}
	*into, err = d.Str()
	return err
}

// readLongString is readString for a whole file's text, of at most the given size.
// It allocates once, where growing and copying would touch five times the memory.
func readLongString(d *jx.Decoder, into *string, size int) error {
	if d.Next() != jx.String {
		return d.Skip()
	}
	text, err := d.StrAppend(make([]byte, 0, size))
	*into = unsafe.String(unsafe.SliceData(text), len(text)) //nolint:gosec // Nothing else holds the bytes.
	return err
}

// readBytes is readString without a copy, so the bytes last only as long as the input.
func readBytes(d *jx.Decoder, into *[]byte) (err error) {
	if d.Next() != jx.String {
		return d.Skip()
	}
	*into, err = d.StrBytes()
	return err
}

func readBool(d *jx.Decoder, into *bool) (err error) {
	if d.Next() != jx.Bool {
		return d.Skip()
	}
	*into, err = d.Bool()
	return err
}

// readRaw keeps a value encoded. The bytes last only as long as the input.
func readRaw(d *jx.Decoder, into *[]byte) (err error) {
	d.Next() // passes over white space
	*into, err = d.Raw()
	return err
}

// readStrings reads the named keys of an object into the strings at the same positions.
func readStrings(d *jx.Decoder, keys []string, into ...*string) error {
	return fields(d, func(d *jx.Decoder, key []byte) error {
		for i, name := range keys {
			if name == string(key) {
				return readString(d, into[i])
			}
		}
		return d.Skip()
	})
}

// readText reads message content, which is a string or a list of blocks, as plain text.
func readText(d *jx.Decoder, into *string) error {
	if d.Next() == jx.String {
		return readString(d, into)
	}
	return elements(d, func(d *jx.Decoder) error {
		var text string
		err := readStrings(d, []string{"text"}, &text)
		if *into != "" && text != "" {
			*into += "\n"
		}
		*into += text
		return err
	})
}
