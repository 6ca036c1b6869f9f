//go:build unix

package postgres

import (
	"os"
	"strings"
	"testing"
)

func TestALongLogIsRotatedUnderItsWriter(t *testing.T) {
	c := &cluster{dir: t.TempDir()}
	log, err := os.OpenFile(c.path(logName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	defer log.Close()
	old := strings.Repeat("o", MaxLogBytes-len("last\n")) + "last\n"
	for _, text := range []string{"dropped\n", old, "new\n"} {
		_, err := log.WriteString(text)
		must(t, err)
		must(t, c.rotateLog())
	}
	for name, want := range map[string]string{logName: "new\n", logName + ".1": old} {
		if got, err := os.ReadFile(c.path(name)); string(got) != want {
			t.Errorf("%s has %d bytes (%v), want %d", name, len(got), err, len(want))
		}
	}
}
