package coldjson

import (
	"encoding"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/go-faster/jx"
)

// Decode reads JSON into the zero value that a pointer points to, passing over unknown keys.
func Decode(data []byte, pointer any) error {
	d := jx.DecodeBytes(data)
	err := decode(d, reflect.ValueOf(pointer).Elem())
	if err == nil && d.Next() != jx.Invalid {
		return errors.New("more follows the value")
	}
	return err
}

func decode(d *jx.Decoder, v reflect.Value) error {
	switch kind := v.Kind(); {
	case d.Next() == jx.Null:
		return d.Null()
	case kind == reflect.String:
		return set(d.Str, v.SetString)
	case kind == reflect.Bool:
		return set(d.Bool, v.SetBool)
	case v.CanInt():
		return set(d.Int64, v.SetInt)
	case v.CanUint():
		return set(d.UInt64, v.SetUint)
	case v.CanFloat():
		return set(d.Float64, v.SetFloat)
	case kind == reflect.Array, v.Type() == reflect.TypeFor[time.Time]():
		text, err := d.StrBytes()
		if err != nil {
			return err
		}
		return v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(text)
	case kind == reflect.Struct:
		return decodeStruct(d, v)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		return d.Arr(func(d *jx.Decoder) error {
			v.Grow(1)
			v.SetLen(v.Len() + 1)
			return decode(d, v.Index(v.Len()-1))
		})
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		return d.Obj(func(d *jx.Decoder, key string) error {
			element := reflect.New(v.Type().Elem()).Elem()
			err := decode(d, element)
			v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), element)
			return err
		})
	}
	v.Set(reflect.New(v.Type().Elem()))
	return decode(d, v.Elem())
}

func decodeStruct(d *jx.Decoder, v reflect.Value) error {
	members := slices.AppendSeq(make([]field, 0, v.NumField()), fields(v))
	return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		if i := slices.IndexFunc(members, func(f field) bool { return f.name == string(key) }); i >= 0 {
			return decode(d, members[i].value)
		}
		return d.Skip()
	})
}

func set[T any](read func() (T, error), store func(T)) error {
	value, err := read()
	store(value)
	return err
}
