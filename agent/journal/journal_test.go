package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

func stop(session string) Record {
	return Record{Event: event.Event{Type: event.TypeStop, Session: session}, Enrolment: "e"}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func add(t testing.TB, dir home.Dir, sessions ...string) {
	t.Helper()
	for _, session := range sessions {
		must(t, Append(dir, stop(session)))
	}
}

// after returns the sessions of the lines after a position, "torn" for a torn one, and the position after them.
func after(t testing.TB, dir home.Dir, position Position) ([]string, Position) {
	t.Helper()
	var sessions []string
	for line, err := range Lines(dir, position) {
		must(t, err)
		if position = line.Next; line.Torn {
			line.Session = "torn"
		}
		sessions = append(sessions, line.Session)
	}
	return sessions, position
}

func expect(t *testing.T, dir home.Dir, position Position, want ...string) Position {
	t.Helper()
	got, next := after(t, dir, position)
	if !slices.Equal(got, want) {
		t.Fatalf("after %+v: got %q, want %q", position, got, want)
	}
	return next
}

func collect(t testing.TB, records iter.Seq2[Record, error]) (all []Record) {
	t.Helper()
	for record, err := range records {
		must(t, err)
		all = append(all, record)
	}
	return all
}

func newest(t testing.TB, dir home.Dir) (path string, size int64) {
	t.Helper()
	start, size, err := Tail(dir)
	must(t, err)
	return segmentPath(dir, start.Segment), size
}

// fill pads the newest segment with a blank line, so that the next append begins another.
func fill(t *testing.T, dir home.Dir) {
	t.Helper()
	path, _ := newest(t, dir)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	_, err = file.Write(append(bytes.Repeat([]byte(" "), segmentBytes), '\n'))
	must(t, errors.Join(err, file.Close()))
}

func TestARecordComesBackWhole(t *testing.T) {
	dir := home.Dir(t.TempDir() + "/new")
	now := time.Now().UTC()
	records := []Record{{
		Event:     event.Event{Type: event.TypeStop, Time: now, Judgement: event.Judgement{Verdict: event.Unproven}},
		Enrolment: "e", Visited: "other",
		Detail: Detail{Claim: "It works.\n\"Really\"", Timeline: []Step{{Time: now, Kind: "edit"}}, Files: []string{"a", "b"}},
	}}
	must(t, Append(dir, records...))
	if got := collect(t, Forward(dir, nil)); !reflect.DeepEqual(got, records) || len(got[0].ID) != 32 {
		t.Errorf("got %+v, want %+v with an id", got, records)
	}
	for line := range Lines(dir, Position{}) {
		if want, _ := json.Marshal(records[0].Event); !bytes.Equal(line.Event, want) {
			t.Errorf("the wire event is %s, want %s", line.Event, want)
		}
	}
}

func TestAHugeRecordKeepsItsEvent(t *testing.T) {
	dir, record := home.Dir(t.TempDir()), stop("a")
	record.Detail.Claim = strings.Repeat("x", maxRecordBytes)
	must(t, Append(dir, record, stop("b")))
	expect(t, dir, Position{}, "a", "b")
	if _, size := newest(t, dir); size > 1000 {
		t.Errorf("the journal has %d bytes, want the detail left out", size)
	}
}

func TestReadingAcrossSegments(t *testing.T) {
	dir := home.Dir(t.TempDir())
	expect(t, dir, Position{})
	add(t, dir, "a")
	cursor := expect(t, dir, Position{}, "a")
	add(t, dir, "b")
	fill(t, dir)
	add(t, dir, "c", "d")
	if numbers, _ := segments(dir); len(numbers) != 2 {
		t.Fatalf("segments %v, want two", numbers)
	}
	expect(t, dir, expect(t, dir, cursor, "b", "c", "d"))

	var got []string
	for _, record := range collect(t, Backward(dir, func(line Line) bool { return line.Session != "c" })) {
		got = append(got, record.Session)
	}
	if want := []string{"d", "b", "a"}; !slices.Equal(got, want) {
		t.Errorf("backward: got %q, want %q", got, want)
	}
}

func TestATearAtAnyByteCostsOnlyItsRecord(t *testing.T) {
	dir := home.Dir(t.TempDir())
	add(t, dir, "a")
	path, start := newest(t, dir)
	add(t, dir, "b")
	whole, err := os.ReadFile(path)
	must(t, err)
	for cut := int(start) + 1; cut < len(whole); cut++ {
		must(t, os.WriteFile(path, whole[:cut], home.FileMode))
		cursor := expect(t, dir, Position{}, "a") // The line may still be growing.
		add(t, dir, "c")
		if cut == len(whole)-1 {
			expect(t, dir, cursor, "b", "c")
		} else {
			expect(t, dir, cursor, "torn", "c")
		}
	}
}

func TestATornEndOfAnOlderSegmentIsReported(t *testing.T) {
	dir := home.Dir(t.TempDir())
	add(t, dir, "a", "b")
	path, size := newest(t, dir)
	fill(t, dir)
	add(t, dir, "c")
	must(t, os.Truncate(path, size-10))
	expect(t, dir, Position{}, "a", "torn", "c")
}

func TestAStaleCursorSkipsNothing(t *testing.T) {
	for name, lose := range map[string]func(dir home.Dir, path string, firstLine int64) error{
		"a power cut shortened the segment": func(_ home.Dir, path string, firstLine int64) error { return os.Truncate(path, firstLine) },
		"the journal was deleted":           func(dir home.Dir, _ string, _ int64) error { return os.RemoveAll(dir.Path(folder)) },
	} {
		for _, later := range [][]string{{"x"}, {"x", "y", "z", "w"}} {
			t.Run(fmt.Sprint(name, later), func(t *testing.T) {
				dir := home.Dir(t.TempDir())
				add(t, dir, "a")
				path, firstLine := newest(t, dir)
				add(t, dir, "b", "c")
				_, cursor := after(t, dir, Position{})
				must(t, lose(dir, path, firstLine))
				add(t, dir, later...)
				if got, _ := after(t, dir, cursor); !slices.Equal(slices.DeleteFunc(got, func(s string) bool { return s == "a" }), later) {
					t.Errorf("got %q, want %q", got, later)
				}
			})
		}
	}
}

func TestASuspendedLockHolderCostsNoEvent(t *testing.T) {
	dir := home.Dir(t.TempDir())
	unlock, err := home.Lock(dir.Path(folder, "lock"), 0)
	must(t, err)
	defer unlock()
	add(t, dir, "a")
	expect(t, dir, Position{}, "a")
}

func TestTrimAsksBeforeItRemovesAndKeepsTheNewest(t *testing.T) {
	dir := home.Dir(t.TempDir())
	for _, session := range []string{"a", "b"} {
		add(t, dir, session)
		fill(t, dir)
	}
	add(t, dir, "c")
	refusal := errors.New("cannot count")
	if err := Trim(dir, 0, func(Position) error { return refusal }); !errors.Is(err, refusal) {
		t.Fatalf("got %v, want %v", err, refusal)
	}
	expect(t, dir, Position{}, "a", "b", "c")
	must(t, Trim(dir, 2*segmentBytes, func(next Position) error {
		expect(t, dir, next, "b", "c")
		return nil
	}))
	expect(t, dir, Position{}, "b", "c")
	must(t, Trim(dir, 0, func(Position) error { return nil }))
	expect(t, dir, Position{}, "c")
}

// Whatever a segment holds, the next record is read, what would ship is JSON,
// and every position is one to go on from.
func FuzzLines(f *testing.F) {
	for _, seed := range []string{
		"", "\n\r\n", "\x00\x00", `{"event":{"id":"1"}}` + "\r\n", `{"event":{"id":"1","x":[{}]},"y":1}{"event":{"id":"2"}}`,
		`{"event":{"id":"1","time":7}}`, `{"event":null}`, `{"event":{"id":"1"},"event":{"type":"a"}}`, `{"event":{"id":"1"}} "`,
	} {
		f.Add([]byte(seed))
	}
	dir := home.Dir(f.TempDir())
	add(f, dir, "first")
	path, _ := newest(f, dir)
	f.Fuzz(func(t *testing.T, data []byte) {
		must(t, os.WriteFile(path, data, home.FileMode))
		add(t, dir, "last")
		all, _ := after(t, dir, Position{})
		if len(all) == 0 || all[len(all)-1] != "last" {
			t.Fatalf("got %q, want it to end in the appended record", all)
		}
		read := 0
		for line := range Lines(dir, Position{}) {
			if !line.Torn && !json.Valid(line.Event) {
				t.Fatalf("would ship %q", line.Event)
			}
			if read++; read <= 3 {
				expect(t, dir, line.Next, all[read:]...)
			}
		}
		backward := collect(t, Backward(dir, nil))
		slices.Reverse(backward)
		if forward := collect(t, Forward(dir, nil)); !reflect.DeepEqual(forward, backward) {
			t.Fatalf("forward %+v, backward %+v", forward, backward)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	dir, record := home.Dir(b.TempDir()), stop("0b9d3c1e-5f0a-4c58-9a53-0d2d1c0f7a11")
	record.Detail = Detail{Claim: "All tests pass.", Reason: strings.Repeat("x", 300)}
	for b.Loop() {
		must(b, Append(dir, record))
	}
}
