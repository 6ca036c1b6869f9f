package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"stopgate/agent/shipper"
)

func (a *app) deliveryCommands() []*cobra.Command {
	return []*cobra.Command{a.statusCommand(), a.logCommand(), a.joinCommand(), a.leaveCommand(), a.flushCommand(), a.shipCommand()}
}

// withRemedy words a failed call to the server for a person. Other errors pass unchanged.
func withRemedy(err error) error {
	if failure, ok := errors.AsType[*shipper.Failure](err); ok {
		return errors.New(plainLine(err.Error()) + "\n" + failure.Remedy())
	}
	return err
}

// steersTerminal reports whether a character can move the cursor, start an escape sequence or reorder a line.
func steersTerminal(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// plainLine makes text from a server or a transcript one line that a terminal shows and does not obey.
func plainLine(text string) string {
	return strings.Map(func(r rune) rune {
		if steersTerminal(r) {
			return utf8.RuneError
		}
		return r
	}, strings.Join(strings.Fields(text), " "))
}

// plainJSON escapes the characters that encoding/json lets through and a
// terminal obeys. Each write must be whole JSON values.
type plainJSON struct{ w io.Writer }

func (p plainJSON) Write(data []byte) (int, error) {
	out := make([]byte, 0, len(data))
	for _, r := range string(data) {
		if r != '\n' && steersTerminal(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	if _, err := p.w.Write(out); err != nil {
		return 0, err
	}
	return len(data), nil
}

func countOfEvents(n int64) string {
	if n == 1 {
		return "1 event"
	}
	return fmt.Sprintf("%d events", n)
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

// currentFolder is empty if the folder has been removed.
func currentFolder() string {
	dir, _ := os.Getwd()
	return dir
}
