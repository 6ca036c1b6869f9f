package ingest

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"stopgate/agent/event"
	"stopgate/server/store"
)

// fill gives every field a value, and no two of a kind the same.
func fill(v reflect.Value, n *int64) {
	*n++
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(*n, 0).UTC()))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), n)
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), n)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), n)
	case v.Kind() == reflect.String:
		v.SetString(strings.Repeat("x", int(*n)))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(*n)
	}
}

func TestTheDecoderKnowsEveryFieldOfTheWireType(t *testing.T) {
	var want, got event.Event
	fill(reflect.ValueOf(&want).Elem(), new(int64))
	raw, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var d decoder
	if err := d.decode(raw, &got, eventField); err != nil || d.unknown || !reflect.DeepEqual(got, want) {
		t.Errorf("%s\ngot %+v, error %v, unknown fields %v", raw, got, err, d.unknown)
	}
}

func FuzzBatch(f *testing.F) {
	const id = `"id":"0123456789abcdef0123456789abcdef"`
	f.Add([]byte(`{"machine":{` + id + `,"name":"n"},"events":[{` + id + `,"type":"request","project":"p","model":"m","request":{"input":1}},` +
		`{` + id + `,"type":"stop","session":"\u00e9","findings":[{"rule":"r"}],"x":[{}]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		batch := store.Batch{Received: earliest}
		if _, p := decodeBatch(body, &batch); p != nil {
			return
		}
		texts := []string{batch.Machine.Name}
		for _, e := range batch.Events {
			if texts = append(texts, string(e.Raw), e.Session, e.Project, e.Model); e.Type == event.TypeRequest && e.Request == nil {
				t.Errorf("accepted a request without counts: %s", e.Raw)
			}
		}
		for _, text := range texts {
			if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
				t.Errorf("accepted %q, which Postgres cannot store", text)
			}
		}
	})
}
