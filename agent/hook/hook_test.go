package hook

import (
	"io"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/journal"
)

type readerFunc func() error

func (f readerFunc) Read([]byte) (int, error) { return 0, f() }

func TestAPanicOrTheDeadlineIsRecordedAndBlocksNothing(t *testing.T) {
	for code, c := range map[event.Code]struct {
		stdin    io.Reader
		deadline time.Duration
	}{
		event.FaultPanic:    {readerFunc(func() error { panic("broken") }), time.Minute},
		event.FaultDeadline: {readerFunc(func() error { select {} }), time.Millisecond},
	} {
		dir := t.TempDir()
		if out := (&call{began: time.Now()}).run([]string{"--home", dir}, c.stdin, c.deadline); strings.Contains(string(out), "decision") {
			t.Errorf("%s: the hook printed %s", code, out)
		}
		var got []event.Code
		for record, err := range journal.Forward(home.Dir(dir), func(journal.Line) bool { return true }) {
			if got = append(got, record.Code); err != nil {
				t.Fatal(err)
			}
		}
		if len(got) != 1 || got[0] != code {
			t.Errorf("got the faults %q, want %q", got, code)
		}
	}
}
