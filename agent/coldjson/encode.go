package coldjson

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-faster/jx"
)

// Append appends the JSON of what a pointer points to.
func Append(data []byte, pointer any) []byte {
	w := jx.Writer{Buf: data}
	encode(&w, reflect.ValueOf(pointer))
	return w.Buf
}

func encode(w *jx.Writer, v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		w.StrEscape(v.String())
	case kind == reflect.Bool:
		w.Bool(v.Bool())
	case v.CanInt():
		w.Int64(v.Int())
	case v.CanUint():
		w.UInt64(v.Uint())
	case v.CanFloat():
		w.Float64(v.Float())
	case kind == reflect.Struct && v.Type() == reflect.TypeFor[time.Time]():
		at, _ := reflect.TypeAssert[time.Time](v)
		w.Buf = append(at.UTC().AppendFormat(append(w.Buf, '"'), time.RFC3339Nano), '"')
	case kind == reflect.Struct:
		w.ObjStart()
		for f := range fields(v) {
			if !f.omitted() {
				member(w, f.name, f.value)
			}
		}
		w.ObjEnd()
	case kind == reflect.Array:
		text, _ := v.Interface().(encoding.TextMarshaler).MarshalText() // Ours cannot fail.
		w.ByteStrEscape(text)
	case v.IsNil():
		w.Null()
	case kind == reflect.Slice:
		w.ArrStart()
		for i := range v.Len() {
			if i > 0 {
				w.Comma()
			}
			encode(w, v.Index(i))
		}
		w.ArrEnd()
	case kind == reflect.Map:
		w.ObjStart()
		for _, key := range slices.SortedFunc(slices.Values(v.MapKeys()), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			member(w, key.String(), v.MapIndex(key))
		}
		w.ObjEnd()
	default:
		encode(w, v.Elem())
	}
}

func member(w *jx.Writer, name string, v reflect.Value) {
	if w.Buf[len(w.Buf)-1] != '{' {
		w.Comma()
	}
	w.StrEscape(name)
	w.RawStr(":")
	encode(w, v)
}
