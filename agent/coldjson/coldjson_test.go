package coldjson_test

import (
	"encoding/json"
	"flag"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stopgate/agent/claude"
	"stopgate/agent/coldjson"
	"stopgate/agent/engine"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
	"stopgate/agent/rule"
	"stopgate/agent/shipper"
)

// everything holds each type that the hook reads or writes.
type everything struct {
	Record    journal.Record
	State     engine.State
	Project   rule.ProjectMemory
	Enrolment shipper.Enrolment
	Note      shipper.Session
	Hook      claude.CommandHook
}

// The values are made by reflection, so a new field of a kind that the package lacks fails this.
func TestItAgreesWithEncodingJSON(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	times := rapid.OneOf(rapid.Just(time.Time{}), rapid.Map(rapid.Int64(), func(n int64) time.Time { return time.Unix(0, n).UTC() }))
	texts := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	values := rapid.MakeCustom[everything](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[time.Time]():    times.AsAny(),
		reflect.TypeFor[string]():       texts.AsAny(),
		reflect.TypeFor[policy.Modes](): rapid.Just(policy.Local(policy.BuiltinUser(), policy.Repo{}).Modes).AsAny(),
	}})
	// Two spellings of the same characters.
	spelling := strings.NewReplacer(`\\`, `\\`, `\b`, `\u0008`, `\f`, `\u000c`)
	rapid.Check(t, func(t *rapid.T) {
		value := values.Draw(t, "value")
		data, err := json.Marshal(value)
		if got, want := string(coldjson.Append(nil, &value)), spelling.Replace(string(data)); err != nil || got != want {
			t.Fatalf("wrote %s\nwant  %s, %v", got, want, err)
		}
		var got, want everything
		if err := json.Unmarshal(data, &want); err != nil {
			t.Fatal(err)
		}
		if err := coldjson.Decode(data, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("read %+v, %v\nwant %+v", got, err, want)
		}
	})
}

func TestTimesDoNotGiveAwayTheZone(t *testing.T) {
	at := time.Date(2027, 1, 2, 9, 0, 0, 0, time.FixedZone("", 9*3600))
	if got, want := string(coldjson.Append(nil, &at)), `"2027-01-02T00:00:00Z"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDamageIsAnError(t *testing.T) {
	for _, text := range []string{``, `{"blocks":1`, `{"blocks":"1"}`, `{"started":"today"}`, `{"open":{}}`, `{} {}`, `[]`} {
		if err := coldjson.Decode([]byte(text), new(engine.State)); err == nil {
			t.Errorf("%s was read", text)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"State":{"modes":"loose-ends=warn","open":[{"stop":"a"}],"novel":[1]},"Enrolment":{"team":{"projects":{"a":{"b":"off"}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var value everything
		if coldjson.Decode([]byte(text), &value) == nil && !json.Valid(coldjson.Append(nil, &value)) {
			t.Errorf("%s was written again as %s", text, coldjson.Append(nil, &value))
		}
	})
}
