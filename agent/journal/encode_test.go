package journal

import (
	"encoding/json"
	"flag"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stopgate/agent/event"
)

// The records are made by reflection, so a field added to the wire types fails this until the encoder has it.
func TestTheEncoderAgreesWithEncodingJSON(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	times := rapid.OneOf(rapid.Just(time.Time{}), rapid.Map(rapid.Int64(), func(n int64) time.Time { return time.Unix(0, n).UTC() }))
	texts := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	records := rapid.MakeCustom[stored](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[time.Time](): times.AsAny(),
		reflect.TypeFor[string]():    texts.AsAny(),
	}})
	// Two spellings of the same characters.
	spelling := strings.NewReplacer(`\\`, `\\`, `\b`, `\u0008`, `\f`, `\u000c`)
	rapid.Check(t, func(t *rapid.T) {
		s := records.Draw(t, "record")
		want, err := json.Marshal(s)
		if err != nil {
			t.Fatal(err)
		}
		var e encoder
		e.record(&Record{s.Event, s.Enrolment, s.Visited, s.Detail})
		if got, want := string(e.Buf), spelling.Replace(string(want))+"\n"; got != want {
			t.Fatalf("got  %swant %s", got, want)
		}
	})
}

func TestTimesDoNotGiveAwayTheZone(t *testing.T) {
	var e encoder
	e.record(&Record{Event: event.Event{Time: time.Date(2027, 1, 2, 9, 0, 0, 0, time.FixedZone("", 9*3600))}})
	if want := `"time":"2027-01-02T00:00:00Z"`; !strings.Contains(string(e.Buf), want) {
		t.Errorf("got %s, want %s", e.Buf, want)
	}
}
