package shipper

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/journal"
	"stopgate/agent/policy"
)

func golden(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../testdata/wire/" + name)
	must(t, err)
	return string(data)
}

func compact(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	must(t, json.Compact(&out, []byte(text)))
	return out.String()
}

func TestTheGoldenJournalShipsAsTheGoldenBatch(t *testing.T) {
	r := newRig(t)
	r.policy.Version = 3
	r.join(Options{Name: "build-3", Ephemeral: true})
	var want event.Batch
	must(t, json.Unmarshal([]byte(golden(t, "batch.json")), &want))
	// What differs from one run or machine to the next.
	here := []string{want.Machine.ID, r.status().Machine, `"linux"`, `"` + runtime.GOOS + `"`, `"amd64"`, `"` + runtime.GOARCH + `"`}
	appendFile(t, r.dir.Path("journal", "1.jsonl"), strings.NewReplacer(here...).Replace(golden(t, "journal.jsonl")))
	r.answerWith(func(_ http.ResponseWriter, batch event.Batch) bool {
		here = append(here, want.ID, batch.ID, want.Sent.Format(time.RFC3339), batch.Sent.Format(time.RFC3339))
		return false
	})
	r.flush()
	if got, want := compact(t, r.bodies[0]), strings.NewReplacer(here...).Replace(compact(t, golden(t, "batch.json"))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	read := 0
	for record, err := range journal.Forward(r.dir, nil) {
		must(t, err)
		if got, _ := json.Marshal(record.Event); string(got) != compact(t, string(want.Events[read])) {
			t.Errorf("the types make %s of %s", got, want.Events[read])
		}
		read++
	}
	if read != len(want.Events) {
		t.Errorf("read %d records, want %d", read, len(want.Events))
	}
}

func TestTheGoldenAnswersFitTheTypes(t *testing.T) {
	// The policy is decoded here, to hold its type to the file too.
	type hello struct {
		event.Hello
		Policy policy.Team `json:"policy"`
	}
	for name, value := range map[string]any{"ack.json": new(event.Ack), "hello.json": new(hello), "problem.json": new(event.Problem)} {
		want := compact(t, golden(t, name))
		must(t, json.Unmarshal([]byte(want), value))
		if got, _ := json.Marshal(value); string(got) != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

// wireFields lists the path of every value in a type's JSON.
func wireFields(path string, t reflect.Type) (fields []string) {
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return wireFields(path, reflect.TypeFor[event.Event]())
	case t.Kind() == reflect.Pointer:
		return wireFields(path, t.Elem())
	case t.Kind() == reflect.Slice:
		return wireFields(path+"[]", t.Elem())
	case t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]():
		return []string{strings.TrimPrefix(path, ".")}
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			fields = append(fields, wireFields(path, field.Type)...)
		} else {
			fields = append(fields, wireFields(path+"."+cmp.Or(name, field.Name), field.Type)...)
		}
	}
	return fields
}

func TestThePrivacyPageListsExactlyTheFieldsThatLeave(t *testing.T) {
	page, err := os.ReadFile("../../docs/privacy.md")
	must(t, err)
	var listed []string
	for _, table := range []struct{ heading, prefix string }{{"## Each batch\n", ""}, {"## Each event\n", "events[]."}} {
		_, section, _ := strings.Cut(string(page), table.heading)
		section, _, _ = strings.Cut(section, "\n## ")
		for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|").FindAllStringSubmatch(section, -1) {
			listed = append(listed, table.prefix+row[1])
		}
	}
	if want := wireFields("", reflect.TypeFor[event.Batch]()); !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(want))) {
		t.Errorf("docs/privacy.md lists\n%q\nand the wire types have\n%q", listed, want)
	}
}
