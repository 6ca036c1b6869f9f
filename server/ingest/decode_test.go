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

func TestTheDecoderKnowsEveryFieldOfAMachine(t *testing.T) {
	var want event.Machine
	fill(reflect.ValueOf(&want).Elem(), new(int64))
	want.ID = event.HashID("machine")
	raw, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got store.Batch
	if err := decodeMachine(raw, &got); err != nil || got.Machine != want || got.MachineExtra != "" {
		t.Errorf("%s\ngot %+v, error %v", raw, got, err)
	}
}

// FuzzSplit holds the splitter to encoding/json wherever that reads an array.
func FuzzSplit(f *testing.F) {
	f.Add([]byte(` [1, "a,\"]\\", {"b":[{},"}"]} ,[] ] `))
	f.Add([]byte(`[ ]`))
	f.Fuzz(func(t *testing.T, text []byte) {
		got, want := []json.RawMessage{}, []json.RawMessage(nil)
		err := members(text, '[', ']', func(member []byte) error {
			got = append(got, member)
			return nil
		})
		if json.Unmarshal(text, &want) == nil && want != nil && (err != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("%q: got %q, %v, want %q", text, got, err, want)
		}
	})
}

// FuzzBatch checks that whatever is accepted can be stored, and that a whole event never costs its neighbour.
func FuzzBatch(f *testing.F) {
	const id = `"id":"0123456789abcdef0123456789abcdef"`
	f.Add(`"name":"n","x":["\u0000"]`, `{`+id+`,"type":"request","project":"p","model":"m","request":{"input":1}}`)
	f.Add(`"policy":1e30`, `{`+id+`,"type":"stop","time":"2026-06-10T12:00:00Z","session":"\u00e9","findings":[{"rule":"r"}],"x":[{}]}`)
	f.Fuzz(func(t *testing.T, machine, fuzzed string) {
		body := `{"machine":{` + machine + `,` + id + `},"events":[{"type":"stop",` + id + `},` + fuzzed + `]}`
		batch := store.Batch{Received: time.Date(2026, 6, 10, 12, 0, 0, 0, time.UTC)}
		_, p := decodeBatch([]byte(body), &batch)
		whole := len(body) < MaxHeaderBytes && json.Valid([]byte("{"+machine+","+id+"}")) && json.Valid([]byte(fuzzed))
		if whole && (p != nil || len(batch.Events) == 0) {
			t.Fatalf("%s\nlost its first event: %v", body, p)
		} else if p != nil {
			return
		}
		texts := []string{batch.Machine.Name, batch.MachineExtra}
		for _, e := range batch.Events {
			if texts = append(texts, string(e.Raw), e.Session, e.Project, e.Model); !json.Valid(e.Raw) || e.Type == event.TypeRequest && e.Request == nil {
				t.Errorf("accepted %s", e.Raw)
			}
		}
		for _, text := range texts {
			if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
				t.Errorf("accepted %q, which Postgres cannot store", text)
			}
		}
	})
}
