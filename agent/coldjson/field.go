// Package coldjson reads and writes the JSON of our own types in a process that
// does so once. encoding/json first builds a plan for every type, which costs a
// hook a quarter of an empty program's run; this walks the value instead.
//
// It gives what encoding/json gives, for structs, pointers, slices, maps with
// string keys, strings, numbers, booleans, and arrays and structs that marshal
// to text, and panics on other types. Keys must match exactly, and times are
// written in UTC, since a zone would say where the developer is.
package coldjson

import (
	"iter"
	"reflect"
	"strings"
)

// field is a struct's member under its JSON name.
type field struct {
	name, options string
	value         reflect.Value
}

// fields yields the members of a struct, with those of embedded structs in their place.
func fields(v reflect.Value) iter.Seq[field] {
	return func(yield func(field) bool) {
		for i := range v.NumField() {
			declared := v.Type().Field(i)
			name, options, _ := strings.Cut(declared.Tag.Get("json"), ",")
			switch {
			case declared.Anonymous && name == "":
				for inner := range fields(v.Field(i)) {
					if !yield(inner) {
						return
					}
				}
			case !declared.IsExported() || name == "-":
			case name == "":
				name = declared.Name
				fallthrough
			default:
				if !yield(field{name, options, v.Field(i)}) {
					return
				}
			}
		}
	}
}

// omitted reports whether the field's options leave it out.
func (f field) omitted() bool {
	switch kind := f.value.Kind(); {
	case f.options == "omitempty" && (kind == reflect.Slice || kind == reflect.Map):
		return f.value.Len() == 0
	case f.options == "omitempty" && kind != reflect.Struct, f.options == "omitzero":
		return f.value.IsZero()
	}
	return false
}
